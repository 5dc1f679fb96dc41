//! `Sum` and `Product` of numbers.

use zehat_macros::builtins;

use crate::Scalar;

#[builtins]
impl<T: Scalar> Sum for T {
    fn sum<I: Iterator<Item = T>>(items: I) -> T {
        // Only from this zero is the sum of a negative zero negative. `half` adds in `f32`.
        if T::__IS_HALF {
            items.fold(-0.0f32, |sum, item| sum + item.cast::<f32>()).cast()
        } else {
            items.fold((-0.0f32).cast(), |sum: T, item| sum + item)
        }
    }
}

#[builtins]
impl<T: Scalar> Product for T {
    fn product<I: Iterator<Item = T>>(items: I) -> T {
        if T::__IS_HALF {
            items.fold(1.0f32, |product, item| product * item.cast::<f32>()).cast()
        } else {
            items.fold(T::ONE, |product, item| product * item)
        }
    }
}

#[builtins]
impl<'a, T: Scalar> Sum<&'a T> for T {
    fn sum<I: Iterator<Item = &'a T>>(items: I) -> T {
        items.copied().sum()
    }
}

#[builtins]
impl<'a, T: Scalar> Product<&'a T> for T {
    fn product<I: Iterator<Item = &'a T>>(items: I) -> T {
        items.copied().product()
    }
}
