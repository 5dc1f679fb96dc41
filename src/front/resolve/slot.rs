//! Catches the type of an expression. All of it but [`Slot::new`] is called only from dead code.

use std::marker::PhantomData;

/// Stands for the type that rustc infers for one expression.
pub struct Slot<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Copy for Slot<T> {}
impl<T: ?Sized> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Slot<T> {
    #[inline(always)]
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    /// Takes the type of a place, and stands in for it.
    pub fn at<'any>(self, _place: &T) -> &'any mut T {
        never_called()
    }
}

impl<T> Slot<T> {
    /// Takes the type of a value.
    pub fn is(self, value: T) -> T {
        value
    }

    pub fn any(self) -> T {
        never_called()
    }
}

/// `[value; N]` for a value that was a constant before it was hoisted, and so need not be `Copy`.
pub fn repeat<T, const N: usize>(_value: T) -> [T; N] {
    never_called()
}

/// Compiles only if both name one function.
pub fn same<F>(_standard: F, _named: F) -> F {
    never_called()
}

pub fn never_called() -> ! {
    unreachable!("this function only lends its signature to type inference")
}
