//! The primitives of floats.

use zehat_ir::{BinaryOp, Type, UnaryOp};

use super::number::power;
use crate::front::resolve::Number;
use crate::front::translate::term::Term;
use crate::front::translate::value::Val;
use crate::front::translate::{Emitter, Flow};

fn unary_op(name: &str) -> Option<UnaryOp> {
    use UnaryOp::*;
    let rounding =
        [("floor", Floor), ("ceil", Ceil), ("trunc", Trunc), ("round", Round), ("round_ties_even", RoundEven)];
    let roots = [("abs", Abs), ("sqrt", Sqrt), ("cbrt", Cbrt), ("exp", Exp), ("exp2", Exp2), ("exp_m1", ExpM1)];
    let logarithms = [("ln", Ln), ("ln_1p", Ln1p), ("log2", Log2), ("log10", Log10)];
    let circular = [("sin", Sin), ("cos", Cos), ("tan", Tan), ("asin", Asin), ("acos", Acos), ("atan", Atan)];
    let hyperbolic =
        [("sinh", Sinh), ("cosh", Cosh), ("tanh", Tanh), ("asinh", Asinh), ("acosh", Acosh), ("atanh", Atanh)];
    let mut all = rounding.iter().chain(&roots).chain(&logarithms).chain(&circular).chain(&hyperbolic);
    all.find(|(known, _)| *known == name).map(|(_, op)| *op)
}

/// The methods that look only at the bits, so that they suit every float and survive `fast_math`.
fn by_bits<'e>(name: &str, number: Number, x: Term<'e>, rest: &[Term<'e>]) -> Option<Val<'e>> {
    let fraction_bits = match number {
        Number::F16 => 10,
        Number::BF16 => 7,
        Number::Plain(ty) | Number::Enum(ty, _) => {
            if ty == Type::F32 {
                23
            } else {
                52
            }
        }
    };
    let sign: i128 = 1 << (x.ty().bits() - 1);
    let (least_normal, infinity) = (1 << fraction_bits, sign - (1 << fraction_bits));
    let magnitude = || x.bits() & (sign - 1);
    let from_bits = |bits: Term<'e>| Val::Number(number, bits.bitcast(x.ty()));
    Some(match (name, rest) {
        ("to_bits", []) => x.bits().into(),
        ("is_nan", []) => magnitude().gt(infinity).into(),
        ("is_infinite", []) => magnitude().equals(infinity).into(),
        ("is_finite", []) => magnitude().lt(infinity).into(),
        ("is_normal", []) => (magnitude() - least_normal).lt(infinity - least_normal).into(),
        ("is_subnormal", []) => (magnitude() - 1).lt(least_normal - 1).into(),
        ("is_sign_positive", []) => x.bits().lt(sign).into(),
        ("is_sign_negative", []) => x.bits().ge(sign).into(),
        ("__is_zero", []) => magnitude().equals(0).into(),
        ("__rank", []) => x.bits().lt(sign).select(x.bits(), x.bits() ^ (sign - 1)).cast(x.ty().signed()).into(),
        ("next_up" | "next_down", []) => {
            // Seen from the side that it moves to, it is always the next one up.
            let mirror = if name == "next_up" { 0 } else { sign };
            let bits = x.bits() ^ mirror;
            let next = magnitude().equals(0).select(bits.with(1), bits.lt(sign).select(bits + 1, bits - 1));
            from_bits((magnitude().gt(infinity) | bits.equals(infinity)).select(bits, next) ^ mirror)
        }
        ("copysign", [other]) => from_bits(magnitude() | other.bits() & sign),
        ("signum", []) => {
            let one = (infinity >> 1) & infinity;
            from_bits(magnitude().gt(infinity).select(x.bits(), x.bits() & sign | one))
        }
        _ => return None,
    })
}

impl Emitter {
    pub(super) fn float_method<'e>(
        &'e self,
        name: &str,
        number: Number,
        x: Term<'e>,
        rest: &[Term<'e>],
    ) -> Flow<Val<'e>> {
        if let Some(result) = by_bits(name, number, x, rest) {
            return Ok(result);
        }
        let result = match (name, rest, unary_op(name)) {
            _ if !x.ty().is_float() => return self.no_method(name),
            (_, [], Some(op)) => x.unary(op),
            ("__rsqrt", [], _) => x.unary(UnaryOp::Rsqrt),
            ("powf", &[y], _) => x.binary(BinaryOp::Pow, y),
            ("atan2", &[y], _) => x.binary(BinaryOp::Atan2, y),
            ("hypot", &[y], _) => x.binary(BinaryOp::Hypot, y),
            ("powi", &[exponent], _) => {
                let is_inverse = exponent.is_negative();
                let magnitude = is_inverse.select(-exponent, exponent).bits();
                let (product, _) = power(x, magnitude, |a, b| (a * b, a.emitter.flag(false)))?;
                is_inverse.select(x.with(1) / product, product)
            }
            _ => return self.no_method(name),
        };
        Ok(result.into())
    }
}
