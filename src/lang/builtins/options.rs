//! The methods of `Option` and `Result`.

use std::ops::{Deref, DerefMut};

use zehat_macros::builtins;

use super::hidden::{AnyValue as _, Present as _};
use crate::__private as __z;

#[builtins(AnyOption)]
impl<T> Option<T> {
    fn is_some(&self) -> bool;
    fn unwrap(self) -> T;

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

    fn as_slice(&self) -> &[T] {
        if let Some(value) = self { std::slice::from_ref(value) } else { &[] }
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        self.as_slice().__as_type()
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, make: F) -> T {
        if let Some(value) = self { value } else { make() }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.unwrap_or(T::default())
    }

    fn unwrap_unchecked(self) -> T {
        self.unwrap()
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, map: F) -> U {
        if let Some(value) = self { map(value) } else { default }
    }

    fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, make: D, map: F) -> U {
        if let Some(value) = self { map(value) } else { make() }
    }

    fn inspect<F: FnOnce(&T)>(self, look: F) -> Option<T> {
        if let Some(value) = &self {
            look(value);
        }
        self
    }

    fn ok_or<E>(self, error: E) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error) }
    }

    fn ok_or_else<E, F: FnOnce() -> E>(self, make: F) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(make()) }
    }

    fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, then: F) -> Option<U> {
        if let Some(value) = self { then(value) } else { None }
    }

    fn filter<P: FnOnce(&T) -> bool>(self, test: P) -> Option<T> {
        if self.as_ref().is_some_and(test) { self } else { None }
    }

    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }

    fn or_else<F: FnOnce() -> Option<T>>(self, make: F) -> Option<T> {
        if self.is_some() { self } else { make() }
    }

    fn xor(self, other: Option<T>) -> Option<T> {
        if self.is_some() && other.is_some() { None } else { self.or(other) }
    }

    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        if let (Some(left), Some(right)) = (self, other) { Some((left, right)) } else { None }
    }

    fn replace(&mut self, value: T) -> Option<T> {
        std::mem::replace(self, Some(value))
    }

    fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, test: P) -> Option<T> {
        if self.as_mut().is_some_and(test) { self.take() } else { None }
    }

    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().__payload()
    }

    fn get_or_insert_with<F: FnOnce() -> T>(&mut self, make: F) -> &mut T {
        if self.is_none() {
            *self = Some(make());
        }
        self.as_mut().__payload()
    }

    fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }

    fn get_or_insert_default(&mut self) -> &mut T
    where
        T: Default,
    {
        self.get_or_insert(T::default())
    }

    fn as_deref(&self) -> Option<&T::Target>
    where
        T: Deref,
    {
        if let Some(value) = self { Some(&**value) } else { None }
    }

    fn as_deref_mut(&mut self) -> Option<&mut T::Target>
    where
        T: DerefMut,
    {
        if let Some(value) = self { Some(&mut **value) } else { None }
    }
}

#[builtins(OptionOfOption)]
impl<T> Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        if let Some(inner) = self { inner } else { None }
    }
}

#[builtins(OptionOfPair)]
impl<T, U> Option<(T, U)> {
    fn unzip(self) -> (Option<T>, Option<U>) {
        (self.map(|pair| pair.0), self.map(|pair| pair.1))
    }
}

#[builtins(OptionOfResult)]
impl<T, E> Option<Result<T, E>> {
    fn transpose(self) -> Result<Option<T>, E> {
        if let Some(inner) = self { inner.map(|value| Some(value)) } else { Ok(None) }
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

    fn cloned(self) -> Option<P::To>
    where
        P::To: Clone,
    {
        self.map(|to| to.__as_type::<&P::To>().clone())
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

    fn err(self) -> Option<E> {
        if let Err(error) = self { Some(error) } else { None }
    }

    fn is_ok_and(self, test: impl FnOnce(T) -> bool) -> bool {
        self.ok().is_some_and(test)
    }

    fn is_err_and(self, test: impl FnOnce(E) -> bool) -> bool {
        self.err().is_some_and(test)
    }

    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        self.as_ref().__as_type()
    }

    fn as_deref(&self) -> Result<&T::Target, &E>
    where
        T: Deref,
    {
        self.as_ref().map(|value| &**value)
    }

    fn as_deref_mut(&mut self) -> Result<&mut T::Target, &mut E>
    where
        T: DerefMut,
    {
        self.as_mut().map(|value| &mut **value)
    }

    fn iter(&self) -> std::result::Iter<'_, T> {
        self.as_ref().ok().into_iter().__as_type()
    }

    fn iter_mut(&mut self) -> std::result::IterMut<'_, T> {
        self.iter().__as_type()
    }

    fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, mend: D, map: F) -> U {
        match self {
            Ok(value) => map(value),
            Err(error) => mend(error),
        }
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, map: F) -> U {
        self.ok().map_or(default, map)
    }

    fn map<U, F: FnOnce(T) -> U>(self, map: F) -> Result<U, E> {
        self.and_then(|value| Ok(map(value)))
    }

    fn map_err<F, O: FnOnce(E) -> F>(self, map: O) -> Result<T, F> {
        self.or_else(|error| Err(map(error)))
    }

    fn inspect<F: FnOnce(&T)>(self, look: F) -> Result<T, E> {
        self.ok().inspect(look);
        self
    }

    fn inspect_err<F: FnOnce(&E)>(self, look: F) -> Result<T, E> {
        self.err().inspect(look);
        self
    }

    fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        self.and_then(|_| other)
    }

    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, then: F) -> Result<U, E> {
        match self {
            Ok(value) => then(value),
            Err(error) => Err(error),
        }
    }

    fn or<F>(self, other: Result<T, F>) -> Result<T, F> {
        self.or_else(|_| other)
    }

    fn or_else<F, O: FnOnce(E) -> Result<T, F>>(self, mend: O) -> Result<T, F> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => mend(error),
        }
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, mend: F) -> T {
        match self {
            Ok(value) => value,
            Err(error) => mend(error),
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.ok().unwrap_or_default()
    }

    fn unwrap_err(self) -> E {
        assert!(self.is_err(), "called `Result::unwrap_err()` on an `Ok` value");
        self.err().__payload()
    }

    fn unwrap_unchecked(self) -> T {
        self.unwrap()
    }

    fn unwrap_err_unchecked(self) -> E {
        self.unwrap_err()
    }
}

#[builtins(ResultOfReference)]
impl<P: Reference, E> Result<P, E> {
    fn copied(self) -> Result<P::To, E> {
        self.map(|to| *to.__as_type::<&P::To>())
    }

    fn cloned(self) -> Result<P::To, E>
    where
        P::To: Clone,
    {
        self.map(|to| to.__as_type::<&P::To>().clone())
    }
}

#[builtins(ResultOfOption)]
impl<T, E> Result<Option<T>, E> {
    fn transpose(self) -> Option<Result<T, E>> {
        match self {
            Ok(value) => value.map(|value| Ok(value)),
            Err(error) => Some(Err(error)),
        }
    }
}

#[builtins(ResultOfResult)]
impl<T, E> Result<Result<T, E>, E> {
    fn flatten(self) -> Result<T, E> {
        self.and_then(|inner| inner)
    }
}
