//! Sums whose terms a driver's compiler may cancel, which leaves a constant or a negation that nobody wrote.

use std::collections::{HashMap, HashSet};

use zehat_ir::*;

use super::flow::Flow;

/// The operations that are followed from one value. Compilers look no further.
const MOST_PARTS: usize = 24;

impl Flow<'_> {
    /// Whether the two sides of a difference, or of a sum with something negative in it, have a part in common.
    pub fn may_cancel(&self, value: Value) -> bool {
        let Some(Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b)) = self.expression(value) else {
            return false;
        };
        let [left, right] = [a, b].map(|side| self.parts(side));
        let is_negative = |&part: &Value| match self.expression(part) {
            Some(Expr::Unary(UnaryOp::Neg | UnaryOp::Not, _) | Expr::Binary(BinaryOp::Sub, ..)) => true,
            Some(Expr::Binary(BinaryOp::Mul, a, b)) => [a, b].into_iter().any(|it| self.has_top_bit(it)),
            _ => false,
        };
        self.type_of(value).is_int()
            && (op == BinaryOp::Sub || left.union(&right).any(is_negative))
            && left.intersection(&right).any(|&part| self.constant(part).is_none())
    }

    fn has_top_bit(&self, value: Value) -> bool {
        self.constant(value).is_some_and(|constant| constant.bits() >> (constant.ty().bits() - 1) == 1)
    }

    /// A value, and the nearest integers that it is computed from.
    fn parts(&self, value: Value) -> HashSet<Value> {
        let (mut parts, mut next) = (vec![value], 0);
        while let Some(&part) = parts.get(next).filter(|_| next < MOST_PARTS) {
            let operands = self.expression(part).into_iter().flat_map(Expr::operands);
            parts.extend(operands.filter(|&operand| self.type_of(operand).is_int()));
            next += 1;
        }
        parts.into_iter().collect()
    }

    /// Whether the terms of a sum of integers all cancel.
    pub fn cancels_wholly(&self, value: Value) -> bool {
        let (mut open, mut terms) = (vec![(value, 1u64)], HashMap::<Value, u64>::new());
        for _ in 0..MOST_PARTS {
            let Some((term, times)) = open.pop() else {
                return terms.values().all(|times| times & self.type_of(value).mask() == 0);
            };
            let constant = |value| self.constant(value).map(Constant::bits);
            match self.expression(term) {
                Some(Expr::Constant(_)) => {}
                Some(Expr::Unary(UnaryOp::Neg | UnaryOp::Not, a)) => open.push((a, times.wrapping_neg())),
                Some(Expr::Binary(BinaryOp::Add, a, b)) => open.extend([(a, times), (b, times)]),
                Some(Expr::Binary(BinaryOp::Sub, a, b)) => open.extend([(a, times), (b, times.wrapping_neg())]),
                Some(Expr::Binary(BinaryOp::Mul, a, b)) if constant(b).is_some() => {
                    open.extend(constant(b).map(|factor| (a, times.wrapping_mul(factor))));
                }
                _ => _ = terms.entry(term).and_modify(|sum| *sum = sum.wrapping_add(times)).or_insert(times),
            }
        }
        false
    }
}
