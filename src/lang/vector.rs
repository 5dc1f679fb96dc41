//! Short vectors. They are written in the kernel language, so they mean the same on every backend and on the host.

use std::ops::*;

use super::{ArrayAt, Float, FloatMath, Scalar};
use crate::{Element, bf16, device, f16};

/// `N` numbers with element-wise arithmetic, which a kernel loads and stores in one wide access.
///
/// It has the layout of `[T; N]`, so it can be a buffer's element, and can be loaded from any offset of a slice of
/// `T`. Lengths of 2, 3, 4, 8 and 16 map to one access; any other works too.
///
/// ```
/// use zehat::Vector;
/// let data = [1.0f32, 2.0, 3.0, 4.0, 5.0];
/// let v = Vector::<f32, 4>::load(&data, 1) * 2.0 - Vector::splat(1.0);
/// assert_eq!(v.to_array(), [3.0, 5.0, 7.0, 9.0]);
/// assert_eq!(v.cast::<u8>()[3], 9);
/// ```
#[derive(Clone, Copy, Debug, Element)]
#[repr(transparent)]
pub struct Vector<T, const N: usize>(
    /// The lanes.
    pub [T; N],
);

/// Defines functions that apply `$lane` to each lane of the result, which starts as `self`.
macro_rules! lane_wise {
    ($(#[$doc:meta])* [$($header:tt)*] { $($associated:item)? } $visibility:vis fn $name:ident($($argument:ident: $ty:ty),*)
        |$x:ident, $at:ident| $lane:expr) => {
        #[device]
        $($header)* {
            $($associated)?

            $(#[$doc])*
            #[inline]
            #[track_caller]
            $visibility fn $name(self, $($argument: $ty),*) -> Self {
                let mut lanes = self.0;
                #[unroll]
                for $at in 0..N {
                    let $x = lanes[$at];
                    lanes[$at] = $lane;
                }
                Self(lanes)
            }
        }
    };
}

#[device]
impl<T: Scalar, const N: usize> Vector<T, N> {
    /// A vector of these lanes.
    #[inline]
    pub const fn new(lanes: [T; N]) -> Self {
        Self(lanes)
    }

    /// A vector with `value` in every lane.
    #[inline]
    pub const fn splat(value: T) -> Self {
        Self([value; N])
    }

    /// The elements `at..at + N` of a slice. If it has no such run, a kernel faults and the host panics.
    #[inline]
    #[track_caller]
    pub fn load(from: &[T], at: usize) -> Self {
        Self(*from.array_at::<N>(at))
    }

    /// Writes the elements `at..at + N` of a slice. If it has no such run, a kernel faults and the host panics.
    #[inline]
    #[track_caller]
    pub fn store(self, to: &mut [T], at: usize) {
        *to.array_at_mut::<N>(at) = self.0;
    }

    /// The lanes.
    #[inline]
    pub const fn to_array(self) -> [T; N] {
        self.0
    }

    /// Converts each lane as [`Scalar::cast`] does.
    #[inline]
    #[track_caller]
    pub fn cast<U: Scalar>(self) -> Vector<U, N> {
        let mut lanes = [U::ZERO; N];
        #[unroll]
        for at in 0..N {
            lanes[at] = self.0[at].cast::<U>();
        }
        Vector(lanes)
    }

    /// Applies a function to each lane, from the first to the last.
    #[inline]
    #[track_caller]
    pub fn map<U: Scalar, F: FnMut(T) -> U>(self, function: F) -> Vector<U, N> {
        Vector(self.0.map(function))
    }

    /// Keeps each lane between those of `min` and `max`, as the `clamp` of a number does.
    #[inline]
    #[track_caller]
    pub fn clamp(self, min: Self, max: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].clamp(min.0[at], max.0[at])))
    }

    /// The sum of the lanes, from the first to the last.
    #[inline]
    #[track_caller]
    pub fn sum(self) -> T {
        let mut sum = T::ZERO;
        #[unroll]
        for at in 0..N {
            sum = if at == 0 { self.0[at] } else { sum + self.0[at] };
        }
        sum
    }

    /// The sum of the products of the lanes, from the first to the last.
    #[inline]
    #[track_caller]
    pub fn dot(self, other: Self) -> T {
        (self * other).sum()
    }
}

