//! The dereferences that Rust inserts before a field, an index, a method or a coercion.
//!
//! A [`Way`] dereferences as its level does, and has a method only where that is its goal. So rustc's search for that
//! method retraces its own, and the type of the result lists the levels that were left.

use std::marker::PhantomData;
use std::ops::{Deref, Index};

use super::op::{self, Accessing};
use super::{Call, Describe, Hidden, Slot, Takes, never_called};
use crate::lang::{Local, LocalSlice};

pub enum Step {
    Pointer,
    /// A marked `deref` or `deref_mut`.
    Call(Describe),
}

pub struct Route {
    pub(crate) steps: Vec<Step>,
    pub(crate) is_mutable: bool,
    /// Whether a method takes what it leads to by value.
    pub(crate) reads: bool,
}

impl Route {
    pub(super) fn of<Op: Accessing, Way: Steps<Op>>() -> Self {
        Self { steps: Way::steps(), is_mutable: Op::IS_MUTABLE, reads: false }
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot dereference `{Self}`",
    label = "this goes through its `Deref` or `DerefMut`",
    note = "if that `impl` is yours, put `#[device]` on it; if not, pass what it leads to"
)]
pub trait Level<Op> {
    fn __step() -> Step {
        Step::Pointer
    }
}

#[diagnostic::do_not_recommend]
impl<Op, T: ?Sized> Level<Op> for &T {}
#[diagnostic::do_not_recommend]
impl<Op, T: ?Sized> Level<Op> for &mut T {}
#[diagnostic::do_not_recommend]
impl<Op, T, const N: usize> Level<Op> for Local<T, N> {}
#[diagnostic::do_not_recommend]
impl<Op, T> Level<Op> for LocalSlice<T> {}

/// A level that was left, after those `Before` it.
pub struct Left<Level: ?Sized, Before>(PhantomData<(Before, Level)>);

pub trait Steps<Op> {
    fn steps() -> Vec<Step> {
        Vec::new()
    }
}

impl<Op> Steps<Op> for () {}

impl<Op, L: Level<Op> + ?Sized, Before: Steps<Op>> Steps<Op> for Left<L, Before> {
    fn steps() -> Vec<Step> {
        let mut steps = Before::steps();
        steps.push(L::__step());
        steps
    }
}

/// Tells whether a place is used mutably.
pub trait Accesses {
    type Op: Accessing;
}

impl Accesses for op::Index {
    type Op = Self;
}

impl Accesses for op::IndexMut {
    type Op = Self;
}

impl<F, K: Takes, Returns> Accesses for Call<F, K, Returns> {
    type Op = K::Op;
}

pub const SHARED: Slot<op::Index> = [];
pub const MUTABLE: Slot<op::IndexMut> = [];

pub struct Way<Level: ?Sized, Goal: ?Sized, Before>(PhantomData<(Before, *const Goal, Level)>);
pub struct Reached<Level: ?Sized, Before>(PhantomData<(Before, Level)>);
pub struct Reborrowed<Op, Before>(PhantomData<(Op, Before)>);

impl<L: Deref + ?Sized, Goal: ?Sized, Before> Deref for Way<L, Goal, Before> {
    type Target = Way<L::Target, Goal, Left<L, Before>>;

    fn deref(&self) -> &Self::Target {
        never_called()
    }
}

/// `KEY` is a hash of the field's name.
#[diagnostic::on_unimplemented(
    message = "kernels cannot use this field",
    label = "its struct is not a type of the kernel language",
    note = "if the struct is yours, add `#[derive(DeviceType)]`; if not, copy what is needed into one that is"
)]
pub trait HasField<const KEY: u64> {}

/// rustc words an error as we ask only if the receiver itself lacks the trait. No way has this one.
pub trait NoField {
    fn __field(&self) {}
}

impl<T: HasField<0>> NoField for T {}

pub struct Key<const KEY: u64>;

pub fn to_field<const KEY: u64, T: ?Sized>(_: Slot<T>) -> Way<T, Key<KEY>, ()> {
    never_called()
}

pub fn to_index<T: ?Sized, I>(_: Slot<T>, _: Slot<I>) -> Way<T, I, ()> {
    never_called()
}

pub fn to_receiver<T: ?Sized, F, K: Takes, Returns>(_: Slot<T>, _: Slot<Call<F, K, Returns>>) -> Way<T, K::Own, ()> {
    never_called()
}

macro_rules! goals {
    ($before:ident; $([$($generics:tt)*] $level:ty, $goal:ty => $method:ident: $found:ty;)*) => {$(
        impl<$($generics)*, $before> Way<$level, $goal, $before> {
            pub fn $method(&self) -> $found {
                never_called()
            }
        }
    )*};
}

goals! {
    B;
    [T: HasField<KEY> + ?Sized, const KEY: u64] T, Key<KEY> => __field: Reached<T, B>;
    [T: Index<I> + ?Sized, I] T, I => indexed: Reached<T, B>;
    [T: ?Sized] T, T => receiver: Reached<T, B>;
    [T, const N: usize] [T; N], [T] => receiver: Reached<[T], B>;
    [T: ?Sized] T, &T => coerced: Reborrowed<op::Index, B>;
    [T: ?Sized] T, &mut T => coerced: Reborrowed<op::IndexMut, B>;
    [T, const N: usize] [T; N], &[T] => coerced: Reborrowed<op::Index, B>;
    [T, const N: usize] [T; N], &mut [T] => coerced: Reborrowed<op::IndexMut, B>;
}

pub struct Coerced<From: ?Sized, To: ?Sized>(pub Slot<From>, pub Slot<To>);

/// This comes first, since a type that is still open must be taken for the other, as Rust takes it.
impl<T: ?Sized> Coerced<T, T> {
    pub fn coerced(self) -> Reborrowed<op::Index, ()> {
        never_called()
    }
}

pub trait OfHiddenType: Sized {
    fn coerced(self) -> Reborrowed<op::Index, ()> {
        never_called()
    }
}

impl<To: ?Sized> OfHiddenType for Coerced<Hidden, To> {}

impl<From: ?Sized, To: ?Sized> Deref for Coerced<From, To> {
    type Target = Way<From, To, ()>;

    fn deref(&self) -> &Self::Target {
        never_called()
    }
}

/// No type has it. It only words the error for a coercion that is no dereference.
#[diagnostic::on_unimplemented(
    message = "kernels cannot coerce this value",
    label = "it would become a function pointer or a `dyn`",
    note = "kernels have neither; call each function in its own branch, or use a type parameter"
)]
pub trait Coercible {}

pub trait Uncoercible {
    fn coerced(&self) {}
}

impl<T: Coercible> Uncoercible for T {}
