//! How values are cloned.

use super::{Describe, Slot};

pub enum Cloning {
    Copy,
    Call(Describe),
    /// One for each field, or for the element. A tag is the first field.
    Parts(Vec<Cloning>),
    /// As the type of each part of the value says, where generic code cannot ask it.
    ByValue,
    /// With a `Clone` that is neither derived nor marked, of the type of this name.
    Refused(&'static str),
}

impl Cloning {
    pub fn of_parts<const N: usize>(parts: [Self; N]) -> Self {
        if parts.iter().all(|part| matches!(part, Self::Copy)) { Self::Copy } else { Self::Parts(parts.into()) }
    }
}

/// Has the standard library's `Clone`, a derived one, or one that is marked `#[device]`.
pub trait Clones {
    fn __cloning() -> Cloning {
        Cloning::Copy
    }
}

pub struct Cloned<T>(pub Slot<T>);

impl<T: Clones> Cloned<T> {
    pub fn how(self) -> Cloning {
        T::__cloning()
    }

    pub fn how_or_by_value(self) -> Cloning {
        T::__cloning()
    }

    pub fn how_or_refused(self) -> Cloning {
        T::__cloning()
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot clone `{Self}`; derive `Clone` beside `DeviceType`, or put `#[device]` on its `impl`"
)]
pub trait Copies {}

#[diagnostic::do_not_recommend]
impl<T: Copy> Copies for T {}

/// The `Clone` of a `Copy` type is bound to be a copy.
pub trait ClonedOtherwise<T>: Sized {
    fn how(self) -> Cloning
    where
        T: Copies,
    {
        Cloning::Copy
    }

    fn how_or_by_value(self) -> Cloning {
        Cloning::ByValue
    }
}

impl<T> ClonedOtherwise<T> for Cloned<T> {}

pub trait CopiedOnly: Sized {
    fn how_or_refused(self) -> Cloning {
        Cloning::Copy
    }
}

impl<T: Copy> CopiedOnly for Cloned<T> {}

pub trait NotCloned<T> {
    fn how_or_refused(&self) -> Cloning {
        Cloning::Refused(std::any::type_name::<T>())
    }
}

impl<T> NotCloned<T> for Cloned<T> {}