lane_wise! {
    /// The lesser of each pair of lanes.
    [impl<T: Scalar, const N: usize> Vector<T, N>] {} pub fn min(other: Self) |x, at| x.min(other.0[at])
}

lane_wise! {
    /// The greater of each pair of lanes.
    [impl<T: Scalar, const N: usize> Vector<T, N>] {} pub fn max(other: Self) |x, at| x.max(other.0[at])
}

lane_wise! {
    /// `self * factor + addend` in each lane, rounded once.
    [impl<T: Scalar, const N: usize> Vector<T, N>] {} pub fn mul_add(factor: Self, addend: Self)
        |x, at| x.mul_add(factor.0[at], addend.0[at])
}

lane_wise! {
    [impl<T: Scalar + Neg<Output = T>, const N: usize> Neg for Vector<T, N>] { type Output = Self; } fn neg() |x, at| -x
}

macro_rules! float_functions {
    ($($name:ident)*) => {
        #[device]
        impl<T: Float, const N: usize> Vector<T, N> {
            $(
                #[doc = concat!("`", stringify!($name), "` of each lane.")]
                #[inline]
                #[track_caller]
                pub fn $name(self) -> Self {
                    self.map(|x| x.$name())
                }
            )*
        }
    };
}

float_functions!(abs signum recip floor ceil trunc fract round sqrt rsqrt exp exp2 ln log2 sin cos tan tanh erf);

lane_wise! {
    /// Each lane to the power of `exponent`.
    [impl<T: Float, const N: usize> Vector<T, N>] {} pub fn powf(exponent: T) |x, at| x.powf(exponent)
}

macro_rules! operators {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident $op:tt;)*) => {$(
        lane_wise! {
            [impl<T: Scalar, const N: usize> $trait for Vector<T, N>] { type Output = Self; }
                fn $method(other: Self) |x, at| x $op other.0[at]
        }
        operators!(@assign $assign_trait $assign $op Vector<T, N>);
        operators!(@assign $assign_trait $assign $op T);

        #[device]
        impl<T: Scalar, const N: usize> $trait<T> for Vector<T, N> {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $method(self, other: T) -> Self {
                self $op Self([other; N])
            }
        }

        // Rust allows no generic type on the left, so only kernels see this one.
        #[zehat_macros::builtins]
        impl<T: Scalar, const N: usize> $trait<Vector<T, N>> for T {
            fn $method(self, other: Vector<T, N>) -> Vector<T, N> {
                Vector([self; N]) $op other
            }
        }
        operators!(@left $trait $method $op: i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64);
    )*};
    (@left $trait:ident $method:ident $op:tt: $($ty:ty)*) => {$(
        impl<const N: usize> $trait<Vector<$ty, N>> for $ty {
            type Output = Vector<$ty, N>;

            #[inline]
            #[track_caller]
            fn $method(self, other: Vector<$ty, N>) -> Vector<$ty, N> {
                Vector([self; N]) $op other
            }
        }
    )*};
    (@assign $trait:ident $method:ident $op:tt $($right:tt)*) => {
        #[device]
        impl<T: Scalar, const N: usize> $trait<$($right)*> for Vector<T, N> {
            #[inline]
            #[track_caller]
            fn $method(&mut self, other: $($right)*) {
                *self = *self $op other;
            }
        }
    };
}

operators! {
    Add add AddAssign add_assign +;
    Sub sub SubAssign sub_assign -;
    Mul mul MulAssign mul_assign *;
    Div div DivAssign div_assign /;
}

#[device]
impl<T: Scalar, const N: usize> Index<usize> for Vector<T, N> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, lane: usize) -> &T {
        &self.0[lane]
    }
}

#[device]
impl<T: Scalar, const N: usize> IndexMut<usize> for Vector<T, N> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.0[lane]
    }
}

#[device]
impl<T: Scalar, const N: usize> PartialEq for Vector<T, N> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

#[device]
impl<T: Scalar, const N: usize> From<[T; N]> for Vector<T, N> {
    #[inline]
    fn from(lanes: [T; N]) -> Self {
        Self(lanes)
    }
}

impl<T: Scalar, const N: usize> Default for Vector<T, N> {
    fn default() -> Self {
        Self::splat(T::ZERO)
    }
}
