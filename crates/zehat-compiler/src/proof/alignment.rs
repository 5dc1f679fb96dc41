//! When the address of a wide access is a multiple of its size.

use std::collections::HashMap;

use zehat_ir::*;

use super::forms::Forms;
use super::host::{Input, Node, When};
use super::interval::Interval;
use super::poly::Poly;
use crate::edit::param_of;

/// No device gains from more.
const WIDEST: u32 = 16;
const MOST_STEPS: u32 = 200;

/// The values that each variable and each loop index can be a sum of multiples of.
pub(super) struct Alignment {
    assignments: HashMap<Variable, Vec<Value>>,
    counters: HashMap<Value, [Value; 2]>,
}

impl Alignment {
    pub fn new(kernel: &Kernel) -> Self {
        let mut this = Self { assignments: HashMap::new(), counters: HashMap::new() };
        walk(&kernel.body, &mut |statement| match statement.op {
            Op::Set { variable, value } => this.assignments.entry(variable).or_default().push(value),
            Op::For { index, start, step, .. } => _ = this.counters.insert(index, [start, step]),
            _ => {}
        });
        this
    }

    /// The alignment that an access would gain from, and when it has it.
    pub fn of(&self, forms: &mut Forms<'_>, op: &Op) -> Option<(u32, When)> {
        let (access, count) = (op.access()?, op.accessed().len() as u32);
        let scalar = forms.kernel.type_of(op.accessed()[0]).bytes();
        let bytes = (count * scalar).min(WIDEST);
        let base = match forms.kernel.memories[access.memory].storage {
            _ if count == 1 || !count.is_power_of_two() => return None,
            Storage::Local { .. } => When::ALWAYS,
            Storage::Buffer { .. } => {
                let offset =
                    forms.input(Input::Offset(param_of(forms.kernel, access.memory)?), Interval::of(Type::U64));
                multiple(forms, &offset, bytes.ilog2())
            }
            _ => return None,
        };
        let mut query = Query { alignment: self, forms, supposed: Vec::new(), steps: 0 };
        let index = query.ends_in_zeros(access.index, (bytes / scalar).ilog2());
        Some((bytes, forms.solver.host.and(base, index)))
    }
}

fn multiple(forms: &mut Forms<'_>, poly: &Poly, zeros: u32) -> When {
    let odd = poly.terms().iter().filter(|term| term.1.trailing_zeros() < zeros);
    match odd.map(|term| Poly::term(term.0, term.1)).try_fold(Poly::default(), |sum, term| sum.plus(&term)) {
        Some(rest) if rest == Poly::default() => When::ALWAYS,
        Some(rest) if rest.as_constant().is_none() => forms.solver.host.condition(Node::Multiple(rest, 1 << zeros)),
        _ => When::NEVER,
    }
}

struct Query<'a, 'k> {
    alignment: &'a Alignment,
    forms: &'a mut Forms<'k>,
    /// The variables whose assignments are being looked at. Each starts as zero, which begins the induction.
    supposed: Vec<(Variable, u32)>,
    steps: u32,
}

impl Query<'_, '_> {
    /// Wrapping and casts between integers leave the low bits alone.
    fn ends_in_zeros(&mut self, value: Value, zeros: u32) -> When {
        use BinaryOp::*;
        self.steps += 1;
        if zeros == 0 {
            return When::ALWAYS;
        }
        if self.steps > MOST_STEPS || !self.forms.kernel.type_of(value).is_int() {
            return When::NEVER;
        }
        if let Some(form) = self.forms.host_form(value).filter(|form| form.when == When::ALWAYS) {
            return multiple(self.forms, &form.poly, zeros);
        }
        let constant = |value| self.forms.definitions.constant(value);
        match self.forms.definitions.get(value) {
            Some(Expr::Binary(Mul, a, b)) if constant(b).is_some() => {
                self.ends_in_zeros(a, zeros.saturating_sub(constant(b).map_or(0, |it| it.bits().trailing_zeros())))
            }
            Some(Expr::Binary(Shl, a, count)) => {
                let count = constant(count).map_or(0, |count| count.bits() % u64::from(count.ty().bits()));
                self.ends_in_zeros(a, zeros.saturating_sub(count as u32))
            }
            Some(Expr::Binary(Mul | And, a, b)) => {
                let [a, b] = [a, b].map(|side| self.ends_in_zeros(side, zeros));
                self.forms.solver.host.or(a, b)
            }
            Some(
                Expr::Binary(Add | Sub | Or | Xor | Min | Max | Rem, a, b) | Expr::Select { then: a, otherwise: b, .. },
            ) => self.all(&[a, b], zeros),
            Some(Expr::Cast(_, operand)) => self.ends_in_zeros(operand, zeros),
            Some(Expr::Get(variable)) if self.supposed.iter().any(|it| it.0 == variable && it.1 >= zeros) => {
                When::ALWAYS
            }
            Some(Expr::Get(variable)) => {
                self.supposed.push((variable, zeros));
                let all = self.all(self.alignment.assignments.get(&variable).map_or(&[], |values| values), zeros);
                self.supposed.pop();
                all
            }
            _ => match (self.alignment.counters.get(&value), self.forms.host_form(value)) {
                (Some(parts), _) => self.all(parts, zeros),
                (_, Some(form)) => {
                    let whole = multiple(self.forms, &form.poly, zeros);
                    self.forms.solver.host.and(form.when, whole)
                }
                _ => When::NEVER,
            },
        }
    }

    fn all(&mut self, values: &[Value], zeros: u32) -> When {
        let parts: Vec<_> = values.iter().map(|value| self.ends_in_zeros(*value, zeros)).collect();
        self.forms.solver.host.all(parts)
    }
}
