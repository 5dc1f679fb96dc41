//! The methods that compare an iterator's items with another's, or among themselves.

use std::cmp::Ordering;

use zehat_macros::builtins;

use crate::lang::builtins::hidden::{AnyItems as _, AnyValue as _, Present as _};

#[builtins(Comparing)]
impl<I: Iterator> I {
    fn __compare<U: IntoIterator, F>(self, other: U, mut compare: F) -> Option<Ordering>
    where
        F: FnMut(I::Item, U::Item) -> Option<Ordering>,
    {
        let mut others = other.__items();
        for item in self {
            let Some(other) = others.__next() else { return Some(Ordering::Greater) };
            let order = compare(item, other);
            if order != Some(Ordering::Equal) {
                return order;
            }
        }
        Some(if others.__next().is_some() { Ordering::Less } else { Ordering::Equal })
    }

    fn cmp<U: IntoIterator<Item = I::Item>>(self, other: U) -> Ordering
    where
        I::Item: Ord,
    {
        self.__compare(other, |a, b| Some(Ord::cmp(&a, &b))).__payload()
    }

    fn partial_cmp<U: IntoIterator<Item = I::Item>>(self, other: U) -> Option<Ordering>
    where
        I::Item: PartialOrd,
    {
        self.__compare(other, |a, b| PartialOrd::partial_cmp(&a, &b))
    }

    fn eq<U: IntoIterator>(self, other: U) -> bool
    where
        I::Item: PartialEq<U::Item>,
    {
        self.__compare(other, |a, b| if a == b { Some(Ordering::Equal) } else { None }) == Some(Ordering::Equal)
    }

    fn ne<U: IntoIterator>(self, other: U) -> bool
    where
        I::Item: PartialEq<U::Item>,
    {
        !self.eq(other)
    }

    fn lt<U: IntoIterator<Item = I::Item>>(self, other: U) -> bool
    where
        I::Item: PartialOrd,
    {
        self.partial_cmp(other).is_some_and(|order| order.is_lt())
    }

    fn le<U: IntoIterator<Item = I::Item>>(self, other: U) -> bool
    where
        I::Item: PartialOrd,
    {
        self.partial_cmp(other).is_some_and(|order| order.is_le())
    }

    fn gt<U: IntoIterator<Item = I::Item>>(self, other: U) -> bool
    where
        I::Item: PartialOrd,
    {
        self.partial_cmp(other).is_some_and(|order| order.is_gt())
    }

    fn ge<U: IntoIterator<Item = I::Item>>(self, other: U) -> bool
    where
        I::Item: PartialOrd,
    {
        self.partial_cmp(other).is_some_and(|order| order.is_ge())
    }

    fn is_sorted(self) -> bool
    where
        I::Item: PartialOrd,
    {
        self.is_sorted_by(|a, b| *a <= *b)
    }

    fn is_sorted_by_key<F: FnMut(I::Item) -> K, K: PartialOrd>(self, key: F) -> bool {
        self.map(key).is_sorted()
    }

    fn is_sorted_by<F: FnMut(&I::Item, &I::Item) -> bool>(self, mut are_in_order: F) -> bool {
        let mut last = None;
        for item in self {
            if last.as_ref().is_some_and(|last| !are_in_order(last, &item)) {
                return false;
            }
            last = Some(item);
        }
        true
    }
}
