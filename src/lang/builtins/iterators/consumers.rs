//! The methods that take items from an iterator.

use std::cmp::Ordering;
use std::iter::{Product, Sum};

use zehat_macros::builtins;

use crate::__private::{Items, Shape, Tried, op};
use crate::lang::builtins::hidden::{AnyItems as _, AnyValue as _, Present as _};

#[builtins(Consumers)]
impl<I: Iterator> I {
    fn next(&mut self) -> Option<I::Item> {
        self.__items().__next()
    }

    fn nth(&mut self, position: usize) -> Option<I::Item> {
        if self.__items().__can_jump() {
            self.__items().__jump(position);
            return self.next();
        }
        let mut left = position;
        self.find(|_| std::mem::replace(&mut left, left - 1) == 0)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.__as_type::<&mut I>().__items().__hint(false)
    }

    fn try_fold<B, F: FnMut(B, I::Item) -> R, R: Tried<Output = B> + Shape>(&mut self, first: B, mut join: F) -> R {
        let mut total = first;
        for item in self {
            let outcome = join(total, item).__as_type::<Option<B>>();
            if outcome.is_none() {
                return outcome.__as_type();
            }
            total = outcome.__payload();
        }
        total.__succeeded()
    }

    fn try_for_each<F: FnMut(I::Item) -> R, R: Tried<Output = ()> + Shape>(&mut self, mut action: F) -> R {
        self.try_fold((), |(), item| action(item))
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(self, first: B, mut join: F) -> B {
        let mut total = first;
        for item in self {
            total = join(total, item);
        }
        total
    }

    fn reduce<F: FnMut(I::Item, I::Item) -> I::Item>(mut self, join: F) -> Option<I::Item> {
        if !self.__as_type::<Items<I::Item>>().__is_counted() {
            let mut join = join;
            return self.fold(None, |total, item| Some(if let Some(total) = total { join(total, item) } else { item }));
        }
        let first = self.next()?;
        Some(self.fold(first, join))
    }

    fn for_each<F: FnMut(I::Item)>(self, mut action: F) {
        for item in self {
            action(item);
        }
    }

    fn count(self) -> usize {
        let items = self.__items();
        if items.__can_be_skipped() { items.__len() } else { items.fold(0, |count, _| count + 1) }
    }

    fn last(self) -> Option<I::Item> {
        let items = self.__items();
        if items.__can_be_skipped() {
            items.__counted_rev::<Items<I::Item>>().next()
        } else {
            items.fold(None, |_, item| Some(item))
        }
    }

    fn sum<S: Sum<I::Item>>(self) -> S {
        S::__sum_of(self.__items())
    }

    fn product<P: Product<I::Item>>(self) -> P {
        P::__product_of(self.__items())
    }

    fn all<F: FnMut(I::Item) -> bool>(&mut self, mut test: F) -> bool {
        for item in self {
            if !test(item) {
                return false;
            }
        }
        true
    }

    fn any<F: FnMut(I::Item) -> bool>(&mut self, mut test: F) -> bool {
        !self.all(|item| !test(item))
    }

    fn find_map<B, F: FnMut(I::Item) -> Option<B>>(&mut self, mut map: F) -> Option<B> {
        for item in self {
            if let Some(found) = map(item) {
                return Some(found);
            }
        }
        None
    }

    fn find<P: FnMut(&I::Item) -> bool>(&mut self, mut test: P) -> Option<I::Item> {
        for item in self {
            if test(&item) {
                return Some(item);
            }
        }
        None
    }

    fn position<P: FnMut(I::Item) -> bool>(&mut self, mut test: P) -> Option<usize> {
        let mut position = 0;
        for item in self {
            if test(item) {
                return Some(position);
            }
            position += 1;
        }
        None
    }

    fn rposition<P: FnMut(I::Item) -> bool>(&mut self, test: P) -> Option<usize>
    where
        I: ExactSizeIterator + DoubleEndedIterator,
    {
        let len = self.__items().__len();
        Some(len - 1 - self.__items().__toward(true).position(test)?)
    }

    fn min_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(self, mut compare: F) -> Option<I::Item> {
        self.reduce(|least, item| if compare(&least, &item) == Ordering::Greater { item } else { least })
    }

    fn max_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(self, mut compare: F) -> Option<I::Item> {
        self.reduce(|greatest, item| if compare(&greatest, &item) == Ordering::Greater { greatest } else { item })
    }

    fn min_by_key<B: Ord, F: FnMut(&I::Item) -> B>(self, mut key: F) -> Option<I::Item> {
        Some(self.map(|item| (key(&item), item)).min_by(|a, b| Ord::cmp(&a.0, &b.0))?.1)
    }

    fn max_by_key<B: Ord, F: FnMut(&I::Item) -> B>(self, mut key: F) -> Option<I::Item> {
        Some(self.map(|item| (key(&item), item)).max_by(|a, b| Ord::cmp(&a.0, &b.0))?.1)
    }

    fn min(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        self.reduce(|a, b| {
            if (&a).__is_number() {
                bool::__min(a, b)
            } else if Ord::cmp(&a, &b) == Ordering::Greater {
                b
            } else {
                a
            }
        })
    }

    fn max(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        self.reduce(|a, b| {
            if (&a).__is_number() {
                bool::__max(a, b)
            } else if Ord::cmp(&a, &b) == Ordering::Greater {
                a
            } else {
                b
            }
        })
    }
}

#[builtins(Summing)]
impl<S> S {
    #[fact(<S as __z::Operator<op::Sum, T>>::__fact())]
    fn __sum_of<T>(items: Items<T>) -> S
    where
        S: Sum<T>;

    #[fact(<S as __z::Operator<op::Product, T>>::__fact())]
    fn __product_of<T>(items: Items<T>) -> S
    where
        S: Product<T>;
}

#[builtins(OfTwoEnds)]
impl<I: DoubleEndedIterator> I {
    fn next_back(&mut self) -> Option<I::Item> {
        self.__items().__next_from(true)
    }

    fn nth_back(&mut self, position: usize) -> Option<I::Item> {
        self.__items().__toward(true).nth(position)
    }

    fn rfind<P: FnMut(&I::Item) -> bool>(&mut self, test: P) -> Option<I::Item> {
        self.__items().__toward(true).find(test)
    }

    fn try_rfold<B, F: FnMut(B, I::Item) -> R, R: Tried<Output = B> + Shape>(&mut self, first: B, join: F) -> R {
        self.__items().__toward(true).try_fold(first, join)
    }

    fn rfold<B, F: FnMut(B, I::Item) -> B>(self, first: B, join: F) -> B {
        self.rev().fold(first, join)
    }
}

#[builtins(OfExactSize)]
impl<I: ExactSizeIterator> I {
    fn len(&self) -> usize {
        self.__as_type::<&mut I>().__items().__len()
    }
}
