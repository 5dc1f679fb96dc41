//! Hides complements from Intel's CPU compiler.
//!
//! It moves chains of scalar integer operations into vector registers, where a complement needs a register of ones. With
//! AVX-512 it may pick one of the upper sixteen, and then fills it by an instruction that does not exist.

use zehat_ir::*;

use super::unknown;
use crate::edit::{Definitions, rewrite};

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let definitions = Definitions::of(&kernel);
    let is_ones = |value| definitions.constant(value).is_some_and(|it| it.bits() == it.ty().mask());
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr } = op else { return b.push(op) };
        let ty = b.type_of(result);
        let complemented = match expr {
            _ if !ty.is_int() => return b.push(op),
            Expr::Unary(UnaryOp::Not, x) => x,
            Expr::Binary(BinaryOp::Xor | BinaryOp::Sub, ones, x) if is_ones(ones) => x,
            Expr::Binary(BinaryOp::Xor, x, ones) if is_ones(ones) => x,
            _ => return b.push(op),
        };
        let ones = unknown::ones(b, ty);
        b.push(Op::Let { result, expr: Expr::Binary(BinaryOp::Xor, complemented, ones) });
    })
}
