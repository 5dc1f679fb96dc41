//! Walks a kernel, keeping the facts that hold at each statement, and lets an observer ask its questions there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use zehat_ir::*;

use super::forms::{Forms, always};
use super::host::When;
use super::interval::Interval;
use super::poly::Poly;
use super::solver::Claim;
use crate::edit::assigned;

pub(super) trait Observer {
    /// Called for each statement but a check, in the order of the text, once the results of a simple one have forms.
    fn statement(&mut self, forms: &mut Forms<'_>, op: &Op);
    /// Called for each check, with when it cannot fail.
    fn check(&mut self, _passes: When) {}
}

/// That a variable stays on one side of a limit, to be proved by induction over its assignments.
struct Hypothesis {
    limit: Claim,
    below: bool,
    supposed: When,
    steps: Vec<When>,
}

impl Hypothesis {
    fn slack(&self, value: &Poly) -> Option<Poly> {
        if self.below { self.limit.poly.minus(value) } else { value.minus(&self.limit.poly) }
    }
}

/// Which ways the assignments in a loop seem to move a variable.
#[derive(Clone, Copy, Default)]
struct Trend {
    rises: bool,
    falls: bool,
}

#[derive(Clone, Copy)]
enum Held {
    Zero,
    Value(Value),
    Unknown,
}

struct Survey<'a, 'k, O> {
    forms: &'a mut Forms<'k>,
    observer: &'a mut O,
    held: Vec<Held>,
    hypotheses: HashMap<Variable, Vec<Hypothesis>>,
}

pub(super) fn run(forms: &mut Forms<'_>, observer: &mut impl Observer) {
    let kernel = forms.kernel;
    let held = vec![Held::Zero; kernel.variables.len()];
    Survey { forms, observer, held, hypotheses: HashMap::new() }.block(&kernel.body);
}

impl<O: Observer> Survey<'_, '_, O> {
    fn block(&mut self, block: &[Statement]) {
        for Statement { op, .. } in block {
            match *op {
                Op::Check { ref condition, .. } => {
                    self.check(condition);
                    continue;
                }
                Op::Let { result, expr: Expr::Get(variable) } => self.get(result, variable),
                Op::Let { result, expr } => self.forms.define(result, expr),
                Op::Set { variable, value } => self.set(variable, value),
                Op::For { .. } => {}
                _ => {
                    let kernel = self.forms.kernel;
                    op.results()
                        .iter()
                        .filter(|it| kernel.type_of(**it).is_int())
                        .for_each(|it| _ = self.forms.opaque(*it));
                }
            }
            self.observer.statement(self.forms, op);
            match op {
                Op::If { condition, then, otherwise } => self.branch(*condition, [then, otherwise]),
                Op::Block { body, .. } => {
                    self.scoped(|this| this.block(body));
                    self.forget(&assigned(body));
                }
                Op::Loop { body, .. } | Op::For { body, .. } => self.repeat(op, body),
                _ => {}
            }
        }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        // The facts of a shared division were proved under the guards of its first use.
        let (mark, divisions) = (self.forms.solver.mark(), self.forms.division_order.len());
        inside(self);
        self.forms.solver.retract(mark);
        self.forms.division_order.drain(divisions..).for_each(|key| _ = self.forms.divisions.remove(&key));
    }

    fn forget(&mut self, variables: &BTreeSet<Variable>) {
        variables.iter().for_each(|variable| self.held[variable.index()] = Held::Unknown);
    }

    fn check(&mut self, condition: &Condition) {
        let passes = self.forms.passes(condition);
        let (solver, unproved) = (&mut self.forms.solver, passes == When::NEVER);
        self.observer.check(solver.host.or(passes, solver.unreachable));
        // Only work-items that passed go on. Where the host tests the same, saying so would only slow later proofs.
        match *condition {
            Condition::Holds { value, .. } => self.forms.assume(value, true),
            Condition::Index { index, len } if unproved => self.forms.assume_order(CompareOp::Lt, index, len),
            Condition::Range { start, end, len } if unproved => {
                self.forms.assume_order(CompareOp::Le, end, len);
                self.forms.assume_order(CompareOp::Le, start, end);
            }
            _ => {}
        }
    }

    fn branch(&mut self, condition: Value, arms: [&Block; 2]) {
        for (arm, truth) in arms.into_iter().zip([true, false]).filter(|(arm, _)| !arm.is_empty()) {
            self.scoped(|this| {
                this.forms.assume(condition, truth);
                this.block(arm);
            });
            self.forget(&assigned(arm));
        }
        for (arm, truth) in arms.into_iter().zip([true, false]) {
            if arm.last().is_some_and(|last| last.op.is_jump()) {
                self.forms.assume(condition, !truth);
            }
        }
    }

