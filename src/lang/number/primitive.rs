//! The arithmetic of the kernel language on each number, the same in debug and release builds.

use half::{bf16, f16};

use crate::lang::builtins::GenericScalar;

/// Seals [`Scalar`](super::Scalar). The names with underscores are not for users, whose generic code can see them.
pub trait Primitive: Copy + GenericScalar<Self> {
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn clamp(self, min: Self, max: Self) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;

    #[doc(hidden)]
    const __IS_INT: bool;
    #[doc(hidden)]
    const __IS_HALF: bool = !Self::__IS_INT && size_of::<Self>() == 2;
    #[doc(hidden)]
    fn __neg(self) -> Self;
    /// The bits, zero-extended.
    #[doc(hidden)]
    fn __to_word(self) -> u64;
    #[doc(hidden)]
    fn __from_word(word: u64) -> Self;
    /// Widens without loss, and hands over to the matching `__from_*`.
    #[doc(hidden)]
    fn __cast<U: Primitive>(self) -> U;
    #[doc(hidden)]
    fn __from_i64(value: i64) -> Self;
    #[doc(hidden)]
    fn __from_u64(value: u64) -> Self;
    #[doc(hidden)]
    fn __from_f32(value: f32) -> Self;
    #[doc(hidden)]
    fn __from_f64(value: f64) -> Self;
}

macro_rules! inlined {
    ($($function:item)*) => { $(#[inline(always)] $function)* };
}

macro_rules! conversions {
    (|$value:ident| $converted:expr) => {
        inlined! {
            fn __from_i64($value: i64) -> Self { $converted }
            fn __from_u64($value: u64) -> Self { $converted }
            fn __from_f32($value: f32) -> Self { $converted }
            fn __from_f64($value: f64) -> Self { $converted }
        }
    };
}

macro_rules! ints {
    ($wide:ident: $($ty:ty as $unsigned:ty),*) => {$(
        impl Primitive for $ty {
            const __IS_INT: bool = true;
            conversions!(|value| value as Self);
            inlined! {
                fn min(self, other: Self) -> Self { Ord::min(self, other) }
                fn max(self, other: Self) -> Self { Ord::max(self, other) }
                fn clamp(self, min: Self, max: Self) -> Self { Ord::clamp(self, min, max) }
                fn mul_add(self, factor: Self, addend: Self) -> Self { self.wrapping_mul(factor).wrapping_add(addend) }
                fn __neg(self) -> Self { self.wrapping_neg() }
                fn __to_word(self) -> u64 { self as $unsigned as u64 }
                fn __from_word(word: u64) -> Self { word as Self }
                fn __cast<U: Primitive>(self) -> U { U::$wide(self as _) }
            }
        }
    )*};
}

ints!(__from_i64: i8 as u8, i16 as u16, i32 as u32, i64 as u64, isize as usize);
ints!(__from_u64: u8 as u8, u16 as u16, u32 as u32, u64 as u64, usize as usize);

macro_rules! float_operations {
    ($ty:ty) => {
        const __IS_INT: bool = false;
        inlined! {
            fn min(self, other: Self) -> Self { <$ty>::min(self, other) }
            fn max(self, other: Self) -> Self { <$ty>::max(self, other) }
            fn clamp(self, min: Self, max: Self) -> Self { <$ty>::clamp(self, min, max) }
            fn __neg(self) -> Self { -self }
            fn __to_word(self) -> u64 { self.to_bits().into() }
            fn __from_word(word: u64) -> Self { Self::from_bits(word as _) }
        }
    };
}

macro_rules! floats {
    ($($ty:ty: $from:ident),*) => {$(
        impl Primitive for $ty {
            float_operations!($ty);
            conversions!(|value| value as Self);
            inlined! {
                fn mul_add(self, factor: Self, addend: Self) -> Self { <$ty>::mul_add(self, factor, addend) }
                fn __cast<U: Primitive>(self) -> U { U::$from(self) }
            }
        }
    )*};
}

floats!(f32: __from_f32, f64: __from_f64);

macro_rules! halves {
    ($($ty:ty),*) => {$(
        impl Primitive for $ty {
            float_operations!($ty);
            conversions!(|value| Self::from_f32(value.__cast()));
            inlined! {
                fn mul_add(self, factor: Self, addend: Self) -> Self {
                    Self::from_f32(self.to_f32().mul_add(factor.to_f32(), addend.to_f32()))
                }
                fn __cast<U: Primitive>(self) -> U { U::__from_f32(self.to_f32()) }
            }
        }
    )*};
}

halves!(f16, bf16);
