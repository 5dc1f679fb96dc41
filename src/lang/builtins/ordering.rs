//! Comparisons as methods.

use std::cmp::Ordering;

use zehat_macros::builtins;

use crate::__private::{Compares, op};

#[builtins(AnyPartialOrd)]
impl<T: PartialOrd + ?Sized> T {
    #[fact(__z::Fact::Comparison(<T as Compares<op::Order, T>>::comparison()))]
    fn partial_cmp(&self, other: &T) -> Option<Ordering>;
}

#[builtins(AnyOrd)]
impl<T: Ord + ?Sized> T {
    #[fact(__z::Fact::Comparison(<T as Compares<op::Cmp, T>>::comparison()))]
    fn __cmp(&self, other: &T) -> Option<Ordering>;

    fn cmp(&self, other: &T) -> Ordering {
        T::__cmp(self, other).__payload()
    }
}

/// Has `Ord`, and is neither a number nor a type of the user's, which might have a `min` of its own.
pub trait Ordered: Ord {}

impl Ordered for bool {}
impl<T: Ord + ?Sized> Ordered for &T {}

#[builtins(OtherOrdered)]
impl<T: Ordered + Ord> T {
    fn min(self, other: T) -> T {
        std::cmp::min(self, other)
    }

    fn max(self, other: T) -> T {
        std::cmp::max(self, other)
    }

    fn clamp(self, min: T, max: T) -> T {
        Ord::clamp(self, min, max)
    }
}
