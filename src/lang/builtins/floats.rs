//! The methods of floats.

use std::cmp::Ordering;
use std::num::FpCategory;

use half::{bf16, f16};
use zehat_macros::builtins;

use super::classes::Whole;
use super::numbers::Concrete;
use crate::__private as __z;
use crate::{Float, Scalar};

/// Any float. The `half` crate gives its two few methods.
pub trait FloatOrHalf: Scalar {}
pub trait Half: Scalar {}

impl<T: Float> FloatOrHalf for T {}
impl FloatOrHalf for f16 {}
impl FloatOrHalf for bf16 {}
impl Half for f16 {}
impl Half for bf16 {}

#[builtins(AnyFloat, of_numbers)]
impl<T: FloatOrHalf> T {
    fn is_nan(self) -> bool;
    fn is_infinite(self) -> bool;
    fn is_finite(self) -> bool;
    fn is_normal(self) -> bool;
    fn is_sign_positive(self) -> bool;
    fn is_sign_negative(self) -> bool;
    fn signum(self) -> T;
    fn copysign(self, sign: T) -> T;
}

#[builtins(ConcreteFloat)]
impl<T: FloatOrHalf + Concrete> T {
    /// A signed integer of its own size, which grows along the total order.
    fn __rank(self) -> i64;
    fn __is_zero(self) -> bool;

    fn total_cmp(&self, other: &T) -> Ordering {
        self.__rank().cmp(&other.__rank())
    }

    fn classify(self) -> FpCategory {
        let tiny = self.__is_zero().__select(FpCategory::Zero, FpCategory::Subnormal);
        let huge = self.is_nan().__select(FpCategory::Nan, FpCategory::Infinite);
        self.is_normal().__select(FpCategory::Normal, self.is_finite().__select(tiny, huge))
    }
}

#[builtins(NamedFloat)]
impl<T: Float + Concrete> T {
    fn next_up(self) -> T;
    fn next_down(self) -> T;

    fn midpoint(self, other: T) -> T {
        let half = 0.5f32.cast::<T>();
        let is_safe = (self.abs() <= T::MAX * half) & (other.abs() <= T::MAX * half);
        is_safe.__select((self + other) * half, self * half + other * half)
    }

    fn to_int_unchecked<I: Whole>(self) -> I {
        self.__as()
    }
}

/// It comes with the bound, as a supertrait.
#[builtins(GenericFloat)]
impl<T: Float> T {
    fn neg(self) -> T {
        -self
    }
}

#[builtins(HalfOnly, of_numbers)]
impl<T: Half> T {
    fn to_bits(self) -> u16;
    #[typed]
    fn from_bits(bits: u16) -> T;
    #[typed]
    fn from_f64(value: f64) -> T;

    fn from_f32(value: f32) -> T {
        value.cast()
    }

    fn to_f32(self) -> f32 {
        self.cast()
    }

    fn to_f64(self) -> f64 {
        self.cast()
    }
}

#[builtins(FloatOnly, of_numbers)]
impl<T: Float> T {
    fn to_bits(self) -> T::Bits;
    #[typed]
    fn from_bits(bits: T::Bits) -> T;
    fn is_subnormal(self) -> bool;
    fn abs(self) -> T;
    fn floor(self) -> T;
    fn ceil(self) -> T;
    fn trunc(self) -> T;
    fn round(self) -> T;
    fn round_ties_even(self) -> T;
    fn sqrt(self) -> T;
    fn __rsqrt(self) -> T;
    fn cbrt(self) -> T;
    fn exp(self) -> T;
    fn exp2(self) -> T;
    fn exp_m1(self) -> T;
    fn ln(self) -> T;
    fn ln_1p(self) -> T;
    fn log2(self) -> T;
    fn log10(self) -> T;
    fn sin(self) -> T;
    fn cos(self) -> T;
    fn tan(self) -> T;
    fn asin(self) -> T;
    fn acos(self) -> T;
    fn atan(self) -> T;
    fn sinh(self) -> T;
    fn cosh(self) -> T;
    fn tanh(self) -> T;
    fn asinh(self) -> T;
    fn acosh(self) -> T;
    fn atanh(self) -> T;
    fn powf(self, other: T) -> T;
    fn atan2(self, other: T) -> T;
    fn hypot(self, other: T) -> T;
    fn powi(self, exponent: i32) -> T;
    fn mul_add(self, factor: T, addend: T) -> T;

    fn sin_cos(self) -> (T, T) {
        (self.sin(), self.cos())
    }

    fn fract(self) -> T {
        self - self.trunc()
    }

    fn recip(self) -> T {
        T::ONE / self
    }

    fn to_degrees(self) -> T {
        self * T::__DEGREES_PER_RADIAN
    }

    fn to_radians(self) -> T {
        self * T::__RADIANS_PER_DEGREE
    }

    fn log(self, base: T) -> T {
        self.ln() / base.ln()
    }

    fn div_euclid(self, other: T) -> T {
        let quotient = (self / other).trunc();
        (self % other < T::ZERO).__select((other > T::ZERO).__select(quotient - T::ONE, quotient + T::ONE), quotient)
    }

    fn rem_euclid(self, other: T) -> T {
        let remainder = self % other;
        (remainder < T::ZERO).__select(remainder + other.abs(), remainder)
    }
}
