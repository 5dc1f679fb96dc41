//! `Sum` and `Product` of numbers, `Option`s and `Result`s. `half` works both out in `f32`.

use std::iter::{Product, Sum};

use zehat_macros::builtins;

use crate::__private::Items;
use crate::Scalar;
use crate::lang::builtins::hidden::AnyValue as _;

#[builtins(OfNumbers)]
impl<T: Scalar> T {
    fn __sum<I: Iterator<Item = T>>(items: I) -> T {
        // Only from this zero is the sum of a negative zero negative.
        match T::__IS_HALF {
            true => items.fold(-0.0f32, |sum, item| sum + item.cast::<f32>()).cast(),
            false => items.fold((-0.0f32).cast(), |sum: T, item| sum + item),
        }
    }

    fn __product<I: Iterator<Item = T>>(items: I) -> T {
        match T::__IS_HALF {
            true => items.fold(1.0f32, |product, item| product * item.cast::<f32>()).cast(),
            false => items.fold(T::ONE, |product, item| product * item),
        }
    }
}

#[builtins]
impl<T: Scalar> Sum for T {
    fn sum<I: Iterator<Item = T>>(items: I) -> T {
        T::__sum(items)
    }
}

#[builtins]
impl<T: Scalar> Product for T {
    fn product<I: Iterator<Item = T>>(items: I) -> T {
        T::__product(items)
    }
}

#[builtins]
impl<'a, T: Scalar> Sum<&'a T> for T {
    fn sum<I: Iterator<Item = &'a T>>(items: I) -> T {
        T::__sum(items.copied())
    }
}

#[builtins]
impl<'a, T: Scalar> Product<&'a T> for T {
    fn product<I: Iterator<Item = &'a T>>(items: I) -> T {
        T::__product(items.copied())
    }
}

#[builtins(Fallible)]
impl<T, E> Items<Result<T, E>> {
    /// What `join` makes of the items before the first error, unless there is one.
    fn __until_error<S, F: FnOnce(Items<T>) -> S>(self, join: F) -> Result<S, E> {
        let mut first = None;
        let total = join(self.map_while(|item| item.map_err(|error| first = Some(error)).ok()).__items());
        if let Some(error) = first { Err(error) } else { Ok(total) }
    }
}

#[builtins]
impl<S: Sum<T>, T, E> Sum<Result<T, E>> for Result<S, E> {
    fn sum<I: Iterator<Item = Result<T, E>>>(items: I) -> Result<S, E> {
        items.__items().__until_error(|items| items.sum())
    }
}

#[builtins]
impl<S: Sum<T>, T> Sum<Option<T>> for Option<S> {
    fn sum<I: Iterator<Item = Option<T>>>(items: I) -> Option<S> {
        items.map(|item| item.ok_or(())).__items().__until_error(|items| items.sum()).ok()
    }
}

#[builtins]
impl<S: Product<T>, T, E> Product<Result<T, E>> for Result<S, E> {
    fn product<I: Iterator<Item = Result<T, E>>>(items: I) -> Result<S, E> {
        items.__items().__until_error(|items| items.product())
    }
}

#[builtins]
impl<S: Product<T>, T> Product<Option<T>> for Option<S> {
    fn product<I: Iterator<Item = Option<T>>>(items: I) -> Option<S> {
        items.map(|item| item.ok_or(())).__items().__until_error(|items| items.product()).ok()
    }
}
