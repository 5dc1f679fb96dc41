//! Rust's search for a method, retraced to see that no other of its name lies on the way.

use std::marker::PhantomData;
use std::ops::Deref;

use super::takes::{Mutable, Shared, Value};
use super::{Call, Slot, never_called};

/// What a method returns where no other of its name is.
pub struct Vacant;

#[diagnostic::on_unimplemented(
    message = "kernels cannot call the method that Rust picks here",
    label = "it hides one of the same name that kernels have",
    note = "rename it, and put `#[device]` on its `impl` or write it as a `#[device] fn`"
)]
pub trait AllVacant {}

#[diagnostic::do_not_recommend]
impl AllVacant for (Vacant, Vacant) {}
#[diagnostic::do_not_recommend]
impl AllVacant for (Vacant, Vacant, Vacant) {}

pub fn vacant(_: impl AllVacant) {}

/// The search at `Level`. It dereferences as the receiver does, and keeps the last three levels that it left. `Quiet`
/// stands for a type that was not passed.
pub struct Search<Level: ?Sized, Takes, Levels, Quiet>(PhantomData<(Takes, Levels, Quiet, Level)>);

pub fn search<Quiet, Receiver: ?Sized, Callee, Takes, Returns>(
    _: Slot<Receiver>,
    _: Slot<Call<Callee, Takes, Returns>>,
) -> Search<Receiver, Takes, (Quiet, Quiet, Quiet), Quiet> {
    never_called()
}

impl<Level: Deref, K, A, B, C, Q> Deref for Search<Level, K, (A, B, C), Q> {
    type Target = Search<Level::Target, K, (Level, A, B), Q>;

    fn deref(&self) -> &Self::Target {
        never_called()
    }
}

macro_rules! ends {
    ($a:ident $b:ident $c:ident; $([$($generics:tt)*] $level:ty, $takes:ty => $passed:ty;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, $($generics)*, $a, $b, $c, Q> Search<$level, $takes, ($a, $b, $c), Q> {
            /// The levels that were left, and then the forms of this one that come before the method's own.
            pub fn passed(&self) -> $passed {
                never_called()
            }
        }
    )*};
}

ends! {
    A B C;
    [T] T, Value<T> => (A, B, C, Q, Q);
    [T: ?Sized] &'a T, Shared<T> => (A, B, C, Q, Q);
    [T: ?Sized] &'a mut T, Mutable<T> => (A, B, C, Q, Q);
    [T] T, Shared<T> => (A, B, C, T, Q);
    [T: 'a] T, Mutable<T> => (A, B, C, T, &'a T);
    [T] [T], Shared<[T]> => (A, B, C, Q, Q);
    [T: 'a] [T], Mutable<[T]> => (A, B, C, Q, &'a [T]);
    [T, const N: usize] [T; N], Shared<[T]> => ([T; N], A, B, Q, Q);
    [T: 'a, const N: usize] [T; N], Mutable<[T]> => ([T; N], A, B, Q, &'a [T]);
}
