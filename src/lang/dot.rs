//! The 8-bit dot product.

use crate::__private as __z;

mod sealed {
    pub trait Byte: Copy + Into<i32> {}
    impl Byte for i8 {}
    impl Byte for u8 {}

    pub trait Sealed<Rhs> {}
    impl<A: Byte, B: Byte> Sealed<[B; 4]> for [A; 4] {}
}

/// The dot product of `[i8; 4]` and `[u8; 4]`, in any mix. It is one instruction on most GPUs.
///
/// ```
/// use zehat::DotProduct;
/// assert_eq!([1i8, -2, 3, 0].dot4([10u8, 20, 200, 7], 5), 575);
/// ```
#[zehat_macros::primitives]
pub trait DotProduct<Rhs>: sealed::Sealed<Rhs> {
    /// `sum` plus the four products, wrapping.
    fn dot4(self, other: Rhs, sum: i32) -> i32;
}

impl<A: sealed::Byte, B: sealed::Byte> DotProduct<[B; 4]> for [A; 4] {
    #[inline]
    fn dot4(self, other: [B; 4], sum: i32) -> i32 {
        (0..4).fold(sum, |sum, at| sum.wrapping_add(self[at].into() * other[at].into()))
    }
}
