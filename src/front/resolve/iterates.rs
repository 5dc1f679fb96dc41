//! The iterators that kernels can run.
//!
//! The value of a standard one knows what it is made of. Only the user's own have to be looked up by type.

use std::marker::PhantomData;

use super::{Describe, Fact, Slot, Type, never_called};

/// The marked methods of an iterator.
#[derive(Clone, Copy, Debug)]
pub struct Own {
    pub(crate) next: Describe,
    pub(crate) next_back: Option<Describe>,
    pub(crate) size_hint: Option<Describe>,
    pub(crate) len: Length,
}

/// How an iterator tells its length.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    /// It has no `ExactSizeIterator` that is marked.
    Unknown,
    Hinted,
    Call(Describe),
}

impl Own {
    pub fn new(next: Describe, next_back: Option<Describe>, size_hint: Option<Describe>, len: Length) -> Option<Self> {
        Some(Self { next, next_back, size_hint, len })
    }
}

impl PartialEq for Own {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.next, other.next)
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot run the iterator `{Self}`",
    label = "it is neither built in nor marked for kernels",
    note = "if it is yours, put `#[device]` on its `impl Iterator`; if not, write its work as a loop"
)]
pub trait Iterates: Iterator {
    fn __own() -> Option<Own>
    where
        Self: Sized,
    {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<I: Iterates> Iterates for &mut I {
    fn __own() -> Option<Own> {
        I::__own()
    }
}

pub trait IteratesBack {
    fn next_back() -> Describe;
}

pub trait HintsItsSize {
    fn size_hint() -> Describe;
}

pub trait IteratesExactly {
    fn length() -> Length {
        Length::Hinted
    }
}

/// Asks an iterator for what it may have beside `next`.
pub struct Optional<I>(pub Slot<I>);

impl<I: HintsItsSize> Optional<I> {
    pub fn hint(self) -> Option<Describe> {
        Some(I::size_hint())
    }
}

impl<I: IteratesExactly> Optional<I> {
    pub fn length(self) -> Length {
        I::length()
    }
}

impl<I: IteratesBack> Optional<I> {
    pub fn next_back(self) -> Option<Describe> {
        Some(I::next_back())
    }
}

pub trait Lacking: Sized {
    fn hint(self) -> Option<Describe> {
        None
    }

    fn length(self) -> Length {
        Length::Unknown
    }

    fn next_back(self) -> Option<Describe> {
        None
    }
}

impl<I> Lacking for Optional<I> {}

#[diagnostic::on_unimplemented(
    message = "kernels cannot loop over `{Self}`",
    label = "it is neither built in nor marked for kernels",
    note = "if it is yours, put `#[device]` on its `impl Iterator` or `impl IntoIterator`"
)]
pub trait IntoIterates: IntoIterator<IntoIter: Iterates> {
    fn __conversion() -> Fact {
        Fact::Primitive(["AnySlice", "into_iter"], Type::Unknown)
    }
}

#[diagnostic::do_not_recommend]
impl<I: Iterates> IntoIterates for I {
    fn __conversion() -> Fact {
        Fact::Identity
    }
}

impl<T, const N: usize> IntoIterates for [T; N] {}
impl<T, const N: usize> IntoIterates for &[T; N] {}
impl<T, const N: usize> IntoIterates for &mut [T; N] {}
impl<T> IntoIterates for &[T] {}
impl<T> IntoIterates for &mut [T] {}

/// The callee that makes [`Items`] of a value.
pub fn items<T: IntoIterates>() -> Fact {
    Fact::Items(Box::new(T::__conversion()), T::IntoIter::__own())
}

/// Any iterator whose value knows what it is made of.
pub struct Items<T>(PhantomData<T>);

/// What a witness takes an `impl Iterator` for, since the function that returns it makes [`Items`] of it.
#[derive(Clone, Copy, Debug)]
pub struct Erased<I>(pub I);

macro_rules! stand_ins {
    ($([$($generics:tt)*] $ty:ty => $item:ty;)*) => {$(
        impl<$($generics)*> Iterator for $ty {
            type Item = $item;

            fn next(&mut self) -> Option<$item> {
                never_called()
            }
        }

        impl<$($generics)*> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<$item> {
                never_called()
            }
        }

        impl<$($generics)*> ExactSizeIterator for $ty {}
        impl<$($generics)*> std::iter::FusedIterator for $ty {}
        impl<$($generics)*> Iterates for $ty {}
    )*};
}

stand_ins! {
    [T] Items<T> => T;
    [I: Iterator] Erased<I> => I::Item;
}

impl<T> Clone for Items<T> {
    fn clone(&self) -> Self {
        never_called()
    }
}
