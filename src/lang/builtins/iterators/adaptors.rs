//! The methods that make one iterator of another.

use std::iter::*;

use zehat_macros::builtins;

use crate::__private::Items;
use crate::lang::builtins::hidden::{AnyHint as _, AnyItems as _, AnyValue as _, Present as _};

#[builtins(AnyIntoIterator)]
impl<U: IntoIterator> U {
    #[fact(<U as __z::IntoIterates>::__conversion())]
    fn into_iter(self) -> U::IntoIter;
}

#[builtins]
impl<T> IntoIterator for Option<T> {
    fn into_iter(self) -> std::option::IntoIter<T> {
        self.__hinted(
            |left, _, give| {
                if let Some(item) = left.take() {
                    give(item);
                }
            },
            |left, _| (left.is_some() as usize, Some(left.is_some() as usize)),
        )
    }
}

#[builtins]
impl<'a, T> IntoIterator for &'a Option<T> {
    fn into_iter(self) -> std::option::Iter<'a, T> {
        self.iter()
    }
}

#[builtins]
impl<'a, T> IntoIterator for &'a mut Option<T> {
    fn into_iter(self) -> std::option::IterMut<'a, T> {
        self.iter_mut()
    }
}

#[builtins]
impl<T, E> IntoIterator for Result<T, E> {
    fn into_iter(self) -> std::result::IntoIter<T> {
        self.ok().into_iter().__as_type()
    }
}

#[builtins]
impl<'a, T, E> IntoIterator for &'a Result<T, E> {
    fn into_iter(self) -> std::result::Iter<'a, T> {
        self.iter()
    }
}

#[builtins]
impl<'a, T, E> IntoIterator for &'a mut Result<T, E> {
    fn into_iter(self) -> std::result::IterMut<'a, T> {
        self.iter_mut()
    }
}

#[builtins(Adaptors)]
impl<I: Iterator> I {
    fn by_ref(&mut self) -> &mut I {
        self
    }

    fn map<B, F: FnMut(I::Item) -> B>(self, map: F) -> Map<I, F> {
        let items = self.__items();
        if items.__is_counted() {
            return items.__counted_map(map);
        }
        (items, map).__hinted(
            |(items, map), back, give| {
                for item in items.__toward(back) {
                    give(map(item));
                }
            },
            |(items, _), exact| items.__hint(exact),
        )
    }

    fn copied<'a, T: Copy + 'a>(self) -> Copied<I>
    where
        I: Iterator<Item = &'a T>,
    {
        self.map(|item| *item).__as_type()
    }

    fn cloned<'a, T: Clone + 'a>(self) -> Cloned<I>
    where
        I: Iterator<Item = &'a T>,
    {
        self.map(|item| item.clone()).__as_type()
    }

    fn inspect<F: FnMut(&I::Item)>(self, look: F) -> Inspect<I, F> {
        (self.__items(), look).__hinted(
            |(items, look), back, give| {
                for item in items.__toward(back) {
                    look(&item);
                    give(item);
                }
            },
            |(items, _), exact| items.__hint(exact),
        )
    }

    fn filter<P: FnMut(&I::Item) -> bool>(self, test: P) -> Filter<I, P> {
        (self.__items(), test).__hinted(
            |(items, test), back, give| {
                for item in items.__toward(back) {
                    if test(&item) {
                        give(item);
                    }
                }
            },
            |(items, ..), exact| (0, items.__hint(exact).1),
        )
    }

    fn filter_map<B, F: FnMut(I::Item) -> Option<B>>(self, map: F) -> FilterMap<I, F> {
        (self.__items(), map).__hinted(
            |(items, map), back, give| {
                for item in items.__toward(back) {
                    if let Some(mapped) = map(item) {
                        give(mapped);
                    }
                }
            },
            |(items, ..), exact| (0, items.__hint(exact).1),
        )
    }

    fn rev(self) -> Rev<I>
    where
        I: DoubleEndedIterator,
    {
        let items = self.__items();
        if items.__is_counted() && !items.__has_a_tail() {
            return items.__counted_rev();
        }
        items.__hinted(
            |items, back, give| {
                for item in items.__toward(!back) {
                    give(item);
                }
            },
            |items, exact| items.__hint(exact),
        )
    }

    fn enumerate(self) -> Enumerate<I> {
        let items = self.__items();
        if items.__is_counted() {
            return items.__counted_enumerate();
        }
        (items, 0usize).__hinted(
            |(items, count), back, give| {
                for item in items.__toward(back) {
                    let position = if back { *count + items.__len() } else { std::mem::replace(count, *count + 1) };
                    give((position, item));
                }
            },
            |(items, _), exact| items.__hint(exact),
        )
    }

