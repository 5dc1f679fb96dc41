//! Rust's arithmetic in terms of what every device computes alike.

use crate::model::passes::edit::{Emit, rewrite};
use crate::model::*;

pub(super) fn lower(kernel: Kernel, target: &Target) -> Kernel {
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr } = op else { return b.push(op) };
        let value = match expr {
            Expr::Binary(shift @ (BinaryOp::Shl | BinaryOp::Shr), value, count) => {
                let count = b.with(BinaryOp::And, count, (b.type_of(value).bits() - 1).into());
                b.binary(shift, value, count)
            }
            Expr::Cast(to, float) if to.is_int() && b.type_of(float).is_float() => saturate(b, to, float),
            Expr::Dot4 { a, a_signed, b: other, b_signed, sum } if !target.dot4 => (0..4).fold(sum, |sum, at| {
                let [left, right] =
                    [(a, a_signed), (other, b_signed)].map(|(bytes, signed)| byte(b, bytes, at, signed));
                let product = b.binary(BinaryOp::Mul, left, right);
                b.binary(BinaryOp::Add, sum, product)
            }),
            _ => return b.push(op),
        };
        b.alias(result, value);
    })
}

fn saturate(b: &mut Builder, to: Type, float: Value) -> Value {
    let (least, most) = to.int_range();
    // Both limits are zero or powers of two, and so exact as floats.
    let is_low = b.test(CompareOp::Le, float, least);
    let is_high = b.test(CompareOp::Ge, float, most + 1);
    let is_nan = b.compare(CompareOp::Ne, float, float);
    let converted = b.cast(to, float);
    [(is_low, least), (is_high, most), (is_nan, 0)].into_iter().fold(converted, |otherwise, (applies, limit)| {
        let limit = b.int(to, limit);
        b.select(applies, limit, otherwise)
    })
}

fn byte(b: &mut Builder, bytes: Value, at: i128, signed: bool) -> Value {
    let shifted = b.with(BinaryOp::Shr, bytes, 8 * at);
    let byte = b.cast(if signed { Type::I8 } else { Type::U8 }, shifted);
    b.cast(Type::I32, byte)
}

/// Appends a `For` whose step may be below one or may wrap its index, as one that counts its iterations.
pub(in crate::model::passes) fn count_iterations(b: &mut Builder, op: Op) {
    let Op::For { label, index, start, end, step, unroll, body } = op else { return b.push(op) };
    let ty = b.type_of(index);
    let [zero, one] = [0, 1].map(|value| b.int(ty.unsigned(), value));
    let [first, last, stride] = [start, end, step].map(|value| b.cast(ty.unsigned(), value));
    let (runs, advances) = (b.compare(CompareOp::Lt, start, end), b.test(CompareOp::Ge, step, 1));
    let span = b.binary(BinaryOp::Sub, last, first);
    let span = b.binary(BinaryOp::Sub, span, one);
    let span = b.select(advances, span, zero);
    let divisor = b.select(advances, stride, one);
    let further = b.binary(BinaryOp::Div, span, divisor);
    let count = b.binary(BinaryOp::Add, further, one);
    let count = b.select(runs, count, zero);

    let iteration = b.value(ty.unsigned());
    let body = b.block(|b| {
        let distance = b.binary(BinaryOp::Mul, iteration, stride);
        let position = b.binary(BinaryOp::Add, first, distance);
        let position = b.cast(ty, position);
        b.alias(index, position);
        b.splice(body);
    });
    b.push(Op::For { label, index: iteration, start: zero, end: count, step: one, unroll, body });
}
