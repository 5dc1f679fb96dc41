//! What a twin tells of a call, and the way from a receiver to the method that is called.

use std::marker::PhantomData;
use std::ops::Deref;

use super::{DeviceFn, DeviceType, Slot, Type, never_called, op};
use crate::lang::{Local, LocalSlice};

/// The callee; how it takes its receiver, or for a free function the struct beside it; and `fn(&()) -> Output`.
pub struct Call<Callee, Subject, Returns>(PhantomData<(Callee, Subject, Returns)>);

/// How a method of `Own` takes its receiver.
pub mod takes {
    use super::PhantomData;

    pub struct Nothing;
    pub struct Value<Own: ?Sized>(PhantomData<Own>);
    pub struct Shared<Own: ?Sized>(PhantomData<Own>);
    pub struct Mutable<Own: ?Sized>(PhantomData<Own>);
}

use takes::{Mutable, Nothing, Shared, Value};

pub trait Takes {
    /// What an indexing means in the receiver.
    type Index;

    fn receiver() -> Type;
}

macro_rules! takes {
    ($([$($generics:tt)*] $takes:ty => $receiver:ty, $index:ty;)*) => {$(
        impl<$($generics)*> Takes for $takes {
            type Index = $index;

            fn receiver() -> Type {
                <$receiver>::describe()
            }
        }
    )*};
}

takes! {
    [] Nothing => (), op::Index;
    [T: DeviceType] Value<T> => T, op::Index;
    [T: DeviceType + ?Sized] Shared<T> => &T, op::Index;
    [T: DeviceType + ?Sized] Mutable<T> => &mut T, op::IndexMut;
}

/// The one bound of every trait of twins, since rustc words an error as we ask only if one trait is lacking.
/// `Class` tells them apart. No type has it for `()`.
#[diagnostic::on_unimplemented(
    message = "kernels cannot call this function of `{Self}`",
    label = "it is neither built in nor in an `impl` marked `#[device]`",
    note = "if it is yours, put `#[device]` on the `impl` that defines it; if not, write it as a `#[device] fn`"
)]
pub trait InKernels<Class> {}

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

/// Rust's search for a method, at `Level`. It dereferences as the receiver does, and keeps the last three levels that
/// it left. `Quiet` stands for a type that was not passed.
pub struct Way<Level: ?Sized, Takes, Levels, Quiet>(PhantomData<(Takes, Levels, Quiet, Level)>);

pub fn way<Quiet, Receiver: ?Sized, Callee, Takes, Returns>(
    _: Slot<Receiver>,
    _: Slot<Call<Callee, Takes, Returns>>,
) -> Way<Receiver, Takes, (Quiet, Quiet, Quiet), Quiet> {
    never_called()
}

macro_rules! levels {
    ($([$($generics:tt)*] $level:ty => $next:ty;)*) => {$(
        impl<$($generics)*, K, A, B, C, Q> Deref for Way<$level, K, (A, B, C), Q> {
            type Target = Way<$next, K, ($level, A, B), Q>;

            fn deref(&self) -> &Self::Target {
                never_called()
            }
        }
    )*};
}

levels! {
    ['a, T: ?Sized] &'a T => T;
    ['a, T: ?Sized] &'a mut T => T;
    [T, const N: usize] Local<T, N> => [T; N];
    [T] LocalSlice<T> => [T];
    [T, const N: usize] [T; N] => [T];
}

macro_rules! ends {
    ($([$($generics:tt)*] $level:ty, $takes:ty => $first:ty, $second:ty;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, $($generics)*, A, B, C, Q> Way<$level, $takes, (A, B, C), Q> {
            /// The levels that were left, and then the forms of this one that come before the method's own.
            pub fn passed(&self) -> (A, B, C, $first, $second) {
                never_called()
            }
        }
    )*};
}

ends! {
    [T] T, Value<T> => Q, Q;
    [T: ?Sized] &'a T, Shared<T> => Q, Q;
    [T: ?Sized] &'a mut T, Mutable<T> => Q, Q;
    [T] T, Shared<T> => T, Q;
    [T: 'a] T, Mutable<T> => T, &'a T;
    [T] [T], Shared<[T]> => Q, Q;
    [T: 'a] [T], Mutable<[T]> => Q, &'a [T];
}

/// No type has it. It only words the error for a way that has no end.
#[diagnostic::on_unimplemented(
    message = "kernels cannot reach a method through a `Deref` of yours",
    label = "Rust finds it only on the target",
    note = "call it on the field that the `Deref` leads to"
)]
pub trait OwnMethod {}

pub trait ThroughDeref {
    fn passed(&self) {}
}

impl<T: OwnMethod> ThroughDeref for T {}

/// What the name of a function without `#[device]` resolves to.
pub struct Unmarked;

/// What the name of a function resolves to after its `#[device]` has reported an error.
pub struct Refused;

#[diagnostic::on_unimplemented(
    message = "a kernel can call this function only if it is marked `#[device]`",
    label = "not marked `#[device]`",
    note = "put `#[device]` on its definition; the host can still call it"
)]
pub trait Marked {}

impl DeviceFn for Unmarked {}

type UnmarkedCall<Output> = Slot<Call<Unmarked, Unmarked, fn(&()) -> Output>>;

macro_rules! stand_ins {
    ($($name:ident($($argument:ident)*))*) => {
        #[allow(clippy::too_many_arguments)]
        impl Unmarked {
            pub const KERNELS_CANNOT_RECURSE_USE_A_LOOP: () = ();
            $(pub fn $name<Output, Item, $($argument),*>($(_: $argument,)* _: Item, _: UnmarkedCall<Output>) -> Output
            where
                for<'any> &'any Self: Marked,
            {
                never_called()
            })*
        }

        #[allow(clippy::too_many_arguments)]
        impl Refused {
            pub const KERNELS_CANNOT_RECURSE_USE_A_LOOP: () = ();
            $(pub fn $name<Output, Item, $($argument),*>($(_: $argument,)* _: Item, _: UnmarkedCall<Output>) -> Output {
                never_called()
            })*
        }
    };
}

stand_ins! {
    call_with_0_arguments() call_with_1_arguments(A) call_with_2_arguments(A B) call_with_3_arguments(A B C)
    call_with_4_arguments(A B C D) call_with_5_arguments(A B C D E) call_with_6_arguments(A B C D E F)
    call_with_7_arguments(A B C D E F G) call_with_8_arguments(A B C D E F G H)
    call_with_9_arguments(A B C D E F G H I) call_with_10_arguments(A B C D E F G H I J)
    call_with_11_arguments(A B C D E F G H I J K) call_with_12_arguments(A B C D E F G H I J K L)
}
