//! Each integer of a kernel as a polynomial.
//!
//! A value's form equals it modulo the size of its type, so wrapping arithmetic needs no condition. Where the value
//! itself matters (a comparison, a division, a wider type) the form must also be proved to fit the type.

use std::collections::HashMap;

use zehat_ir::*;

use super::host::{Input, Quantity, When};
use super::ids::Ids;
use super::interval::{self, Interval};
use super::poly::Poly;
use super::solver::{Case, Claim, Fact, Solver};
use crate::edit::{Definitions, param_of};

#[derive(Clone)]
struct Form {
    claim: Claim,
    /// Whether it is known to fit the type.
    exact: bool,
}

pub(super) struct Forms<'a> {
    pub kernel: &'a Kernel,
    pub definitions: Definitions,
    pub solver: Solver,
    pub ids: Ids,
    ranges: Vec<Interval>,
    /// A `Bool` has one only if the host can compute it.
    forms: Vec<Option<Form>>,
    /// The quotient and the remainder of each dividend and divisor, so that `/` and `%` share them.
    pub divisions: HashMap<(Value, Poly), [Poly; 2]>,
    /// Their keys, in the order in which they were made.
    pub division_order: Vec<(Value, Poly)>,
}

pub(super) fn always(poly: Poly) -> Claim {
    Claim { poly, when: When::ALWAYS }
}

impl<'a> Forms<'a> {
    pub fn new(kernel: &'a Kernel, whole_groups: bool) -> Self {
        let mut solver = Solver::new();
        Self {
            kernel,
            definitions: Definitions::of(kernel),
            ids: Ids::new(&mut solver, kernel.attributes, whole_groups),
            solver,
            ranges: interval::of_values(kernel),
            forms: vec![None; kernel.values.len()],
            divisions: HashMap::new(),
            division_order: Vec::new(),
        }
    }

    pub fn range(&self, value: Value) -> Interval {
        self.ranges[value.index()]
    }

    pub fn form(&self, value: Value) -> Option<&Claim> {
        self.forms[value.index()].as_ref().map(|form| &form.claim)
    }

    pub fn host_form(&self, value: Value) -> Option<Claim> {
        self.form(value).filter(|form| form.poly.is_host()).cloned()
    }

    /// The form of an integer, which may be off by a multiple of its type's size.
    pub fn wrapped(&mut self, value: Value) -> Claim {
        self.form(value).cloned().unwrap_or_else(|| always(self.opaque(value)))
    }

    pub fn set_exact(&mut self, value: Value, claim: Claim) {
        self.forms[value.index()] = Some(Form { claim, exact: true });
    }

    /// Makes a value a new atom.
    pub fn opaque(&mut self, value: Value) -> Poly {
        let atom = self.solver.unknown(self.range(value));
        self.set_exact(value, always(atom.clone()));
        atom
    }

    /// What equals an integer at this place.
    pub fn exact(&mut self, value: Value) -> Claim {
        let form = self.wrapped(value);
        if self.forms[value.index()].as_ref().is_some_and(|form| form.exact) {
            return form;
        }
        let fits = self.solver.prove_within(&form.poly, Interval::of(self.kernel.type_of(value)));
        match self.solver.host.and(form.when, fits) {
            When::NEVER => always(self.rename(value)),
            when => Claim { when, ..form },
        }
    }

    /// Makes a value a new atom, which equals its old form wherever that turns out to fit the type.
    pub fn rename(&mut self, value: Value) -> Poly {
        let (old, whole) = (self.wrapped(value), Interval::of(self.kernel.type_of(value)));
        let atom = self.opaque(value);
        for poly in [atom.minus(&old.poly), old.poly.minus(&atom)].into_iter().flatten() {
            self.solver.define(Fact { claim: Claim { poly, ..old }, if_within: Some((old.poly.clone(), whole)) });
        }
        atom
    }

    /// Records that `larger - smaller` is not negative, as part of the definition of its last atom.
    pub fn relate(&mut self, smaller: &Poly, larger: &Poly, when: When) {
        if let Some(poly) = larger.minus(smaller) {
            self.solver.define(Claim { poly, when }.into());
        }
    }

    pub fn input(&mut self, input: Input, range: Interval) -> Poly {
        self.solver.host.atom(Quantity::Input(input), range)
    }

    pub fn len(&mut self, memory: Memory) -> Option<Poly> {
        Some(self.input(Input::Len(param_of(self.kernel, memory)?), Interval::of(Type::U64)))
    }

    pub fn define(&mut self, result: Value, expr: Expr) {
        let ty = self.kernel.type_of(result);
        if !ty.is_float() && !expr.operands().any(|operand| self.kernel.type_of(operand).is_float()) {
            let form =
                if ty == Type::Bool { self.truth(expr).map(|it| (it, true)) } else { self.integer(result, expr) };
            if let Some((claim, exact)) = form.filter(|(claim, _)| claim.when != When::NEVER) {
                self.forms[result.index()] = Some(Form { claim, exact });
            }
        }
        if ty.is_int() {
            self.wrapped(result);
        }
    }

    fn leaf(&mut self, expr: Expr) -> Option<Claim> {
        Some(always(match expr {
            Expr::Constant(constant) => constant.int().into(),
            Expr::Len(memory) => self.len(memory)?,
            Expr::Builtin(builtin) => self.ids.get(builtin),
            Expr::Param(param) => {
                let ParamKind::Scalar { ty, .. } = self.kernel.params[param].kind else { return None };
                self.input(Input::Scalar(param, ty), Interval::of(ty))
            }
            _ => return None,
        }))
    }

