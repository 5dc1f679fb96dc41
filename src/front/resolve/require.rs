//! What a witness requires of the types that it caught. Each is something that the translator takes for granted.

use super::takes::Shared;
use super::{ByValue, Call, Slot};
use crate::lang::{Float, KernelContext};

#[diagnostic::on_unimplemented(
    message = "in kernels, a variant with braces must follow the name of its enum",
    note = "write the enum's name and `::` before it; a struct needs `#[derive(DeviceType)]`"
)]
pub trait Struct {}

#[diagnostic::do_not_recommend]
impl<T: Struct> Struct for &T {}
#[diagnostic::do_not_recommend]
impl<T: Struct> Struct for &mut T {}

pub fn braced<T: Struct>(_: Slot<T>) {}

#[diagnostic::on_unimplemented(
    message = "kernels cannot assign a `{Self}` that an earlier closure changes",
    label = "the closure may have moved it, or may keep what it referred to",
    note = "give the new value a `let` of its own"
)]
pub trait Reassignable {}

#[diagnostic::do_not_recommend]
impl<T: Copy + ByValue> Reassignable for T {}

pub fn reassignable<T: Reassignable>(_: Slot<T>) {}

#[diagnostic::on_unimplemented(message = "`kc.local()` is inside a loop", note = "call it before the loop")]
pub trait AllocatesInLoops {}

/// What lacks a trait whose only use is to word an error.
pub struct Kernels;

pub struct InLoop<T: ?Sized>(pub Slot<T>);

impl<F, Returns> InLoop<Call<F, Shared<KernelContext>, Returns>> {
    pub fn local(self)
    where
        for<'any> Kernels: AllocatesInLoops,
    {
    }
}

pub trait NoContext: Sized {
    fn local(self) {}
}

impl<T: ?Sized> NoContext for InLoop<T> {}

#[diagnostic::on_unimplemented(
    message = "this `Combine` is bitwise, and its value is a float",
    label = "it needs integers",
    note = "convert the value with `to_bits`"
)]
pub trait HasBits {}

/// A call that is given a bitwise `Combine`, and its result.
pub struct Combined<T, Output>(pub Slot<T>, pub Slot<Output>);

impl<F, Returns, Output: Float> Combined<Call<F, Shared<KernelContext>, Returns>, Output> {
    pub fn bitwise(self)
    where
        for<'any> Kernels: HasBits,
    {
    }
}

pub trait NotOfFloats: Sized {
    fn bitwise(self) {}
}

impl<T, Output> NotOfFloats for Combined<T, Output> {}
