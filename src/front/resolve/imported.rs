//! What the code that `zehat-build` generates tells of an imported function, and how it finds which types are foreign.

use std::marker::PhantomData;

use super::{DeviceType, Type};
use crate::lang::Foreign;

pub struct Imported {
    /// Model text, with a memory for each number in the parameters and the result.
    pub text: &'static str,
    pub params: Vec<Type>,
    pub output: Type,
}

/// Its own constant is found before that of the trait, where it has one.
pub struct Probe<T>(PhantomData<T>);

impl<T: DeviceType> Probe<T> {
    pub const IS_KNOWN: bool = true;
}

pub trait Unknown {
    const IS_KNOWN: bool = false;
}

impl<T> Unknown for Probe<T> {}

pub struct Holds<const TRUE: bool>;

/// Picks the type that stands for `T` in kernels.
pub trait Knows<T> {
    type As;
}

impl<T> Knows<T> for Holds<true> {
    type As = T;
}

impl<T> Knows<T> for Holds<false> {
    type As = Foreign<T>;
}

#[diagnostic::on_unimplemented(
    message = "the struct has padding",
    note = "reorder its fields, or fill each gap with a field"
)]
pub trait Dense {}

impl Dense for Holds<true> {}

/// A field as kernels know it.
///
/// # Safety
///
/// `Known` is `T`, with some of the types in it replaced by their `Foreign`.
pub unsafe fn as_known<Known, T>(field: &T) -> &Known {
    // SAFETY: a `Foreign` is transparent.
    unsafe { &*std::ptr::from_ref(field).cast() }
}