    pub fn combine(&mut self, a: &Claim, b: &Claim, op: fn(&Poly, &Poly) -> Option<Poly>) -> Option<Claim> {
        Some(Claim { poly: op(&a.poly, &b.poly)?, when: self.solver.host.and(a.when, b.when) })
    }

    /// As [`Self::wrapped`], but a constant near the top of a wide type is the negative number that it adds.
    fn summand(&mut self, value: Value) -> Claim {
        match self.definitions.constant(value).filter(|constant| constant.ty().bits() >= 32) {
            Some(constant) => always(Constant::from_bits(constant.ty().signed(), constant.bits()).int().into()),
            None => self.wrapped(value),
        }
    }

    /// The form, and whether it is exact. `None` if it gave the result an atom, or has nothing to say.
    fn integer(&mut self, result: Value, expr: Expr) -> Option<(Claim, bool)> {
        use BinaryOp::*;
        let ty = self.kernel.type_of(result);
        let claim = match expr {
            Expr::Unary(op @ (UnaryOp::Neg | UnaryOp::Not), operand) => {
                let form = self.wrapped(operand);
                let ones = if ty.is_signed() { -1 } else { ty.int_range().1 };
                Claim { poly: form.poly.negated().offset(if op == UnaryOp::Not { ones } else { 0 }), ..form }
            }
            Expr::Binary(op @ (Add | Sub | Mul), a, b) => {
                let [a, b] = [a, b].map(|operand| self.summand(operand));
                match op {
                    Add => self.combine(&a, &b, Poly::plus)?,
                    Sub => self.combine(&a, &b, Poly::minus)?,
                    _ => self.combine(&a, &b, Poly::times)?,
                }
            }
            Expr::Binary(Shl, a, count) => {
                let (a, factor) = (self.wrapped(a), always(self.power(count)?));
                self.combine(&a, &factor, Poly::times)?
            }
            Expr::Binary(op, a, b) => return Some((self.nonlinear(result, op, a, b)?, true)),
            Expr::Select { condition, then, otherwise } => self.select(result, condition, [then, otherwise])?,
            Expr::Cast(_, operand) => match self.kernel.type_of(operand) {
                Type::Bool => return Some((self.host_form(operand)?, true)),
                from if from.bits() < ty.bits() => {
                    return Some((self.exact(operand), ty.is_signed() || !from.is_signed()));
                }
                _ => self.wrapped(operand),
            },
            _ => return Some((self.leaf(expr)?, true)),
        };
        Some((claim, false))
    }

    /// What a shift by a constant multiplies or divides by.
    pub fn power(&self, count: Value) -> Option<Poly> {
        let count = self.definitions.constant(count)?;
        Some((1i128 << (count.bits() % u64::from(count.ty().bits()))).into())
    }

    fn select(&mut self, result: Value, condition: Value, arms: [Value; 2]) -> Option<Claim> {
        if let Some(flag) = self.host_form(condition) {
            let [then, otherwise] = arms.map(|arm| self.wrapped(arm));
            let difference = self.combine(&then, &otherwise, Poly::minus)?;
            let change = self.combine(&flag, &difference, Poly::times)?;
            return self.combine(&otherwise, &change, Poly::plus);
        }
        let cases = [(arms[0], true), (arms[1], false)].map(|(arm, truth)| {
            let mark = self.solver.mark();
            self.assume(condition, truth);
            Case { value: self.exact(arm), facts: self.solver.retract(mark) }
        });
        let atom = self.opaque(result);
        self.solver.define_cases(&atom, cases);
        None
    }

    /// A `Bool` that the host can compute, as zero or one.
    fn truth(&mut self, expr: Expr) -> Option<Claim> {
        let opposite = |claim: Claim| Claim { poly: claim.poly.negated().offset(1), ..claim };
        match expr {
            Expr::Unary(UnaryOp::Not, operand) => self.host_form(operand).map(opposite),
            Expr::Binary(BinaryOp::And, a, b) => self.combine(&self.host_form(a)?, &self.host_form(b)?, Poly::times),
            Expr::Binary(BinaryOp::Or, a, b) => {
                let [a, b] = [self.host_form(a)?, self.host_form(b)?].map(opposite);
                self.combine(&a, &b, Poly::times).map(opposite)
            }
            Expr::Compare(op, a, b) => {
                self.host_form(a).zip(self.host_form(b))?;
                let [a, b] = [a, b].map(|operand| self.exact(operand));
                let excess = self.combine(&a, &b, Poly::minus).filter(|excess| excess.poly.is_host())?;
                let [greater, less] = [excess.poly.negated(), excess.poly].map(|shortfall| {
                    let gap = self.solver.least(&shortfall, &0.into()).negated();
                    self.solver.least(&gap, &1.into())
                });
                let (poly, inverted) = match op {
                    CompareOp::Lt | CompareOp::Ge => (less, op == CompareOp::Ge),
                    CompareOp::Gt | CompareOp::Le => (greater, op == CompareOp::Le),
                    CompareOp::Ne | CompareOp::Eq => (less.plus(&greater)?, op == CompareOp::Eq),
                };
                let claim = Claim { poly, when: excess.when };
                Some(if inverted { opposite(claim) } else { claim })
            }
            _ => self.leaf(expr),
        }
    }
}
