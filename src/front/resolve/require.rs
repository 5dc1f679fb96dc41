//! What a witness requires of the types that it caught. Each is something that the translator takes for granted.

use super::takes::{Mutable, Shared};
use super::{Call, DeviceType, Slot};
use crate::lang::{KernelContext, Local, LocalSlice};

#[diagnostic::on_unimplemented(
    message = "kernels cannot coerce `{Self}` to `{To}`",
    label = "the two are different types",
    note = "if a `Deref` of yours joins them, borrow the field that the `Deref` leads to"
)]
pub trait Becomes<To: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Becomes<T> for T {}
#[diagnostic::do_not_recommend]
impl<T, const N: usize> Becomes<[T]> for [T; N] {}

pub fn coercion<From: DeviceType<Base: Becomes<To::Base>> + ?Sized, To: DeviceType + ?Sized>(
    _: Slot<From>,
    _: Slot<To>,
) {
}

/// The [`coercion`] of what a call returns.
pub fn result<'any, Callee, Subject, Returns, From, To>(_: Slot<Call<Callee, Subject, Returns>>, _: Slot<To>)
where
    Returns: FnOnce(&'any ()) -> From,
    From: DeviceType<Base: Becomes<To::Base>>,
    To: DeviceType,
{
}

/// The [`coercion`] to an array's element.
pub fn item<From: DeviceType<Base: Becomes<To::Base>>, To: DeviceType, const N: usize>(
    _: Slot<From>,
    _: Slot<[To; N]>,
) {
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot dereference `{Self}`",
    label = "this goes through a `Deref` of yours",
    note = "name the field that the `Deref` leads to"
)]
pub trait Pointer {}

impl<T: ?Sized> Pointer for &T {}
impl<T: ?Sized> Pointer for &mut T {}
impl<T, const N: usize> Pointer for Local<T, N> {}
impl<T> Pointer for LocalSlice<T> {}

pub fn pointer<T: Pointer>(_: Slot<T>) {}

/// `KEY` is a hash of the field's name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no such field of its own",
    label = "this goes through a `Deref` of yours",
    note = "name the field that the `Deref` leads to"
)]
pub trait HasField<const KEY: u64> {}

pub fn field<const KEY: u64, T: DeviceType<Base: HasField<KEY>> + ?Sized>(_: Slot<T>) {}

#[diagnostic::on_unimplemented(
    message = "kernels cannot slice or iterate over `{Self}`",
    note = "a `for` runs over a range, an array or a slice, and only the last two can be sliced"
)]
pub trait Sequence {
    type Item;
}

impl<T> Sequence for [T] {
    type Item = T;
}

impl<T, const N: usize> Sequence for [T; N] {
    type Item = T;
}

pub fn sequence<T: DeviceType<Base: Sequence> + ?Sized>(_: Slot<T>) {}

/// A [`sequence`] that a method of slices is called on, such as `iter`.
pub fn shared_items<T: DeviceType<Base: Sequence<Item = E>> + ?Sized, E>(
    _: Slot<T>,
    _: Slot<Call<(), Shared<[E]>, ()>>,
) {
}

pub fn mutable_items<T: DeviceType<Base: Sequence<Item = E>> + ?Sized, E>(
    _: Slot<T>,
    _: Slot<Call<(), Mutable<[E]>, ()>>,
) {
}

#[diagnostic::on_unimplemented(
    message = "in kernels, a variant of `{Self}` cannot be written with braces",
    note = "write it as it is declared"
)]
pub trait Struct {}

pub fn braced<T: DeviceType<Base: Struct>>(_: Slot<T>) {}

#[diagnostic::on_unimplemented(
    message = "in kernels, a variant of `{Self}` cannot be renamed",
    note = "write `Ok` or `Err`"
)]
pub trait OneConstructor {}

#[diagnostic::do_not_recommend]
impl<T: Struct> OneConstructor for T {}
impl<T> OneConstructor for Option<T> {}

pub fn constructor<T: DeviceType<Base: OneConstructor>>(_: Slot<T>) {}

/// Compiles only if a `Result`'s constructor is the one that its name says.
pub struct Variant<T>(pub Slot<T>);

impl<R: DeviceType<Base = Result<T, E>>, T, E> Variant<R> {
    pub fn ok<F: Fn(T) -> Result<T, E>>(self, _standard: F, _named: F) {}
    pub fn err<F: Fn(E) -> Result<T, E>>(self, _standard: F, _named: F) {}
}

pub trait NoResult: Sized {
    fn ok(self, _: fn(()) -> Result<(), ()>, _: impl Sized) {}
    fn err(self, _: fn(()) -> Result<(), ()>, _: impl Sized) {}
}

impl<T> NoResult for Variant<T> {}

#[diagnostic::on_unimplemented(message = "`kc.local()` is inside a loop", note = "call it before the loop")]
pub trait AllocatesInLoops {}

pub struct InLoop<T: ?Sized>(pub Slot<T>);

impl<T: DeviceType<Base = KernelContext>> InLoop<T> {
    pub fn local(self)
    where
        T: AllocatesInLoops,
    {
    }
}

pub trait NoContext: Sized {
    fn local(self) {}
}

impl<T: ?Sized> NoContext for InLoop<T> {}
