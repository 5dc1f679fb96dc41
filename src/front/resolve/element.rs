//! The types that kernels can find in buffers.

use bytemuck::Pod;
use half::{bf16, f16};

use super::DeviceType;
use crate::lang::{Atomic, AtomicElement};

/// A type that a kernel can take a slice of. `#[derive(Element)]` implements it.
///
/// The numbers are such types, and so are atomics, vectors, and arrays of elements.
///
/// # Safety
///
/// Only the derive may implement it: some of its items are hidden, and may change in any release.
#[diagnostic::on_unimplemented(
    message = "a buffer cannot hold `{Self}`",
    label = "not a buffer element",
    note = "elements are numbers, atomics, vectors, arrays, and structs with `#[repr(C)]` and `#[derive(Element)]`",
    note = "keep a `bool` or an enum as a `u8` or a `u32`, and a tuple as a struct or an array"
)]
pub unsafe trait Element: DeviceType + Sized + 'static {
    /// What the host's buffer holds: the type itself, or the same layout with plain numbers for its atomics.
    type Data: Pod + Send + Sync;

    #[doc(hidden)]
    const HOLDS_ATOMICS: bool;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        // SAFETY: it is its own data.
        unsafe impl Element for $ty {
            type Data = Self;
            const HOLDS_ATOMICS: bool = false;
        }
    )*};
}

numbers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64);

// SAFETY: an atomic has the layout of its number.
unsafe impl<T: AtomicElement> Element for Atomic<T> {
    type Data = T;
    const HOLDS_ATOMICS: bool = true;
}

// SAFETY: arrays of one length and of elements of one layout have one layout.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    type Data = [T::Data; N];
    const HOLDS_ATOMICS: bool = T::HOLDS_ATOMICS;
}

/// Compiles only for what a kernel may take a slice of.
#[inline(always)]
pub fn require_element<T: Element>() {}

/// Compiles only for a field of a struct that may be `Pod`.
pub fn require_plain_element<T: Element + Pod>() {}
