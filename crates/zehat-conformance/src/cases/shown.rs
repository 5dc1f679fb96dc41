//! Digests of whatever the standard library's methods give.

use std::cmp::Ordering;

use zehat::prelude::*;

use super::mix;

#[device]
pub(super) trait Shown {
    fn shown(&self) -> u32;
}

macro_rules! shown {
    ($([$($generics:tt)*] $ty:ty, |$this:ident| $digest:expr;)*) => {$(
        #[device]
        impl<$($generics)*> Shown for $ty {
            fn shown(&$this) -> u32 {
                $digest
            }
        }
    )*};
}

shown! {
    [] (), |self| 3;
    [] u32, |self| *self;
    [] usize, |self| *self as u32;
    [] bool, |self| *self as u32;
    [] Ordering, |self| (*self as i32 + 1) as u32;
    [T: Shown] &T, |self| T::shown(*self);
    [T: Shown] &mut T, |self| T::shown(*self);
    [T: Shown] &[T], |self| self.iter().fold(5, |digest, item| mix(digest, T::shown(item)));
    [T: Shown, const N: usize] [T; N], |self| self.iter().fold(6, |digest, item| mix(digest, T::shown(item)));
    [A: Shown, B: Shown] (A, B), |self| mix(A::shown(&self.0), B::shown(&self.1));
    [T: Shown] Option<T>, |self| if let Some(value) = self { mix(1, T::shown(value)) } else { 0 };
    [T: Shown, E: Shown] Result<T, E>, |self| match self {
        Ok(value) => mix(1, T::shown(value)),
        Err(error) => mix(2, E::shown(error)),
    };
}

#[device]
pub(super) fn show<T: Shown>(value: T) -> u32 {
    T::shown(&value)
}

#[device]
pub(super) fn show_all<I: IntoIterator<Item: Shown>>(items: I) -> u32 {
    items.into_iter().fold(7, |digest, item| mix(digest, show(item)))
}

/// What `change` gives, and what it leaves of the value.
#[device]
pub(super) fn after<T: Shown, R: Shown>(mut value: T, change: impl FnOnce(&mut T) -> R) -> u32 {
    mix(show(change(&mut value)), show(value))
}
