//! Rust's arithmetic in terms of what every device computes alike.

use zehat_ir::*;

use crate::Target;
use crate::edit::{Emit, rewrite};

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
    let [low, high, zero] = [least, most, 0].map(|limit| b.int(to, limit));
    let (mut converted, mut size) = (b.cast(to, float), float);
    // Both limits are powers of two, and so exact as floats.
    if to.is_signed() {
        let is_low = b.test(CompareOp::Le, float, least);
        (converted, size) = (b.select(is_low, low, converted), b.unary(UnaryOp::Abs, float));
    }
    let is_high = b.test(CompareOp::Ge, float, most + 1);
    let converted = b.select(is_high, high, converted);
    // The test that catches NaN catches the fractions too: Intel's CPU compiler may turn a conversion there and back
    // into `trunc`, which makes -0.0 of a negative one.
    let reaches_one = b.test(CompareOp::Ge, size, 1);
    b.select(reaches_one, converted, zero)
}

fn byte(b: &mut Builder, bytes: Value, at: i128, signed: bool) -> Value {
    let shifted = b.with(BinaryOp::Shr, bytes, 8 * at);
    let byte = b.cast(if signed { Type::I8 } else { Type::U8 }, shifted);
    b.cast(Type::I32, byte)
}

/// Appends a `For` whose step may be below one or may wrap its index, as one that counts its iterations.
pub(crate) fn count_iterations(b: &mut Builder, op: Op) {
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
