//! Functions as values.

use std::any::type_name;

use super::{Call, DeviceFn, DeviceType, Evaluated, Fact, Slot, Takes, never_called};

/// Can be called with this tuple of arguments.
pub trait Function<Arguments> {
    type Output;
}

/// Takes the arguments that `fn(&()) -> Arguments` gives.
pub trait Accepts<Given> {}

impl<F: Function<Arguments>, Given: FnOnce(&'static ()) -> Arguments, Arguments> Accepts<Given> for F {}

/// Has the generics of the function `Real`, and tells of it in `Told`.
pub trait TwinOf<Real, Arguments, Told> {}

macro_rules! arities {
    ($(($($argument:ident)*))*) => {$(
        impl<F: FnOnce($($argument),*) -> Output, $($argument,)* Output> Function<($($argument,)*)> for F {
            type Output = Output;
        }

        impl<Twin, Real, $($argument,)* Told, Output> TwinOf<Real, ($($argument,)*), Told> for Twin
        where
            Twin: FnOnce($($argument,)* Slot<Told>) -> Output,
            Real: FnOnce($($argument),*) -> Output,
        {
        }
    )*};
}

arities! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E G) (A B C D E G H) (A B C D E G H I) (A B C D E G H I J)
    (A B C D E G H I J K) (A B C D E G H I J K L) (A B C D E G H I J K L M)
}

/// What stands for the twin of a constant, or of a function that is not marked.
pub struct NoTwin;

impl<Real> TwinOf<Real, NoTwin, NoTwin> for NoTwin {}

pub fn names<Real, Twin: TwinOf<Real, Arguments, Told>, Arguments, Told>(_: Slot<Told>, _: &Real, _: Twin) {}

pub fn made_by<F: Function<Arguments>, Arguments>(_: Slot<F>, _: Slot<F::Output>, _constructor: F) -> F::Output {
    never_called()
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot use `{T}`",
    label = "it is neither built in nor marked for kernels",
    note = "put `#[device]` on a function of yours, and `#[derive(DeviceType)]` on the type of a constant",
    note = "for a function of `std` or of another crate, write its work as a closure"
)]
pub trait Names<T> {
    fn fact(value: &T) -> Fact;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType> Names<T> for NoTwin {
    fn fact(value: &T) -> Fact {
        Evaluated(value).fact()
    }
}

impl<Item, F: DeviceFn, K: Takes, Returns> Names<Item> for Call<F, K, Returns> {
    fn fact(_: &Item) -> Fact {
        Fact::Function(Box::new(callee_of::<F, K, Item>()))
    }
}

pub(super) fn callee_of<F: DeviceFn, K: Takes, Item>() -> Fact {
    if K::belongs_to(type_name::<Item>()) { F::__fact() } else { Fact::Unmarked(type_name::<Item>()) }
}
