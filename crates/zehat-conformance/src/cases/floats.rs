//! Each operator, cast and method of each float type. docs/language.md states the same error bounds.
#![allow(clippy::unnecessary_cast, clippy::neg_cmp_op_on_partial_ord, reason = "each row serves every type")]
#![allow(clippy::eq_op, clippy::neg_multiply, reason = "these are what a compiler must not simplify")]

use std::num::FpCategory;

use zehat::FloatMath;
use zehat::prelude::*;

use crate::edges;
use crate::harness::{Case, Feature};
use crate::judge::Tolerance::{Divided, EitherZero, Near};

macro_rules! arithmetic {
    ($name:literal, $kernel:ident, $ty:ident) => {
        table!($name, edges::floats::<$ty>(), fn $kernel(a, b, c: $ty) {
            words [
                a == b, a != b, a < b, a <= b, a > b, a >= b, !(a < b), a == a,
                a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(), a.is_subnormal(),
                a.is_sign_positive(), a.is_sign_negative(), a.to_bits(), a.to_be_bytes()[0],
                a.total_cmp(&b) as i8, a.classify() as u8, a.classify() == FpCategory::Zero,
                // SAFETY: it is in range.
                if a.abs() < 1e9 { unsafe { a.to_int_unchecked::<i32>() } } else { 0 },
                a as i8, a as i16, a as i32, a as i64, a as isize, a as u8, a as u16, a as u32, a as u64, a as usize,
            ]
            floats [
                a + b, a - b, a * b, a / b => Divided(3.0), a % b, -a, a.mul_add(b, c),
                // Nothing is fused, regrouped or simplified.
                a * b + c, c - a * b, a + b + c, a + b - b, a + 0.0, 0.0 - a, a * 0.0, a - a, a * -1.0,
                a / 3.0 => Divided(3.0), compound(a, b, c),
                // An integer has no negative zero. Nothing else uses these conversions, which would keep them whole.
                b as i32 as $ty, b as i64 as $ty, if a < b { c as i32 as $ty } else { c },
                a.abs(), a.signum(), a.copysign(b), a.min(b) => EitherZero, a.max(b) => EitherZero,
                if b <= c { a.clamp(b, c) } else { a }, if a < b { a } else { b },
                a.floor(), a.ceil(), a.trunc(), a.fract(), a.round(), a.round_ties_even(),
                a.sqrt() => Divided(4.0), a.recip() => Divided(3.0), a.to_degrees(), a.to_radians(),
                a.div_euclid(b) => Divided(f64::INFINITY), a.rem_euclid(b), a.next_up(), a.next_down(), a.midpoint(b),
                a * $ty::PI,
                $ty::from_bits(a.to_bits() >> 1), $ty::from_le_bytes(a.to_le_bytes()), $ty::from(a as u16),
                a as f32, a.cast::<f16>(), a.cast::<bf16>(), f16::from_f32(a as f32), bf16::from_f32(a as f32),
            ]
        })
    };
}

macro_rules! functions {
    ($name:literal, $kernel:ident, $ty:ident) => {
        table!($name, edges::floats::<$ty>(), fn $kernel(a, b, c: $ty) {
            let ((sine, cosine), exponent) = (a.sin_cos(), b as i8 as i32 % 9);
            words []
            floats [
                a.rsqrt() => Near(2.0, 1.0 / (a as f64).sqrt()),
                a.cbrt() => Near(2.0, (a as f64).cbrt()),
                a.hypot(b) => Near(4.0, (a as f64).hypot(b as f64)),
                a.exp() => Near(3.0, (a as f64).exp()),
                a.exp2() => Near(3.0, (a as f64).exp2()),
                a.exp_m1() => Near(3.0, (a as f64).exp_m1()),
                a.ln() => Near(3.0, (a as f64).ln()),
                a.ln_1p() => Near(2.0, (a as f64).ln_1p()),
                a.log2() => Near(3.0, (a as f64).log2()),
                a.log10() => Near(3.0, (a as f64).log10()),
                a.log(b) => Near(16.0, (a as f64).log(b as f64)),
                a.powf(b) => Near(16.0, (a as f64).powf(b as f64)),
                a.powi(exponent) => Near(16.0, (a as f64).powf(exponent.into())),
                a.sin() => Near(4.0, (a as f64).sin()),
                a.cos() => Near(4.0, (a as f64).cos()),
                sine => Near(4.0, (a as f64).sin()),
                cosine => Near(4.0, (a as f64).cos()),
                a.tan() => Near(5.0, (a as f64).tan()),
                a.asin() => Near(4.0, (a as f64).asin()),
                a.acos() => Near(4.0, (a as f64).acos()),
                a.atan() => Near(5.0, (a as f64).atan()),
                a.atan2(b) => Near(6.0, (a as f64).atan2(b as f64)),
                a.sinh() => Near(4.0, (a as f64).sinh()),
                a.cosh() => Near(4.0, (a as f64).cosh()),
                a.tanh() => Near(5.0, (a as f64).tanh()),
                a.asinh() => Near(4.0, asinh(a as f64)),
                a.acosh() => Near(4.0, acosh(a as f64)),
                a.atanh() => Near(5.0, atanh(a as f64)),
                <$ty as FloatMath>::erf(a) => Near(3.0, libm::erf(a as f64)),
            ]
        })
    };
}

