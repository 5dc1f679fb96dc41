//! Numbers that many work-items may change at once.

use std::cell::UnsafeCell;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::Zeroable;

use super::{Int, Scalar};
use crate::__private as __z;

mod sealed {
    pub trait Sealed {}
}

/// What an [`Atomic`] can hold: the 32- and 64-bit integers, `usize`, `isize`, `f32` and `f64`.
pub trait AtomicElement: Scalar + sealed::Sealed {}

macro_rules! atomic_elements {
    ($($ty:ty)*) => {$(
        impl sealed::Sealed for $ty {}
        impl AtomicElement for $ty {}
        const _: () = assert!(size_of::<$ty>() == align_of::<$ty>(), "zehat needs a 64-bit host");
    )*};
}

atomic_elements!(i32 u32 i64 u64 usize isize f32 f64);

/// A number in global or local memory that work-items can update without a race.
///
/// Every operation is relaxed: it is indivisible, and orders no other access. Integers wrap. A kernel's
/// `&[Atomic<T>]` is bound to a `&mut Buffer<T>`. On the host it is an ordinary atomic.
///
/// ```
/// let count = zehat::Atomic::new(1u32);
/// assert_eq!(count.fetch_add(2), 1);
/// assert_eq!(count.into_inner(), 3);
/// ```
#[derive(Default)]
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

// SAFETY: every access through a shared reference is atomic.
unsafe impl<T: AtomicElement> Sync for Atomic<T> {}
// SAFETY: it has the representation of a number.
unsafe impl<T: AtomicElement> Zeroable for Atomic<T> {}

/// Evaluates `$body` with `$cell` as the standard atomic of the element's size, and gives its result as a `u64`.
macro_rules! on_cell {
    ($atomic:expr, |$cell:ident| $body:expr) => {
        if size_of::<T>() == 4 {
            // SAFETY: the element has the size and alignment of the atomic, and is only shared through it.
            let $cell = unsafe { AtomicU32::from_ptr($atomic.0.get().cast()) };
            u64::from($body)
        } else {
            // SAFETY: as above; an element of any other size has eight bytes.
            let $cell = unsafe { AtomicU64::from_ptr($atomic.0.get().cast()) };
            $body
        }
    };
}

#[zehat_macros::primitives]
impl<T: AtomicElement> Atomic<T> {
    /// An atomic that holds `value`, for calls of helpers on the host.
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// The value that it holds.
    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }

    /// Reads the value.
    #[inline]
    pub fn load(&self) -> T {
        T::__from_word(on_cell!(self, |cell| cell.load(Relaxed)))
    }

    /// Writes a value.
    #[inline]
    pub fn store(&self, value: T) {
        self.swap(value);
    }

    /// Writes a value and returns the old one.
    #[inline]
    pub fn swap(&self, value: T) -> T {
        T::__from_word(on_cell!(self, |cell| cell.swap(value.__to_word() as _, Relaxed)))
    }

    /// Writes `new` if the value has the same bits as `current`. Returns the old value, in `Ok` if it wrote.
    #[inline]
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        let (current, new) = (current.__to_word(), new.__to_word());
        let old = on_cell!(self, |cell| {
            cell.compare_exchange(current as _, new as _, Relaxed, Relaxed).unwrap_or_else(|old| old)
        });
        if old == current { Ok(T::__from_word(old)) } else { Err(T::__from_word(old)) }
    }

    /// Adds, and returns the old value.
    #[inline]
    pub fn fetch_add(&self, value: T) -> T {
        if T::__IS_INT {
            T::__from_word(on_cell!(self, |cell| cell.fetch_add(value.__to_word() as _, Relaxed)))
        } else {
            self.update(|old| old + value)
        }
    }

    /// Subtracts, and returns the old value.
    #[inline]
    pub fn fetch_sub(&self, value: T) -> T {
        self.fetch_add(value.__neg())
    }

    /// Keeps the lesser, and returns the old value. A NaN is ignored.
    #[inline]
    pub fn fetch_min(&self, value: T) -> T {
        self.update(|old| old.min(value))
    }

    /// Keeps the greater, and returns the old value. A NaN is ignored.
    #[inline]
    pub fn fetch_max(&self, value: T) -> T {
        self.update(|old| old.max(value))
    }

    #[inline]
    fn update(&self, change: impl Fn(T) -> T) -> T {
        let mut old = self.load();
        while let Err(newer) = self.compare_exchange(old, change(old)) {
            old = newer;
        }
        old
    }
}

#[zehat_macros::primitives]
impl<T: AtomicElement + Int> Atomic<T> {
    /// Clears the bits that `value` lacks, and returns the old value.
    #[inline]
    pub fn fetch_and(&self, value: T) -> T {
        self.update(|old| old & value)
    }

    /// Sets the bits of `value`, and returns the old value.
    #[inline]
    pub fn fetch_or(&self, value: T) -> T {
        self.update(|old| old | value)
    }

    /// Flips the bits of `value`, and returns the old value.
    #[inline]
    pub fn fetch_xor(&self, value: T) -> T {
        self.update(|old| old ^ value)
    }
}

impl<T: AtomicElement> fmt::Debug for Atomic<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.load(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_wrap_and_keep_their_sign() {
        let cell = Atomic::new(i32::MAX);
        assert_eq!(cell.fetch_add(1), i32::MAX);
        assert_eq!(cell.fetch_max(-5), i32::MIN);
        assert_eq!(cell.fetch_sub(i32::MIN), -5);
        assert_eq!(cell.compare_exchange(0, 1), Err(i32::MAX - 4));
        cell.store(-1);
        assert_eq!(cell.compare_exchange(-1, 1), Ok(-1));
    }

    #[test]
    fn floats_compare_by_bits_and_ignore_nan() {
        let cell = Atomic::new(0.0f64);
        assert!(cell.compare_exchange(-0.0, 1.0).is_err());
        cell.fetch_sub(1.5);
        cell.fetch_min(f64::NAN);
        assert_eq!(cell.into_inner(), -1.5);
    }
}
