//! Takes the checks that no proof removed out of small inner loops.
//!
//! The loop gets a fast copy, behind one test that covers all its iterations. If the test fails the original runs, so
//! a fault is reported exactly as written. In a loop that only reads, an index that comes from memory is clamped in
//! place of a branch, which lets a device have several loads in flight; if one was clamped, the original runs after all.

use std::collections::HashSet;

use zehat_ir::*;

use super::invariants;
use crate::edit::{Definitions, Emit, assigned, meeting, rewrite};

/// A larger loop would not feel its checks.
const MOST_STATEMENTS: usize = 128;

/// The copies of a loop define the same values, so the result must be simplified before anything else reads it.
/// With `pairs`, a loop that clamps does two iterations at a time, which pays for the clamps.
pub(super) fn split_loops(kernel: Kernel, pairs: bool) -> Kernel {
    let definitions = Definitions::of(&kernel);
    rewrite(kernel, |b, mut op| {
        let Op::For { index, ref mut body, .. } = op else { return b.push(op) };
        let mut size = 0;
        let unfit = any_op(body, &mut |op| {
            size += 1;
            size > MOST_STATEMENTS || matches!(op, Op::Loop { .. } | Op::For { .. }) || meeting(op).is_some()
        });
        if unfit || !body.iter().any(|statement| matches!(statement.op, Op::Check { .. })) {
            return b.push(op);
        }
        let varying = invariants::extract(b, Some(index), body);
        Versions { b, definitions: &definitions, varying, pairs }.split(op);
    })
}

struct Versions<'a> {
    b: &'a mut Builder,
    definitions: &'a Definitions,
    /// The values that may differ between iterations.
    varying: HashSet<Value>,
    pairs: bool,
}

