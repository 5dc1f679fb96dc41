//! Hides negations from Intel's CPU compiler, which takes `-x >> 31` for `x > 0` and so loses the sign of `-MIN`.
//!
//! That compiler also makes negations and such shifts out of other operations, so both get a zero that it cannot know.

use zehat_ir::*;

use super::unknown;
use crate::edit::{Definitions, rewrite};

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let definitions = Definitions::of(&kernel);
    let has_bits = |value, mask: u64, bits: u64| definitions.constant(value).is_some_and(|it| it.bits() & mask == bits);
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr } = op else { return b.push(op) };
        let ty = b.type_of(result);
        if !ty.is_int() {
            return b.push(op);
        }
        let (ones, last) = (u64::MAX >> (64 - ty.bits()), u64::from(ty.bits() - 1));
        let negated = match expr {
            Expr::Unary(UnaryOp::Neg, x) => x,
            Expr::Binary(BinaryOp::Sub, zero, x) if has_bits(zero, ones, 0) => x,
            Expr::Binary(BinaryOp::Mul, x, by) | Expr::Binary(BinaryOp::Mul, by, x) if has_bits(by, ones, ones) => x,
            Expr::Binary(BinaryOp::Shr, x, count) if ty.is_signed() && has_bits(count, last, last) => {
                let zero = unknown::zero(b, ty);
                let count = b.binary(BinaryOp::Xor, count, zero);
                return b.push(Op::Let { result, expr: Expr::Binary(BinaryOp::Shr, x, count) });
            }
            _ => return b.push(op),
        };
        let zero = unknown::zero(b, ty);
        b.push(Op::Let { result, expr: Expr::Binary(BinaryOp::Sub, zero, negated) });
    })
}
