//! Catches the type of an expression. These functions are called only from dead code.

use std::marker::PhantomData;

pub struct Stands<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Copy for Stands<T> {}
impl<T: ?Sized> Clone for Stands<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Stands for the type that rustc infers for one expression. It starts as `[]`, which leaves rustc nothing to prove.
pub type Slot<T> = [Stands<T>; 0];

/// Takes the type of a value.
pub fn is<T>(_: Slot<T>, value: T) -> T {
    value
}

/// Takes the type of a place, and stands in for it.
pub fn at<'any, T: ?Sized>(_: Slot<T>, _place: &T) -> &'any mut T {
    never_called()
}

/// A value of a variable's type, for which a closure need only borrow that.
pub fn like<T>(_variable: &T) -> T {
    never_called()
}

pub fn borrowed<'any, T: ?Sized>(_: Slot<T>) -> Slot<&'any T> {
    []
}

pub fn lent<'any, T: ?Sized>(_: Slot<T>) -> Slot<&'any mut T> {
    []
}

pub fn item_of<T, const N: usize>(_: Slot<[T; N]>) -> Slot<T> {
    []
}

pub fn any<T>(_: Slot<T>) -> T {
    never_called()
}

pub fn place<'any, T: ?Sized>(_: Slot<T>) -> &'any mut T {
    never_called()
}

pub fn slot_of<T: ?Sized>(_: &T) -> Slot<T> {
    []
}

/// `[value; N]` for a value that was a constant before it was hoisted, and so need not be `Copy`.
pub fn repeat<T, const N: usize>(_value: T) -> [T; N] {
    never_called()
}

/// Compiles only if both name one function.
pub fn same<Known, Called: Is<Known>>(_known_to_kernels: Known, _called_by_rust: Called) -> Called {
    never_called()
}

#[diagnostic::on_unimplemented(
    message = "Rust calls another function of this name than kernels would",
    label = "two functions have this name",
    note = "rename the one that hides the other; an inherent method hides a trait's"
)]
pub trait Is<Known> {}

#[diagnostic::do_not_recommend]
impl<F> Is<F> for F {}

/// Tells apart the variables or the labels of one name.
pub struct Declaration<const POSITION: usize>;

pub fn never_called() -> ! {
    unreachable!("this function only lends its signature to type inference")
}
