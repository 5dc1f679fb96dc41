//! The methods of generic integers.

use super::{Int, methods};
use crate::lang::builtins::GenericInt;

macro_rules! shared_methods {
    ($($implementer:tt)*) => {
        methods! {
            $($implementer)*
            [wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem] (other: Self) -> Self;
            [saturating_add saturating_sub saturating_mul div_euclid rem_euclid] (other: Self) -> Self;
            [checked_add checked_sub checked_mul checked_div checked_rem] (other: Self) -> Option<Self>;
            [overflowing_add overflowing_sub overflowing_mul] (other: Self) -> (Self, bool);
            [wrapping_shl wrapping_shr wrapping_pow rotate_left rotate_right] (count: u32) -> Self;
            [checked_shl checked_shr] (count: u32) -> Option<Self>;
            [checked_neg] () -> Option<Self>;
            [wrapping_neg swap_bytes reverse_bits] () -> Self;
            [count_ones count_zeros leading_zeros leading_ones trailing_zeros trailing_ones] () -> u32;
        }
    };
}

pub trait IntMethods: Sized + GenericInt<Self> {
    #[doc(hidden)]
    type __Signed: Int;
    #[doc(hidden)]
    type __Unsigned: Int;

    const BITS: u32;
    const MIN: Self;
    const MAX: Self;

    shared_methods!();

    fn abs(self) -> Self;
    fn signum(self) -> Self;

    #[inline]
    fn pow(self, exponent: u32) -> Self {
        self.wrapping_pow(exponent)
    }
}

macro_rules! ints {
    ($($signed:ty, $unsigned:ty;)*) => { $(ints!($signed: $signed, $unsigned); ints!($unsigned: $signed, $unsigned);)* };
    ($ty:ty: $signed:ty, $unsigned:ty) => {
        impl Int for $ty {}

        impl IntMethods for $ty {
            type __Signed = $signed;
            type __Unsigned = $unsigned;

            const BITS: u32 = <$ty>::BITS;
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;

            shared_methods!(for $ty;);

            #[inline]
            fn abs(self) -> Self {
                self.abs_diff(0) as Self
            }

            #[inline]
            fn signum(self) -> Self {
                self.cmp(&0) as Self
            }
        }
    };
}

ints!(i8, u8; i16, u16; i32, u32; i64, u64; isize, usize;);
