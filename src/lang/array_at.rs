//! Runs of a fixed length inside a slice.

use crate::__private as __z;

mod sealed {
    pub trait Sealed {}
    impl<T> Sealed for [T] {}
}

/// Views `N` consecutive elements of a slice as an array, which a kernel loads or stores in one wide access.
///
/// A run that does not lie within the slice is a fault in a kernel, and panics on the host.
#[doc(hidden)]
#[zehat_macros::primitives]
pub trait ArrayAt<T>: sealed::Sealed {
    /// The elements `at..at + N`.
    fn array_at<const N: usize>(&self, at: usize) -> &[T; N];

    /// The elements `at..at + N`, to write.
    fn array_at_mut<const N: usize>(&mut self, at: usize) -> &mut [T; N];
}

impl<T> ArrayAt<T> for [T] {
    #[track_caller]
    fn array_at<const N: usize>(&self, at: usize) -> &[T; N] {
        self[at..at.wrapping_add(N)].first_chunk().expect("the run has N elements")
    }

    #[track_caller]
    fn array_at_mut<const N: usize>(&mut self, at: usize) -> &mut [T; N] {
        self[at..at.wrapping_add(N)].first_chunk_mut().expect("the run has N elements")
    }
}
