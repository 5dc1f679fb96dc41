//! Spells out operators that a processor's vector unit or a reader of model text lacks, in those that it has.

use zehat_ir::BinaryOp::*;
use zehat_ir::*;

use crate::edit::{Definitions, Emit, rewrite};

pub(super) fn operators(kernel: Kernel) -> Kernel {
    let definitions = Definitions::of(&kernel);
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr } = op else { return b.push(op) };
        let is_float = b.type_of(result).is_float();
        let constant = |value| definitions.constant(value).map(Constant::int).filter(|&it| it != 0 && !is_float);
        let value = match expr {
            Expr::Unary(UnaryOp::Round, x) => round(b, x),
            Expr::Unary(UnaryOp::Rsqrt, x) => rsqrt(b, x),
            Expr::Unary(UnaryOp::HalfToFloat, half) => half_to_float(b, half),
            Expr::Binary(CopySign, size, sign) => copy_sign(b, size, sign),
            Expr::Binary(Min, x, y) if is_float => extreme(b, CompareOp::Lt, x, y),
            Expr::Binary(Max, x, y) if is_float => extreme(b, CompareOp::Gt, x, y),
            Expr::Binary(operator @ (Div | Rem), dividend, divisor) => match constant(divisor) {
                Some(divisor) => divide(b, operator, dividend, divisor),
                None => return b.push(op),
            },
            _ => return b.push(op),
        };
        b.alias(result, value);
    })
}

/// The kernel with only the operators of the first release, which is all that a backend that takes text may know.
pub fn with_first_operators(kernel: Kernel) -> Kernel {
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr: Expr::Unary(UnaryOp::Rsqrt, x) } = op else { return b.push(op) };
        let value = rsqrt(b, x);
        b.alias(result, value);
    })
}

fn rsqrt(b: &mut Builder, x: Value) -> Value {
    let (one, root) = (b.int(b.type_of(x), 1), b.unary(UnaryOp::Sqrt, x));
    b.binary(Div, one, root)
}

fn copy_sign(b: &mut Builder, size: Value, sign: Value) -> Value {
    let ty = b.type_of(size);
    let [size, sign] = [b.unary(UnaryOp::Abs, size), sign].map(|it| b.reinterpret(ty.unsigned(), it));
    let sign = b.with(And, sign, 1 << (ty.bits() - 1));
    let bits = b.binary(Or, size, sign);
    b.reinterpret(ty, bits)
}

/// Adding a half would carry the greatest float below it up to one, so that float is added instead.
fn round(b: &mut Builder, x: Value) -> Value {
    let ty = b.type_of(x);
    let nearly_half = b.expr(Expr::Constant(Constant::from_bits(ty, Constant::from_float(ty, 0.5).bits() - 1)));
    let away = copy_sign(b, nearly_half, x);
    let sum = b.binary(Add, x, away);
    b.unary(UnaryOp::Trunc, sum)
}

fn extreme(b: &mut Builder, wins: CompareOp, x: Value, y: Value) -> Value {
    let (y_wins, x_is_nan) = (b.compare(wins, y, x), b.compare(CompareOp::Ne, x, x));
    let winner = b.select(y_wins, y, x);
    b.select(x_is_nan, y, winner)
}

fn half_to_float(b: &mut Builder, half: Value) -> Value {
    let word = b.cast(Type::U32, half);
    let [size, sign] = [0x7fff, 0x8000].map(|mask| b.with(And, word, mask));
    let moved = b.with(Shl, size, 13);
    let (normal, not_finite) = (b.with(Add, moved, (127 - 15) << 23), b.with(Or, moved, 0xff << 23));
    // A subnormal counts units of 2^-24.
    let units = b.cast(Type::I32, size);
    let (units, unit) =
        (b.cast(Type::F32, units), b.expr(Expr::Constant(Constant::from_float(Type::F32, 1.0 / 16_777_216.0))));
    let subnormal = b.binary(Mul, units, unit);
    let subnormal = b.reinterpret(Type::U32, subnormal);
    let (is_subnormal, is_finite) = (b.test(CompareOp::Lt, size, 0x400), b.test(CompareOp::Lt, size, 0x7c00));
    let finite = b.select(is_subnormal, subnormal, normal);
    let (bits, sign) = (b.select(is_finite, finite, not_finite), b.with(Shl, sign, 16));
    let bits = b.binary(Or, bits, sign);
    b.reinterpret(Type::F32, bits)
}

fn divide(b: &mut Builder, operator: BinaryOp, dividend: Value, divisor: i128) -> Value {
    let ty = b.type_of(dividend);
    let quotient = if ty.is_signed() {
        let (is_negative, negated) = (b.test(CompareOp::Lt, dividend, 0), b.unary(UnaryOp::Neg, dividend));
        let size = b.select(is_negative, negated, dividend);
        let size = b.cast(ty.unsigned(), size);
        let size = unsigned_quotient(b, size, divisor.unsigned_abs());
        let size = b.cast(ty, size);
        let negated = b.unary(UnaryOp::Neg, size);
        if divisor < 0 { b.select(is_negative, size, negated) } else { b.select(is_negative, negated, size) }
    } else if operator == Rem && divisor.count_ones() == 1 {
        return b.with(And, dividend, divisor - 1);
    } else {
        unsigned_quotient(b, dividend, divisor.unsigned_abs())
    };
    if operator == Div {
        return quotient;
    }
    let whole = b.with(Mul, quotient, divisor);
    b.binary(Sub, dividend, whole)
}

/// By Granlund and Montgomery's multiplier, whose top bit does not fit the type and is added in two halves.
fn unsigned_quotient(b: &mut Builder, dividend: Value, divisor: u128) -> Value {
    let log = divisor.next_power_of_two().ilog2();
    if divisor.is_power_of_two() {
        return b.with(Shr, dividend, log.into());
    }
    let multiplier = (((1 << log) - divisor) << b.type_of(dividend).bits()) / divisor + 1;
    let high = b.with(MulHigh, dividend, multiplier as i128);
    let rest = b.binary(Sub, dividend, high);
    let rest = b.with(Shr, rest, 1);
    let sum = b.binary(Add, high, rest);
    b.with(Shr, sum, (log - 1).into())
}
