//! What a condition tells about the code under it, and when it is sure to hold.

use zehat_ir::*;

use super::forms::{Forms, always};
use super::host::When;
use super::poly::Poly;
use super::solver::Claim;

/// How many parts of one condition are looked at.
const MOST_PARTS: u32 = 32;

/// A `Bool` with its negations taken off.
enum Shape {
    Both(Value, Value, bool),
    Either(Value, Value, bool),
    Compare(CompareOp, Value, Value),
    Other(Value, bool),
}

impl Forms<'_> {
    fn shape(&self, mut condition: Value, mut truth: bool) -> Shape {
        while let Some(Expr::Unary(UnaryOp::Not, inner)) = self.definitions.get(condition) {
            (condition, truth) = (inner, !truth);
        }
        match (self.definitions.get(condition), truth) {
            (Some(Expr::Binary(BinaryOp::And, a, b)), true) | (Some(Expr::Binary(BinaryOp::Or, a, b)), false) => {
                Shape::Both(a, b, truth)
            }
            (Some(Expr::Binary(BinaryOp::And | BinaryOp::Or, a, b)), _) => Shape::Either(a, b, truth),
            (Some(Expr::Compare(op, a, b)), _) if self.kernel.type_of(a).is_int() => {
                Shape::Compare(if truth { op } else { op.negated() }, a, b)
            }
            _ => Shape::Other(condition, truth),
        }
    }

    /// What is not negative if a `Bool` that the host can compute has this truth.
    fn flag(&self, condition: Value, truth: bool) -> Option<Claim> {
        let flag = self.host_form(condition)?;
        Some(Claim { poly: if truth { flag.poly.offset(-1) } else { flag.poly.negated() }, ..flag })
    }

    pub fn assume(&mut self, condition: Value, truth: bool) {
        let mut pending = vec![(condition, truth)];
        for _ in 0..MOST_PARTS {
            let Some((condition, truth)) = pending.pop() else { return };
            match self.shape(condition, truth) {
                Shape::Both(a, b, truth) => pending.extend([(b, truth), (a, truth)]),
                Shape::Compare(op, a, b) => self.assume_order(op, a, b),
                _ => self.flag(condition, truth).into_iter().for_each(|claim| self.solver.assume(claim)),
            }
        }
    }

    pub fn assume_order(&mut self, op: CompareOp, a: Value, b: Value) {
        let (op, a, b) = match op {
            CompareOp::Gt => (CompareOp::Lt, b, a),
            CompareOp::Ge => (CompareOp::Le, b, a),
            _ => (op, a, b),
        };
        let [left, right] = [a, b].map(|operand| self.exact(operand));
        let Some(gap) = self.combine(&right, &left, Poly::minus) else { return };
        match op {
            CompareOp::Ne => {
                for poly in [gap.poly.negated(), gap.poly] {
                    let ordered = if poly.is_host() && self.solver.range(&poly).low < 0 {
                        When::NEVER
                    } else {
                        self.solver.prove(Some(poly.clone()))
                    };
                    let when = self.solver.host.and(gap.when, ordered);
                    self.solver.assume(Claim { poly: poly.offset(-1), when });
                }
            }
            CompareOp::Eq => {
                self.solver.assume(Claim { poly: gap.poly.negated(), ..gap });
                self.solver.assume(gap);
            }
            _ => {
                let strict = -i128::from(op == CompareOp::Lt);
                self.solver.assume(Claim { poly: gap.poly.offset(strict), ..gap });
                // One unsigned comparison often stands for two, by letting a negative number wrap.
                if !self.kernel.type_of(a).is_signed()
                    && !left.poly.is_host()
                    && self.solver.prove(Some(left.poly)) != When::ALWAYS
                {
                    let left = always(self.rename(a));
                    if let Some(gap) = self.combine(&right, &left, Poly::minus) {
                        self.solver.assume(Claim { poly: gap.poly.offset(strict), ..gap });
                    }
                }
            }
        }
    }

    /// When `larger - smaller` is at least `margin`.
    pub fn exceeds(&mut self, larger: &Claim, smaller: &Claim, margin: i128) -> When {
        let enough = self.solver.prove(larger.poly.minus(&smaller.poly).map(|gap| gap.offset(-margin)));
        self.solver.host.all([enough, smaller.when, larger.when])
    }

    fn has_truth(&mut self, condition: Value, truth: bool, parts: &mut u32) -> When {
        *parts += 1;
        match self.shape(condition, truth) {
            _ if *parts > MOST_PARTS => When::NEVER,
            Shape::Both(a, b, truth) => {
                let [a, b] = [a, b].map(|part| self.has_truth(part, truth, parts));
                self.solver.host.and(a, b)
            }
            Shape::Either(a, b, truth) => {
                let [a, b] = [a, b].map(|part| self.has_truth(part, truth, parts));
                self.solver.host.or(a, b)
            }
            Shape::Compare(op, a, b) => {
                let [a, b] = [a, b].map(|operand| self.exact(operand));
                match op {
                    CompareOp::Lt | CompareOp::Le => self.exceeds(&b, &a, (op == CompareOp::Lt).into()),
                    CompareOp::Gt | CompareOp::Ge => self.exceeds(&a, &b, (op == CompareOp::Gt).into()),
                    CompareOp::Eq | CompareOp::Ne => {
                        let margin = (op == CompareOp::Ne).into();
                        let (above, below) = (self.exceeds(&a, &b, margin), self.exceeds(&b, &a, margin));
                        let host = &mut self.solver.host;
                        if op == CompareOp::Ne { host.or(above, below) } else { host.and(above, below) }
                    }
                }
            }
            Shape::Other(condition, truth) => {
                self.flag(condition, truth).map_or(When::NEVER, |claim| self.exceeds(&claim, &always(0.into()), 0))
            }
        }
    }

    /// When a check is sure to pass.
    pub fn passes(&mut self, condition: &Condition) -> When {
        // A form that lies between zero and an exact length is exact itself.
        let zero = always(0.into());
        match *condition {
            _ if super::passes_by_range(condition, |value| self.range(value)) => When::ALWAYS,
            Condition::Holds { value, .. } => self.has_truth(value, true, &mut 0),
            Condition::Index { index, len } => {
                let (most, index, len) = (self.range(index).high, self.wrapped(index), self.exact(len));
                let parts = [self.exceeds(&len, &index, 1), self.exceeds(&index, &zero, 0)];
                let by_form = self.solver.host.all(parts);
                let by_range = self.exceeds(&len, &always(most.into()), 1);
                self.solver.host.or(by_form, by_range)
            }
            Condition::Range { start, end, len } => {
                let (start, end, len) = (self.wrapped(start), self.wrapped(end), self.exact(len));
                let parts =
                    [self.exceeds(&len, &end, 0), self.exceeds(&end, &start, 0), self.exceeds(&start, &zero, 0)];
                self.solver.host.all(parts)
            }
        }
    }
}
