//! The methods of `Option` and `Result`.

use zehat_macros::builtins;

use super::hidden::AnyValue as _;
use crate::__private as __z;

#[builtins(AnyOption)]
impl<T> Option<T> {
    fn is_some(&self) -> bool;
    fn unwrap(self) -> T;
    /// It is a `Some`.
    fn __payload(self) -> T;

    fn is_none(&self) -> bool {
        !self.is_some()
    }

    fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = self { test(value) } else { false }
    }

    fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = self { test(value) } else { true }
    }

    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }

    fn map<U, F: FnOnce(T) -> U>(self, map: F) -> Option<U> {
        if let Some(value) = self { Some(map(value)) } else { None }
    }

    fn take(&mut self) -> Option<T> {
        std::mem::replace(self, None)
    }

    fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn iter(&self) -> std::option::Iter<'_, T> {
        self.as_ref().into_iter().__as_type()
    }

    fn iter_mut(&mut self) -> std::option::IterMut<'_, T> {
        self.as_mut().into_iter().__as_type()
    }
}

pub trait Reference {
    type To;
}

impl<T> Reference for &T {
    type To = T;
}

impl<T> Reference for &mut T {
    type To = T;
}

#[builtins(OptionOfReference)]
impl<P: Reference> Option<P> {
    fn copied(self) -> Option<P::To> {
        self.map(|to| *to.__as_type::<&P::To>())
    }
}

#[builtins(AnyResult)]
impl<T, E> Result<T, E> {
    fn is_ok(&self) -> bool;
    fn ok(self) -> Option<T>;
    fn unwrap(self) -> T;

    fn is_err(&self) -> bool {
        !self.is_ok()
    }

    fn unwrap_or(self, default: T) -> T {
        self.ok().unwrap_or(default)
    }
}