    fn get(&mut self, result: Value, variable: Variable) {
        if self.forms.kernel.type_of(result).is_int() {
            let atom = self.forms.opaque(result);
            for hypothesis in self.hypotheses.get(&variable).into_iter().flatten() {
                let when = self.forms.solver.host.and(hypothesis.supposed, hypothesis.limit.when);
                hypothesis
                    .slack(&atom)
                    .into_iter()
                    .for_each(|poly| self.forms.solver.define(Claim { poly, when }.into()));
            }
        }
    }

    fn set(&mut self, variable: Variable, value: Value) {
        self.held[variable.index()] = Held::Value(value);
        for hypothesis in self.hypotheses.get_mut(&variable).into_iter().flatten() {
            let new = self.forms.exact(value);
            let kept = self.forms.solver.prove(hypothesis.slack(&new.poly));
            hypothesis.steps.push(self.forms.solver.host.and(kept, new.when));
        }
    }

    fn repeat(&mut self, op: &Op, body: &Block) {
        let variables = assigned(body);
        let trends = self.trends(body);
        let supposed: Vec<_> =
            trends.into_iter().map(|(variable, trend)| (variable, self.suppose(variable, trend))).collect();
        self.forget(&variables);
        self.scoped(|this| {
            if let Op::For { index, start, end, step, .. } = *op {
                this.count(index, [start, end, step]);
            }
            this.block(body);
        });
        self.forget(&variables);
        for (variable, count) in supposed {
            let all = self.hypotheses.entry(variable).or_default();
            for Hypothesis { supposed, steps, .. } in all.split_off(all.len() - count) {
                let step = self.forms.solver.host.all(steps);
                self.forms.solver.host.conclude(supposed, step);
            }
        }
    }

    fn trends(&self, body: &Block) -> BTreeMap<Variable, Trend> {
        use BinaryOp::*;
        let mut trends = BTreeMap::<Variable, Trend>::new();
        walk(body, &mut |statement| {
            let Op::Set { variable, value } = statement.op else { return };
            let trend = trends.entry(variable).or_default();
            match self.forms.definitions.get(value) {
                Some(Expr::Binary(Add | Mul | Shl, _, by)) => trend.rises |= self.forms.range(by).low >= 0,
                Some(Expr::Binary(Sub, _, by)) => trend.falls |= self.forms.range(by).low > 0,
                Some(Expr::Binary(Div | Shr, ..)) => trend.falls = true,
                _ => {}
            }
        });
        trends
    }

    /// Supposes that a loop never takes a variable above its first value, or below it. Tells how many guesses it made.
    fn suppose(&mut self, variable: Variable, Trend { rises, falls }: Trend) -> usize {
        let ty = self.forms.kernel.variables[variable].ty;
        let limit = match self.held[variable.index()] {
            Held::Zero if ty.is_int() => always(0.into()),
            Held::Value(value) if ty.is_int() => self.forms.exact(value),
            _ => return 0,
        };
        let at_bottom = limit.poly.as_constant() == Some(ty.int_range().0);
        let sides = [(true, !rises), (false, !falls)].into_iter().filter(|(_, plausible)| *plausible && !at_bottom);
        let (all, host) = (self.hypotheses.entry(variable).or_default(), &mut self.forms.solver.host);
        let before = all.len();
        all.extend(sides.map(|(below, _)| Hypothesis {
            limit: limit.clone(),
            below,
            supposed: host.suppose(),
            steps: Vec::new(),
        }));
        all.len() - before
    }

    /// Gives the index of a `For` its form.
    fn count(&mut self, index: Value, bounds: [Value; 3]) {
        let forms = &mut *self.forms;
        let [start, end, step] = bounds.map(|bound| forms.exact(bound));
        // As `start + step * trips`, the index is known to stop short of an end that it cannot hit.
        let is_stride = step.poly.is_host() && step.poly.terms().len() == 1 && step.poly.as_constant() != Some(1);
        let (range, least_step) = (forms.range(index), forms.range(bounds[2]).low.max(1));
        let strided = is_stride.then(|| {
            let trips = forms.solver.unknown(Interval::new(0, (range.high - range.low) / least_step));
            let distance = forms.combine(&step, &always(trips), Poly::times)?;
            forms.combine(&start, &distance, Poly::plus)
        });
        let position = strided.flatten().unwrap_or_else(|| {
            let atom = forms.opaque(index);
            forms.relate(&start.poly, &atom, start.when);
            always(atom)
        });
        forms.set_exact(index, position.clone());
        if let Some(left) = forms.combine(&end, &position, Poly::minus) {
            forms.solver.assume(Claim { poly: left.poly.offset(-1), ..left });
        }
    }
}
