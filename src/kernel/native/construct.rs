//! Makes values.
//!
//! A result's type `B` is left for its user to name, and is never tied to an operand's. So a mistake of types in the
//! source cannot come back as an error in the native body.

use super::place::{Val, coerce, reinterpret};
use super::shape::*;
use crate::kernel::DeviceType;
use crate::kernel::resolve::Slot;

/// Room for a variable or a temporary.
#[inline(always)]
pub fn blank<T>(_: Slot<T>) -> Val<T> {
    Val::uninit()
}

/// The value of an expression that gives `()` or never ends.
#[inline(always)]
pub fn nothing<B>() -> Val<B> {
    Val::uninit()
}

#[inline]
pub unsafe fn flag<B: DeviceType>(value: bool) -> Val<B> {
    coerce(Val::new(value))
}

#[inline(always)]
pub unsafe fn truth(value: Val<bool>) -> bool {
    value.assume_init()
}

/// Sets a field of a value that is being built.
#[inline]
pub unsafe fn put<T>(field: *mut T, value: Val<T>) {
    *field.cast() = value;
}

#[inline]
pub unsafe fn array<T: DeviceType, const N: usize, B: DeviceType>(_: Slot<T>, items: [Val<ElementOf<T>>; N]) -> Val<B> {
    coerce::<T, B>(reinterpret(items))
}

#[inline]
pub unsafe fn repeat<T: DeviceType, B: DeviceType>(_: Slot<T>, item: Val<ElementOf<T>>) -> Val<B> {
    let mut items = Val::<B>::uninit();
    let mut index = 0;
    while index < const { if size_of::<B>() == 0 { 0 } else { ShapeOf::<T>::LEN } } {
        *items.as_mut_ptr().cast::<Val<ElementOf<T>>>().add(index) = (&raw const item).read();
        index += 1;
    }
    items
}

/// `Some(value)`, `Ok(value)` or `Err(value)`.
pub mod variant {
    use super::*;

    #[inline]
    pub unsafe fn success<T: DeviceType, B: DeviceType>(_: Slot<T>, value: Val<ElementOf<T>>) -> Val<B> {
        coerce(ShapeOf::<T>::success(value))
    }

    #[inline]
    pub unsafe fn failure<T: DeviceType, B: DeviceType>(_: Slot<T>, value: Val<FailureOf<T>>) -> Val<B> {
        coerce(ShapeOf::<T>::failure(value))
    }
}