    fn take(self, count: usize) -> Take<I> {
        let items = self.__items();
        if items.__is_counted() {
            return items.__counted_take(count);
        }
        (items, count).__hinted(
            |(items, left), back, give| {
                if *left == 0 {
                    return;
                }
                if back {
                    items.__discard(true, items.__len().saturating_sub(*left));
                }
                for item in items.__toward(back) {
                    *left -= 1;
                    give(item);
                    if *left == 0 {
                        return;
                    }
                }
                *left -= 1;
            },
            |(items, left), exact| items.__hint(exact).__least((*left, Some(*left))),
        )
    }

    fn skip(self, count: usize) -> Skip<I> {
        let items = self.__items();
        if items.__can_be_skipped() {
            return items.__counted_skip(count);
        }
        (items, count).__hinted(
            |(items, left), back, give| {
                if back {
                    while items.__len() > *left {
                        give(items.__next_from(true).__payload());
                    }
                    return;
                }
                if items.__discard(false, std::mem::replace(left, 0)) {
                    for item in items {
                        give(item);
                    }
                }
            },
            |(items, left), exact| items.__hint(exact).__each(|len| len.saturating_sub(*left)),
        )
    }

    fn step_by(self, step: usize) -> StepBy<I> {
        assert!(step != 0, "assertion failed: step != 0");
        let items = self.__items();
        if items.__can_be_skipped() {
            return items.__counted_step_by(step);
        }
        (items, step, 0usize).__hinted(
            |(items, step, gap), back, give| {
                if back {
                    loop {
                        let (len, rest) = (items.__len(), items.__len() % *step);
                        let between = if *gap > 0 {
                            rest
                        } else if rest > 0 {
                            rest - 1
                        } else {
                            *step - 1
                        };
                        let Some(item) = items.nth_back(Ord::min(between, len)) else { return };
                        give(item);
                    }
                }
                for item in items {
                    if *gap > 0 {
                        *gap -= 1;
                    } else {
                        *gap = *step - 1;
                        give(item);
                    }
                }
                *gap = *step - 1;
            },
            |(items, step, gap), exact| items.__hint(exact).__each(|len| len.saturating_sub(*gap).div_ceil(*step)),
        )
    }

    fn zip<U: IntoIterator>(self, other: U) -> Zip<I, U::IntoIter> {
        let (left, right) = (self.__items(), other.__items());
        if left.__is_counted() && right.__is_counted() {
            return left.__counted_zip(right);
        }
        (left, right).__hinted(
            |(left, right), back, give| {
                if back {
                    left.__discard(true, left.__len().saturating_sub(right.__len()));
                    right.__discard(true, right.__len().saturating_sub(left.__len()));
                }
                for first in left.__toward(back) {
                    let Some(second) = right.__next_from(back) else { break };
                    give((first, second));
                }
            },
            |(left, right), exact| left.__hint(exact).__least(right.__hint(exact)),
        )
    }

    fn chain<U: IntoIterator<Item = I::Item>>(self, other: U) -> Chain<I, U::IntoIter> {
        ((self.__items(), false), (other.__items(), false)).__hinted(
            |(first, second), back, give| {
                let run = |(items, has_ended): &mut (Items<I::Item>, bool), is_last: bool| {
                    if !*has_ended {
                        for item in items.__toward(back) {
                            give(item);
                        }
                        *has_ended = !is_last;
                    }
                };
                if back {
                    run(second, false);
                    run(first, true);
                } else {
                    run(first, false);
                    run(second, true);
                }
            },
            |(first, second), exact| {
                first.0.__hint(exact).__unless(first.1).__plus(second.0.__hint(exact).__unless(second.1))
            },
        )
    }

    fn fuse(self) -> Fuse<I> {
        let items = self.__items();
        if items.__is_counted() {
            return items.__as_type();
        }
        (items, false).__hinted(
            |(items, has_ended), back, give| {
                if !*has_ended {
                    for item in items.__toward(back) {
                        give(item);
                    }
                    *has_ended = true;
                }
            },
            |(items, has_ended), exact| items.__hint(exact).__unless(*has_ended),
        )
    }

