//! The methods of generic floats.

use super::math::{Constants, F32, F64};
use super::{Float, Int, methods};
use crate::lang::builtins::GenericFloat;

macro_rules! shared_methods {
    ($($implementer:tt)*) => {
        methods! {
            $($implementer)*
            [abs signum recip to_degrees to_radians floor ceil trunc fract round round_ties_even] () -> Self;
            [sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10] () -> Self;
            [sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh] () -> Self;
            [copysign div_euclid rem_euclid hypot powf log atan2] (other: Self) -> Self;
            [powi] (exponent: i32) -> Self;
            [sin_cos] () -> (Self, Self);
            [is_nan is_infinite is_finite is_normal is_subnormal is_sign_positive is_sign_negative] () -> bool;
            [to_bits] () -> Self::Bits;
        }
    };
}

pub trait FloatMethods: Sized + GenericFloat<Self> + 'static {
    type Bits: Int;

    const EPSILON: Self;
    const INFINITY: Self;
    const NEG_INFINITY: Self;
    const NAN: Self;
    const MIN: Self;
    const MAX: Self;
    const MIN_POSITIVE: Self;
    #[doc(hidden)]
    const __DEGREES_PER_RADIAN: Self;
    #[doc(hidden)]
    const __RADIANS_PER_DEGREE: Self;
    #[doc(hidden)]
    const __CONSTANTS: &'static Constants<Self>;

    shared_methods!();

    fn from_bits(bits: Self::Bits) -> Self;

    #[doc(hidden)]
    #[inline]
    fn __rsqrt(self) -> Self {
        self.sqrt().recip()
    }
}

macro_rules! floats {
    ($($ty:ty: $bits:ty, $constants:ident;)*) => {$(
        impl Float for $ty {}

        impl FloatMethods for $ty {
            type Bits = $bits;

            const EPSILON: Self = <$ty>::EPSILON;
            const INFINITY: Self = <$ty>::INFINITY;
            const NEG_INFINITY: Self = <$ty>::NEG_INFINITY;
            const NAN: Self = <$ty>::NAN;
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;
            const MIN_POSITIVE: Self = <$ty>::MIN_POSITIVE;
            const __DEGREES_PER_RADIAN: Self = <$ty>::to_degrees(1.0);
            const __RADIANS_PER_DEGREE: Self = <$ty>::to_radians(1.0);
            const __CONSTANTS: &'static Constants<Self> = &$constants;

            shared_methods!(for $ty;);

            #[inline]
            fn from_bits(bits: $bits) -> Self {
                <$ty>::from_bits(bits)
            }
        }
    )*};
}

floats!(f32: u32, F32; f64: u64, F64;);