impl Versions<'_> {
    fn split(&mut self, original: Op) {
        let mut fast = original.clone();
        let Op::For { index, start, end, ref mut body, .. } = fast else { return };
        let mut tests = Vec::new();
        body.retain(|statement| {
            let test = self.covers(&statement.op, index, [start, end]);
            tests.extend(test);
            test.is_none()
        });
        let changed = assigned(body);
        let clamps = self.clamp_gathers(body, &mut tests);
        let b = &mut *self.b;
        let Some(safe) = tests.into_iter().reduce(|all, test| b.binary(BinaryOp::And, all, test)) else {
            return b.push(original);
        };
        if clamps.is_empty() {
            let [then, otherwise] = [fast, original].map(|op| b.block(|b| b.push(op)));
            return b.push(Op::If { condition: safe, then, otherwise });
        }
        // An empty range stands in for a branch, which leaves the fast loop a counter that nothing else needs.
        if let Op::For { start, .. } = &mut fast {
            *start = b.select(safe, *start, end);
        }
        let before: Vec<_> = changed.iter().map(|&variable| (variable, b.get(variable))).collect();
        clamps.iter().for_each(|(greatest, _)| b.assign(*greatest, 0));
        match fast {
            Op::For { step, .. }
                if self.pairs && self.definitions.constant(step).is_some_and(|step| step.int() == 1) =>
            {
                in_pairs(b, fast);
            }
            _ => b.push(fast),
        }
        let mut again = b.unary(UnaryOp::Not, safe);
        for (greatest, limit) in clamps {
            let greatest = b.get(greatest);
            let clamped = b.compare(CompareOp::Gt, greatest, limit);
            again = b.binary(BinaryOp::Or, again, clamped);
        }
        b.when(again, |b| {
            before.into_iter().for_each(|(variable, value)| b.set(variable, value));
            b.push(original);
        });
    }

    /// The integer that a `U64` is, or is cast from.
    fn source_of(&self, value: Value) -> Value {
        match self.definitions.get(value) {
            Some(Expr::Cast(_, inner)) if self.b.type_of(inner).is_int() => inner,
            _ => value,
        }
    }

    /// For the check of an index that is the loop's own plus a fixed base, a test that it passes in every iteration.
    fn covers(&mut self, op: &Op, counter: Value, bounds: [Value; 2]) -> Option<Value> {
        let Op::Check { condition: Condition::Index { index, len }, .. } = *op else { return None };
        let is_counter = |value| value == counter || self.source_of(value) == counter;
        let base = match self.definitions.get(index) {
            _ if self.varying.contains(&len) => return None,
            _ if is_counter(index) => self.b.int(Type::U64, 0),
            Some(Expr::Binary(BinaryOp::Add, a, b)) => {
                [(a, b), (b, a)].into_iter().find(|(base, other)| !self.varying.contains(base) && is_counter(*other))?.0
            }
            _ => return None,
        };
        let b = &mut *self.b;
        let [start, end] = bounds.map(|bound| b.cast(Type::U64, bound));
        let room = b.binary(BinaryOp::Sub, len, base);
        // A negative start is vast as a `U64`.
        let first = if b.type_of(counter).is_signed() { start } else { end };
        let tests = [(base, len), (end, room), (first, end)].map(|(less, more)| b.compare(CompareOp::Le, less, more));
        tests.into_iter().reduce(|all, test| b.binary(BinaryOp::And, all, test))
    }

    /// Replaces all the checks of a loop that only reads, if each is of a value just loaded. Every proof holds whatever
    /// memory contains, so also with that value clamped. Returns the greatest of each, and the most that it may be.
    fn clamp_gathers(&mut self, body: &mut Block, tests: &mut Vec<Value>) -> Vec<(Variable, Value)> {
        let is_loaded =
            |value| body.iter().any(|it| matches!(&it.op, Op::Load { results, .. } if results.contains(&value)));
        let mut gathers = Vec::new();
        for Statement { op, .. } in body.iter() {
            match *op {
                Op::Check { condition: Condition::Index { index, len }, .. }
                    if is_loaded(self.source_of(index)) && !self.varying.contains(&len) =>
                {
                    gathers.push((self.source_of(index), len));
                }
                Op::Let { .. } | Op::Load { .. } | Op::Set { .. } => {}
                _ => return Vec::new(),
            }
        }
        body.retain(|statement| !matches!(statement.op, Op::Check { .. }));

        let (b, mut clamps) = (&mut *self.b, Vec::new());
        for (loaded, len) in gathers {
            let (ty, raw) = (b.type_of(loaded), b.value(b.type_of(loaded)));
            tests.push(b.test(CompareOp::Ne, len, 0));
            let last = b.with(BinaryOp::Sub, len, 1);
            let limit = b.with(BinaryOp::Min, last, ty.int_range().1);
            let (limit, greatest) = (b.cast(ty.unsigned(), limit), b.variable(ty.unsigned(), Some("greatest")));
            let clamp = b.block(|b| {
                let (bits, before) = (b.cast(ty.unsigned(), raw), b.get(greatest));
                let after = b.binary(BinaryOp::Max, before, bits);
                b.set(greatest, after);
                let clamped = b.binary(BinaryOp::Min, bits, limit);
                b.push(Op::Let { result: loaded, expr: Expr::Cast(ty, clamped) });
            });
            let at = body.iter().position(|statement| statement.op.results().contains(&loaded)).unwrap_or(0);
            body[at].op.results_mut().iter_mut().filter(|result| **result == loaded).for_each(|result| *result = raw);
            body.splice(at + 1..at + 1, clamp);
            clamps.push((greatest, limit));
        }
        clamps
    }
}

/// Appends a `For` with a step of one and no jumps. If its iterations are odd in number, the first comes alone.
fn in_pairs(b: &mut Builder, op: Op) {
    let Op::For { label, index, start, end, unroll, body, .. } = op else { return b.push(op) };
    let iteration = |b: &mut Builder, at: Value| {
        b.alias(index, at);
        b.splice(body.clone());
    };
    let ty = b.type_of(index);
    let start = b.binary(BinaryOp::Min, start, end);
    let count = b.binary(BinaryOp::Sub, end, start);
    let odd = b.with(BinaryOp::And, count, 1);
    let is_odd = b.test(CompareOp::Ne, odd, 0);
    b.when(is_odd, |b| iteration(b, start));
    let (start, step, first) = (b.binary(BinaryOp::Add, start, odd), b.int(ty, 2), b.value(ty));
    let body = b.block(|b| {
        iteration(b, first);
        let second = b.with(BinaryOp::Add, first, 1);
        iteration(b, second);
    });
    b.push(Op::For { label, index: first, start, end, step, unroll, body });
}
