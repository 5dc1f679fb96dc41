//! Keeps a witness quiet once rustc has reported an error in its function.
//!
//! rustc reports nothing about a value whose type an earlier error has left unknown, nor about what is made from it. So
//! a witness passes its values through a [`Gate`], and gets that in ways that leave its type unknown after an error.

use super::{DeviceType, Shape, Slot, never_called};

#[derive(Clone, Copy)]
pub struct Gate;

impl Gate {
    /// rustc must know the gate's type to find this. If it does not, and has seen an error, it says no more.
    pub fn open(self) -> Self {
        self
    }

    pub fn pass<T>(self, value: T) -> T {
        value
    }

    /// As [`is`](super::is).
    pub fn is<T>(self, _: Slot<T>, value: T) -> T {
        value
    }

    /// As [`at`](super::at).
    pub fn at<'any, T: ?Sized>(self, _: Slot<T>, _place: &T) -> &'any mut T {
        never_called()
    }
}

/// Gives a gate only for a type that kernels know.
pub struct Entering<T>(pub Slot<T>);

impl<T: DeviceType> Entering<T> {
    pub fn parameter(self) -> Gate {
        Gate
    }

    pub fn buffer(self) -> Gate {
        Gate
    }
}

impl<T: Shape> Entering<T> {
    pub fn made(self) -> Gate {
        Gate
    }
}

pub trait Unwelcome<T>: Sized {
    /// The check of its element has given the error.
    fn buffer<Unknown>(self) -> Unknown {
        never_called()
    }

    fn parameter<Unknown>(self) -> Unknown
    where
        T: DeviceType,
    {
        never_called()
    }

    fn made<Unknown>(self) -> Unknown
    where
        T: Shape,
    {
        never_called()
    }
}

impl<T> Unwelcome<T> for Entering<T> {}

/// The `impl Sized` that a copy of the untouched function returns. It hides an [`Unsent`], unless that copy has an
/// error. Then rustc takes it to have any auto trait.
pub struct Untouched<Hidden>(pub Hidden);

pub struct Unsent(pub *const ());

pub const UNSENT: Unsent = Unsent(std::ptr::null());

impl<Hidden: Send> Untouched<Hidden> {
    pub fn gate<Unknown>(self) -> Unknown {
        never_called()
    }
}

pub trait Faultless: Sized {
    fn gate(self) -> Gate {
        Gate
    }
}

impl<Hidden> Faultless for Untouched<Hidden> {}