// The standard library's formulas for these three overflow early or lose digits near their poles.

fn asinh(x: f64) -> f64 {
    if x.abs() > 1e9 { (x.abs().ln() + std::f64::consts::LN_2).copysign(x) } else { x.asinh() }
}

fn acosh(x: f64) -> f64 {
    match x - 1.0 {
        ..0.0 => f64::NAN,
        1e9.. => asinh(x),
        excess => (excess + (excess * (excess + 2.0)).sqrt()).ln_1p(),
    }
}

fn atanh(x: f64) -> f64 {
    x.abs().atanh().copysign(x)
}

macro_rules! half {
    ($name:literal, $kernel:ident, $ty:ident, $other:ident) => {
        table!($name, edges::halves($ty::from_bits, $ty::MANTISSA_DIGITS - 1), fn $kernel(a, b, c: $ty) {
            words [
                a == b, a != b, a < b, a <= b, a > b, a >= b,
                a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(),
                a.is_sign_positive(), a.is_sign_negative(), a.to_bits(), a.to_be_bytes()[0],
                a.total_cmp(&b) as i8, a.classify() as u8, a.cast::<i8>(), a.cast::<u16>(), a.cast::<i32>(),
                a.cast::<u64>(),
            ]
            floats [
                a + b, a - b, a * b, a / b => Divided(1.0), a % b, -a, a * b + c, a + $ty::ONE, compound(a, b, c),
                fused(a, b, c), a.signum(), a.copysign(b), a.min(b) => EitherZero, a.max(b) => EitherZero,
                if b <= c { a.clamp(b, c) } else { a },
                a.to_f32(), f32::from(a), a.cast::<$other>(), $ty::from_bits(a.to_bits() >> 1),
                $ty::from_f32(a.to_f32() * b.to_f32() + c.to_f32()), $ty::from(a.to_bits() as u8),
            ]
        })
    };
}

#[device]
fn compound<T: Scalar>(mut value: T, b: T, c: T) -> T {
    value *= b;
    value += c;
    value -= b;
    value %= c;
    value
}

#[device]
fn fused<T: Scalar>(a: T, b: T, c: T) -> T {
    a.mul_add(b, c)
}

/// Between 1 and 2, where no approximation has an excuse.
fn tame() -> Vec<[f32; 3]> {
    let value = |seed| 1.0 + (edges::noise(seed) % 1000) as f32 / 1000.0;
    (0..100).map(|at| [value(3 * at), value(3 * at + 1), value(3 * at + 2)]).collect()
}

pub(super) const CASES: &[Case] = &[
    arithmetic!("float/f32", float_f32, f32),
    functions!("float/f32-functions", functions_f32, f32),
    arithmetic!("float/f64", float_f64, f64).needing(&[Feature::F64]),
    functions!("float/f64-functions", functions_f64, f64).needing(&[Feature::F64]),
    table!("float/f64-conversions", edges::ints::<u64>(), fn conversions_f64(a, b, c: u64) {
        let single = f32::from_bits(a as u32);
        words []
        floats [
            a as i8 as f64, a as i16 as f64, a as i32 as f64, a as i64 as f64, a as isize as f64,
            a as u8 as f64, a as u16 as f64, a as u32 as f64, a as f64, a as usize as f64,
            single as f64, f64::from(single), f64::from(a as i32),
            f16::from_bits(a as u16).to_f64(), bf16::from_bits(a as u16).to_f64(),
            // Whether `half` rounds a longer value once or twice depends on the host's processor.
            f16::from_f64(a as i32 as f32 as f64 / 1024.0), bf16::from_f64(a as i16 as f64 * 1e3),
        ]
    })
    .needing(&[Feature::F64]),
    half!("float/f16", float_f16, f16, bf16),
    half!("float/bf16", float_bf16, bf16, f16),
    table!("float/fast-math", tame(), #[kernel(fast_math)] fn fast_math(a, b, c: f32) {
        words [a < b, (a * 100.0) as i32 / 7]
        floats [
            a * b + c => Near(2.0, (a * b + c).into()),
            a / b => Near(8192.0, (a / b).into()),
            a.sqrt() => Near(8192.0, a.sqrt().into()),
            a.rsqrt() => Near(8192.0, a.rsqrt().into()),
            a.exp() => Near(8192.0, a.exp().into()),
            a.sin() => Near(8192.0, a.sin().into()),
            (a + b).ln() => Near(8192.0, (a + b).ln().into()),
        ]
    }),
];
