//! Each number's methods: the standard ones, made to wrap and to fault where those would panic.

use half::{bf16, f16};

use super::numbers::{Methods, Operands};
use crate::FaultKind;
use crate::kernel::native::number::Number;
use crate::kernel::number::IntMethods;

/// Methods that never panic, by the number of their arguments.
macro_rules! standard {
    ($ty:ty; $($unary:ident)*; $($binary:ident)*) => {
        $(#[inline] unsafe fn $unary(operands: Operands) { operands.give(<$ty>::$unary(operands.get(0))) })*
        $(#[inline] unsafe fn $binary(operands: Operands) {
            operands.give(<$ty>::$binary(operands.get(0), operands.get(1)))
        })*
    };
}

/// Methods that are written out. The arguments after the first have the types that the body gives them.
macro_rules! written {
    ($($name:ident($cx:pat, $value:ident $(, $other:ident: $ty:ty)?) $result:block)*) => {$(
        #[inline]
        unsafe fn $name(operands: Operands) {
            let ($cx, $value) = (operands.cx, operands.get::<Self>(0));
            $(let $other = operands.get::<$ty>(1);)?
            operands.give($result)
        }
    )*};
}

/// Methods that panic only on a divisor of zero.
macro_rules! dividing {
    ($($name:ident)*) => {
        written! {$(
            $name(cx, value, divisor: Self) {
                if divisor == 0 { cx.fault(FaultKind::DivisionByZero) } else { value.$name(divisor) }
            }
        )*}
    };
}

macro_rules! every_int {
    ($ty:ty) => {
        standard! {
            $ty;
            wrapping_neg checked_neg overflowing_neg checked_ilog2 count_ones count_zeros leading_zeros trailing_zeros
            leading_ones trailing_ones swap_bytes reverse_bits
            to_le_bytes to_be_bytes to_ne_bytes from_le_bytes from_be_bytes from_ne_bytes;
            wrapping_add wrapping_sub wrapping_mul wrapping_shl wrapping_shr wrapping_pow
            saturating_add saturating_sub saturating_mul saturating_pow
            checked_add checked_sub checked_mul checked_div checked_rem checked_shl checked_shr checked_pow
            checked_div_euclid checked_rem_euclid overflowing_add overflowing_sub overflowing_mul
            rotate_left rotate_right abs_diff
        }
        dividing!(wrapping_div wrapping_rem wrapping_div_euclid wrapping_rem_euclid saturating_div);
        written! {
            abs(_, value) { IntMethods::abs(value) }
            signum(_, value) { IntMethods::signum(value) }
            pow(_, value, exponent: u32) { value.wrapping_pow(exponent) }
            div_euclid(cx, value, divisor: Self) { value.div_euclid(value.divisor(cx, divisor)) }
            rem_euclid(cx, value, divisor: Self) { value.rem_euclid(value.divisor(cx, divisor)) }
            ilog2(cx, value) {
                if value > 0 { value.ilog2() } else { cx.fail("argument of integer logarithm must be positive") }
            }
        }
    };
}

macro_rules! signed {
    ($($ty:ty)*) => {$(
        impl Methods for $ty {
            every_int!($ty);
            standard! {
                $ty;
                wrapping_abs saturating_neg saturating_abs checked_abs unsigned_abs is_positive is_negative
                cast_unsigned;
            }
            written! {
                isqrt(cx, value) {
                    if value < 0 { cx.fail("argument of integer square root cannot be negative") } else { value.isqrt() }
                }
            }
        }
    )*};
}

macro_rules! unsigned {
    ($($ty:ty)*) => {$(
        impl Methods for $ty {
            every_int!($ty);
            standard! {
                $ty;
                isqrt is_power_of_two checked_next_power_of_two cast_signed;
                wrapping_add_signed saturating_add_signed checked_add_signed
            }
            dividing!(div_ceil);
            written! {
                next_power_of_two(_, value) { value.checked_next_power_of_two().unwrap_or(0) }
                next_multiple_of(cx, value, step: Self) { value.div_ceil(value.divisor(cx, step)).wrapping_mul(step) }
                is_multiple_of(_, value, step: Self) { value.checked_rem(step).unwrap_or(value) == 0 }
            }
        }
    )*};
}

signed!(i8 i16 i32 i64 isize);
unsigned!(u8 u16 u32 u64 usize);

macro_rules! every_float {
    ($ty:ty) => {
        standard! {
            $ty;
            signum is_nan is_infinite is_finite is_normal is_sign_positive is_sign_negative to_bits from_bits
            to_le_bytes to_be_bytes to_ne_bytes from_le_bytes from_be_bytes from_ne_bytes;
            copysign
        }
    };
}

macro_rules! floats {
    ($($ty:ty)*) => {$(
        impl Methods for $ty {
            every_float!($ty);
            standard! {
                $ty;
                abs sqrt cbrt floor ceil trunc round round_ties_even fract recip exp exp2 exp_m1 ln ln_1p log2 log10
                sin cos tan sin_cos asin acos atan sinh cosh tanh asinh acosh atanh to_degrees to_radians is_subnormal;
                div_euclid rem_euclid powf log atan2 hypot
            }
            written! {
                // The op model's products in their order. The standard method may round otherwise on constants.
                powi(_, base, exponent: i32) {
                    let (mut product, mut square, mut rest): (Self, Self, u32) = (1.0, base, exponent.unsigned_abs());
                    while rest > 0 {
                        product = if rest & 1 == 1 { product * square } else { product };
                        (square, rest) = (square * square, rest >> 1);
                    }
                    if exponent < 0 { 1.0 / product } else { product }
                }
            }
        }
    )*};
}

floats!(f32 f64);

impl Methods for f16 {
    every_float!(f16);
}

impl Methods for bf16 {
    every_float!(bf16);
}
