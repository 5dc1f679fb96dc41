//! Comparisons as methods, `Ordering` and `Reverse`.
//!
//! Rust prefers a type's inherent method to these, so each first asks whether there is one. In generic code there is
//! none, and a bound leads to twins that do not ask.

use std::cmp::{Ordering, Reverse};

use zehat_macros::builtins;

use crate::__private::{self as __z, Compares, op};

#[builtins(AnyPartialEq)]
impl<T: PartialEq + ?Sized> T {
    #[fact(__z::unless_hidden::<op::Eq, T>("eq", "a == b"))]
    fn __eq_is_standard(&self);
    #[fact(__z::unless_hidden::<op::Eq, T>("ne", "a != b"))]
    fn __ne_is_standard(&self);

    fn eq<U: ?Sized>(&self, other: &U) -> bool
    where
        T: PartialEq<U>,
    {
        T::__eq_is_standard(self);
        *self == *other
    }

    fn ne<U: ?Sized>(&self, other: &U) -> bool
    where
        T: PartialEq<U>,
    {
        T::__ne_is_standard(self);
        *self != *other
    }
}

#[builtins(AnyPartialOrd)]
impl<T: PartialOrd + ?Sized> T {
    #[fact(__z::Fact::Comparison(<T as Compares<op::Order, T>>::__comparison()))]
    fn __partial_cmp(&self, other: &T) -> Option<Ordering>;
    #[fact(__z::unless_hidden::<op::Order, T>("partial_cmp", "PartialOrd::partial_cmp(&a, &b)"))]
    fn __partial_cmp_is_standard(&self);
    #[fact(__z::unless_hidden::<op::Order, T>("lt", "a < b"))]
    fn __lt_is_standard(&self);
    #[fact(__z::unless_hidden::<op::Order, T>("le", "a <= b"))]
    fn __le_is_standard(&self);
    #[fact(__z::unless_hidden::<op::Order, T>("gt", "a > b"))]
    fn __gt_is_standard(&self);
    #[fact(__z::unless_hidden::<op::Order, T>("ge", "a >= b"))]
    fn __ge_is_standard(&self);

    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        T::__partial_cmp_is_standard(self);
        T::__partial_cmp(self, other)
    }

    fn lt(&self, other: &T) -> bool {
        T::__lt_is_standard(self);
        *self < *other
    }

    fn le(&self, other: &T) -> bool {
        T::__le_is_standard(self);
        *self <= *other
    }

    fn gt(&self, other: &T) -> bool {
        T::__gt_is_standard(self);
        *self > *other
    }

    fn ge(&self, other: &T) -> bool {
        T::__ge_is_standard(self);
        *self >= *other
    }
}

#[builtins(AnyOrd)]
impl<T: Ord + ?Sized> T {
    #[fact(__z::Fact::Comparison(<T as Compares<op::Cmp, T>>::__comparison()))]
    fn __cmp(&self, other: &T) -> Option<Ordering>;
    #[fact(__z::unless_hidden::<op::Cmp, T>("cmp", "Ord::cmp(&a, &b)"))]
    fn __cmp_is_standard(&self);

    fn cmp(&self, other: &T) -> Ordering {
        T::__cmp_is_standard(self);
        Ord::cmp(self, other)
    }
}

#[builtins(OtherOrdered)]
impl<T: __z::NoNumber + Ord> T {
    #[fact(__z::unless_hidden::<op::Cmp, T>("min", "Ord::min(a, b)"))]
    fn __min_is_standard(&self);
    #[fact(__z::unless_hidden::<op::Cmp, T>("max", "Ord::max(a, b)"))]
    fn __max_is_standard(&self);
    #[fact(__z::unless_hidden::<op::Cmp, T>("clamp", "Ord::clamp(a, min, max)"))]
    fn __clamp_is_standard(&self);

    fn min(self, other: T) -> T {
        T::__min_is_standard(&self);
        Ord::min(self, other)
    }

    fn max(self, other: T) -> T {
        T::__max_is_standard(&self);
        Ord::max(self, other)
    }

    fn clamp(self, min: T, max: T) -> T {
        T::__clamp_is_standard(&self);
        Ord::clamp(self, min, max)
    }
}

/// No witness imports these twins, so they are found only through a bound.
pub mod bounds {
    use super::{Ordering, builtins};

    /// What a witness adds to a `PartialOrd` bound.
    pub trait GenericPartialOrd: OfPartialOrdBound<Self> {}
    /// What a witness adds to an `Ord` bound.
    pub trait GenericOrd: GenericPartialOrd + OfOrdBound<Self> {}

    impl<T: PartialOrd + ?Sized> GenericPartialOrd for T {}
    impl<T: Ord + ?Sized> GenericOrd for T {}

    #[builtins(OfPartialOrdBound)]
    impl<T: PartialOrd + ?Sized> T {
        fn partial_cmp(&self, other: &T) -> Option<Ordering> {
            PartialOrd::partial_cmp(self, other)
        }
    }

    #[builtins(OfOrdBound)]
    impl<T: Ord + ?Sized> T {
        fn cmp(&self, other: &T) -> Ordering {
            Ord::cmp(self, other)
        }

        fn min(self, other: T) -> T
        where
            T: Sized,
        {
            Ord::min(self, other)
        }

        fn max(self, other: T) -> T
        where
            T: Sized,
        {
            Ord::max(self, other)
        }

        fn clamp(self, min: T, max: T) -> T
        where
            T: Sized,
        {
            Ord::clamp(self, min, max)
        }
    }
}

#[builtins(AnyOrdering)]
impl Ordering {
    fn is_eq(self) -> bool {
        (self as i32) == 0
    }

    fn is_ne(self) -> bool {
        (self as i32) != 0
    }

    fn is_lt(self) -> bool {
        (self as i32) < 0
    }

    fn is_le(self) -> bool {
        (self as i32) <= 0
    }

    fn is_gt(self) -> bool {
        (self as i32) > 0
    }

    fn is_ge(self) -> bool {
        (self as i32) >= 0
    }

    fn reverse(self) -> Ordering {
        Ord::cmp(&0, &(self as i32))
    }

    fn then(self, next: Ordering) -> Ordering {
        if self.is_eq() { next } else { self }
    }

    fn then_with<F: FnOnce() -> Ordering>(self, next: F) -> Ordering {
        if self.is_eq() { next() } else { self }
    }
}

#[builtins]
impl<T: PartialEq> PartialEq for Reverse<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

#[builtins]
impl<T: PartialOrd> PartialOrd for Reverse<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        PartialOrd::partial_cmp(&other.0, &self.0)
    }
}

#[builtins]
impl<T: Ord> Ord for Reverse<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        Ord::cmp(&other.0, &self.0)
    }
}