    fn take_while<P: FnMut(&I::Item) -> bool>(self, test: P) -> TakeWhile<I, P> {
        (self.__items(), test, false).__hinted(
            |(items, test, has_ended), _, give| {
                if *has_ended {
                    return;
                }
                for item in items {
                    if !test(&item) {
                        *has_ended = true;
                        break;
                    }
                    give(item);
                }
            },
            |(items, _, has_ended), exact| (0, items.__hint(exact).__unless(*has_ended).1),
        )
    }

    fn skip_while<P: FnMut(&I::Item) -> bool>(self, test: P) -> SkipWhile<I, P> {
        (self.__items(), test, false).__hinted(
            |(items, test, has_begun), _, give| {
                for item in items {
                    if *has_begun || !test(&item) {
                        *has_begun = true;
                        give(item);
                    }
                }
            },
            |(items, ..), exact| (0, items.__hint(exact).1),
        )
    }

    fn map_while<B, P: FnMut(I::Item) -> Option<B>>(self, map: P) -> MapWhile<I, P> {
        (self.__items(), map).__hinted(
            |(items, map), _, give| {
                for item in items {
                    let Some(mapped) = map(item) else { break };
                    give(mapped);
                }
            },
            |(items, ..), exact| (0, items.__hint(exact).1),
        )
    }

    fn scan<State, B, F: FnMut(&mut State, I::Item) -> Option<B>>(self, state: State, step: F) -> Scan<I, State, F> {
        let mut state = state;
        let mut step = step;
        self.map_while(move |item| step(&mut state, item)).__as_type()
    }

    fn flat_map<U: IntoIterator, F: FnMut(I::Item) -> U>(self, map: F) -> FlatMap<I, U, F> {
        self.map(map).flatten().__as_type()
    }

    fn flatten(self) -> Flatten<I>
    where
        I::Item: IntoIterator,
    {
        (self.fuse().__items(), None, None).__generator(|(all, first, last), back, give| {
            let (near, far) = if back { (last, first) } else { (first, last) };
            let finish = |begun: &mut Option<Items<<I::Item as IntoIterator>::Item>>| {
                if let Some(items) = begun {
                    for item in items.__toward(back) {
                        give(item);
                    }
                    *begun = None;
                }
            };
            finish(near);
            for items in all.__toward(back) {
                *near = Some(items.__items());
                for item in near.as_mut().__payload().__toward(back) {
                    give(item);
                }
                *near = None;
            }
            finish(far);
        })
    }

    fn cycle(self) -> Cycle<I>
    where
        I: Clone,
    {
        let items = self.__items();
        (items.clone(), items, false).__generator(|(whole, items, is_new), _, give| {
            loop {
                for item in &mut *items {
                    *is_new = false;
                    give(item);
                }
                if std::mem::replace(is_new, false) {
                    break;
                }
                (*items, *is_new) = (whole.clone(), true);
            }
        })
    }

    fn peekable(self) -> Peekable<I> {
        (self.__items(), None).__hinted(
            |(items, peeked): &mut Peeking<I::Item>, back, give| {
                if !back {
                    match peeked.take() {
                        Some(Some(item)) => give(item),
                        Some(None) => return,
                        None => {}
                    }
                }
                if back && matches!(peeked, Some(None)) {
                    return;
                }
                for item in items.__toward(back) {
                    give(item);
                }
                if back && peeked.is_some() {
                    give(peeked.replace(None).__payload().__payload());
                }
            },
            |(items, peeked), exact| {
                let held = peeked.is_some() as usize;
                items.__hint(exact).__plus((held, Some(held))).__unless(matches!(peeked, Some(None)))
            },
        )
    }
}

/// The state of a `Peekable`.
type Peeking<T> = (Items<T>, Option<Option<T>>);

#[builtins(AnyPeekable)]
impl<I> Peekable<I>
where
    I: Iterator,
{
    fn peek_mut(&mut self) -> Option<&mut I::Item> {
        let (items, peeked) = self.__as_type::<&mut Items<I::Item>>().__state::<Peeking<I::Item>>();
        if peeked.is_none() {
            *peeked = Some(items.__next());
        }
        peeked.as_mut().__payload().as_mut()
    }

    fn peek(&mut self) -> Option<&I::Item> {
        self.peek_mut().__as_type()
    }

    fn next_if(&mut self, test: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        if self.peek().is_some_and(test) { self.next() } else { None }
    }

    fn next_if_eq<T: ?Sized>(&mut self, wanted: &T) -> Option<I::Item>
    where
        I::Item: PartialEq<T>,
    {
        self.next_if(|item| *item == *wanted)
    }
}
