//! `Sum` and `Product` of numbers, and of references to them. `half` works both out in `f32`.

use zehat_macros::builtins;

use crate::Scalar;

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
