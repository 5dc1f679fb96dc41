//! The builtin methods and functions. Each is a type with the name that the source calls it by.
#![allow(non_camel_case_types)]

/// Declares builtins. In a body, `M` is the mode, `A` the list of arguments and `O` the type of the result.
macro_rules! builtins {
    ($($($name:ident)+ ($cx:pat, $arguments:pat) $body:block)*) => {$($(
        pub struct $name {}

        impl Builtin for $name {
            #[inline(always)]
            unsafe fn call<M: Mode, A: Arguments, O: DeviceType>($cx: Cx<M>, $arguments: &mut A) -> Val<O> $body
        }
    )+)*};
}

mod atomics;
mod context;
mod number_table;
mod numbers;
mod slices;
mod tile;
mod values;

pub use atomics::*;
pub use context::*;
pub use numbers::*;
pub use slices::*;
pub use tile::*;
pub use values::*;

use super::Cx;
use super::call::Arguments;
use super::compare::first_number;
use super::operator::result;
use super::place::{Raw, Val, adjust, reinterpret};
use super::shape::*;
use super::transfer::Mode;
use crate::kernel::DeviceType;

pub trait Builtin {
    /// The receiver, if there is one, is the first argument.
    unsafe fn call<M: Mode, A: Arguments, O: DeviceType>(cx: Cx<M>, arguments: &mut A) -> Val<O>;
}

/// The argument after the first.
#[inline(always)]
unsafe fn second<M: Mode, T: DeviceType>(arguments: &mut impl Arguments) -> T {
    arguments.rest().take::<M, T>().assume_init()
}

#[inline(always)]
unsafe fn third<M: Mode, T: DeviceType>(arguments: &mut impl Arguments) -> T {
    second::<M, T>(arguments.rest())
}

/// An `O` that is `Some` of the `T` at `place`, or of a reference to it, if there is a place.
#[inline(always)]
unsafe fn optional<M: Mode, T: DeviceType + ?Sized, O: DeviceType>(place: Option<Raw>) -> Val<O> {
    reinterpret(match place {
        Some(place) => ShapeOf::<O>::success(adjust::<M, T, _>(place)),
        None => ShapeOf::<O>::failure(Val::uninit()),
    })
}
