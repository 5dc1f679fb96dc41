//! What floats have in kernels beyond the standard library.

use super::{Float, Scalar};
use crate::device;

macro_rules! with_constants {
    ($($(#[$doc:meta])* $name:ident)*) => {
        #[allow(non_snake_case, missing_debug_implementations)]
        pub struct Constants<T: 'static> {
            $($name: T,)*
            erf: Erf<T>,
        }

        pub(super) const F32: Constants<f32> = Constants { $($name: std::f32::consts::$name,)* erf: ERF_F32 };
        pub(super) const F64: Constants<f64> = Constants { $($name: std::f64::consts::$name,)* erf: ERF_F64 };

        /// The constants of `std::f32::consts`, `erf` and `rsqrt`, for every [`Float`].
        ///
        /// A bound of yours that has one of these names comes first.
        ///
        /// ```
        /// use zehat::{FloatMath, prelude::*};
        ///
        /// #[device]
        /// fn gelu<T: Float>(x: T) -> T {
        ///     x * (T::ONE + (x * T::FRAC_1_SQRT_2).erf()) / (T::ONE + T::ONE)
        /// }
        /// assert!((gelu(1.0f32) - 0.841_344_7).abs() < 1e-6);
        /// ```
        #[device]
        pub trait FloatMath: Float {
            $($(#[$doc])* const $name: Self = Self::__CONSTANTS.$name;)*

            /// The error function, within 3 units in the last place.
            fn erf(self) -> Self {
                let (size, two) = (self.abs(), Self::ONE + Self::ONE);
                if size < Self::ONE {
                    return polynomial(const { Self::__CONSTANTS.erf.near }, self * self).mul_add(self, self);
                }
                let limit = const { Self::__CONSTANTS.erf.limit };
                let size = if size > limit { limit } else { size };
                let scaled = polynomial(const { Self::__CONSTANTS.erf.far }, (size - two) / (size + two));
                (-scaled).mul_add((-size * size).exp(), Self::ONE).copysign(self)
            }

            /// `1.0 / self.sqrt()`, within 2 units in the last place. Most GPUs have an instruction for it.
            fn rsqrt(self) -> Self {
                self.__rsqrt()
            }
        }
    };
}

with_constants! {
    /** π */ PI /** 2π */ TAU /** e */ E
    /** π/2 */ FRAC_PI_2 /** π/3 */ FRAC_PI_3 /** π/4 */ FRAC_PI_4 /** π/6 */ FRAC_PI_6 /** π/8 */ FRAC_PI_8
    /** 1/π */ FRAC_1_PI /** 2/π */ FRAC_2_PI /** 2/√π */ FRAC_2_SQRT_PI /** √2 */ SQRT_2 /** 1/√2 */ FRAC_1_SQRT_2
    /** ln 2 */ LN_2 /** ln 10 */ LN_10 /** log₂ e */ LOG2_E /** log₂ 10 */ LOG2_10 /** log₁₀ e */ LOG10_E /** log₁₀ 2 */ LOG10_2
}

#[device]
impl<T: Float> FloatMath for T {}

/// The highest coefficient comes first.
#[device]
fn polynomial<T: Scalar>(coefficients: &[T], x: T) -> T {
    let mut sum = coefficients[0];
    #[unroll]
    for at in 1..coefficients.len() {
        sum = sum.mul_add(x, coefficients[at]);
    }
    sum
}

/// Polynomials that interpolate at Chebyshev's nodes.
struct Erf<T: 'static> {
    /// `erf(x) / x - 1` in `x²`, for `x` up to 1.
    near: &'static [T],
    /// `erfc(x) exp(x²)` in `(x - 2) / (x + 2)`, for `x` from 1 to the limit.
    far: &'static [T],
    /// From here on, `erf` rounds to 1.
    limit: T,
}

const ERF_F32: Erf<f32> = Erf {
    near: &[7.875875e-5, -8.0168643e-4, 5.1890872e-3, -2.6854211e-2, 1.1283594e-1, -3.7612626e-1, 1.2837917e-1],
    far: &[-8.379754e-4, 6.81114e-3, 3.7323718e-3, -7.896831e-2, 2.416582e-1, -4.2718598e-1, 2.5539568e-1],
    limit: 4.0,
};

const ERF_F64: Erf<f64> = Erf {
    near: &[
        5.957176147748911e-11,
        -1.1372848856791674e-9,
        1.4659775274047436e-8,
        -1.6350312701054695e-7,
        1.6461000484121368e-6,
        -1.4925595266831182e-5,
        1.205533111164271e-4,
        -8.54832698083379e-4,
        5.2239776248180145e-3,
        -2.6866170645076792e-2,
        1.1283791670954879e-1,
        -3.761263890318375e-1,
        1.283791670955126e-1,
    ],
    far: &[
        3.917059299925389e-6,
        1.820143195975009e-6,
        -1.4067532694582058e-5,
        -2.7647305443610053e-5,
        2.754312818566672e-5,
        1.7436697232946864e-4,
        4.3554202452705896e-5,
        -9.819773208131022e-4,
        -8.471431980760424e-4,
        6.997461747753573e-3,
        3.73289240349224e-3,
        -7.897858101585253e-2,
        2.4165819424246987e-1,
        -4.271858474139579e-1,
        2.5539567631050575e-1,
    ],
    limit: 6.0,
};
