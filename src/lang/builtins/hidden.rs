//! What only the other builtins call.

use zehat_macros::builtins;

use crate::__private::{self as __z, IntoIterates, Items};

/// What `size_hint` gives.
pub type Hint = (usize, Option<usize>);

#[builtins(AnyValue)]
impl<V> V {
    /// The same value. Only rustc takes it for another type.
    fn __as_type<T>(self) -> T;
    /// Whether it refers to a number or a `bool`.
    fn __is_number(self) -> bool;

    /// A reference to the array whose one element this refers to.
    fn __alone<Array>(self) -> Array;
    /// The `Some` or the `Ok` of it.
    #[fact(__z::Fact::Constructor(__z::Type::of::<R>(&[]), R::VARIANT))]
    fn __succeeded<R: __z::Tried + __z::Shape>(self) -> R;

    /// The array of what this function gives for each position. `len` is constant.
    fn __array<Array>(self, len: usize) -> Array;

    #[fact(__z::items::<V>())]
    fn __items(self) -> Items<V::Item>
    where
        V: IntoIterates;

    /// An iterator with this state. `step` hands each item that is left to its last argument, from the back if its
    /// second says so. That call may never return, so the state must be up to date before it.
    fn __generator<I: Iterator, Step: FnMut(&mut V, bool, fn(I::Item))>(self, step: Step) -> I;
    /// A generator that has a size hint. `hint` passes its second argument on to `__hint`.
    fn __hinted<I: Iterator, Step, H>(self, step: Step, hint: H) -> I
    where
        Step: FnMut(&mut V, bool, fn(I::Item)),
        H: Fn(&V, bool) -> Hint;
}

/// The caller sees to it that it is a `Some`.
#[builtins(Present)]
impl<T> Option<T> {
    fn __payload(self) -> T;
}

/// The caller sees to it that each position exists, and that it changes only what it has borrowed mutably.
#[builtins(Unchecked)]
impl<T> [T] {
    fn __at(&self, at: usize) -> &mut T;
    fn __run(&self, start: usize, len: usize) -> &mut [T];
    /// As a slice of arrays of this constant size.
    fn __grouped(&self, size: usize) -> &[T];
    /// The start and the length of a range, which is checked.
    fn __span<R>(&self, range: R) -> (usize, usize);

    fn __halves(&self, middle: usize) -> (&[T], &[T]) {
        (self.__run(0, middle), self.__run(middle, self.len() - middle))
    }

    fn __reverse(&self, start: usize, end: usize) {
        for turn in 0..(end - start) / 2 {
            std::mem::swap(self.__at(start + turn), self.__at(end - 1 - turn));
        }
    }

    /// Brings `middle` to `start`.
    fn __rotate(&self, start: usize, middle: usize, end: usize) {
        self.__reverse(start, middle);
        self.__reverse(middle, end);
        self.__reverse(start, end);
    }
}

#[builtins(AnyHint)]
impl Hint {
    fn __each<F: Fn(usize) -> usize>(self, map: F) -> Hint {
        (map(self.0), self.1.map(map))
    }

    fn __least(self, other: Hint) -> Hint {
        (Ord::min(self.0, other.0), self.1.zip(other.1).map(|(a, b)| Ord::min(a, b)).or(self.1).or(other.1))
    }

    fn __plus(self, other: Hint) -> Hint {
        (self.0.saturating_add(other.0), self.1.zip(other.1).and_then(|(a, b)| a.checked_add(b)))
    }

    fn __unless(self, has_ended: bool) -> Hint {
        if has_ended { (0, Some(0)) } else { self }
    }
}

#[builtins(AnyItems)]
impl<T> Items<T> {
    fn __next(&mut self) -> Option<T>;
    /// What is left, from the back if `from_back`, which is constant.
    fn __toward(&mut self, from_back: bool) -> Items<T>;
    /// If it is to be `exact`, which is constant, the user's `len` is asked before the user's `size_hint`.
    fn __hint(&self, exact: bool) -> Hint;
    /// Drops up to so many items at once, of one that can jump.
    fn __jump(&mut self, count: usize);
    /// That of a generator.
    fn __state<State>(&mut self) -> &mut State;

    /// Whether it knows its length and can give any item. The adaptors that keep it so need that of their operands.
    fn __is_counted(&self) -> bool;
    /// Whether it is counted, and nothing shows if an item is never made.
    fn __can_be_skipped(&self) -> bool;
    /// Whether it, or what it refers to, can be skipped.
    fn __can_jump(&self) -> bool;
    /// Whether it is counted, and something shows of the items that it cuts off at its back.
    fn __has_a_tail(&self) -> bool;
    fn __counted_rev<I>(self) -> I;
    fn __counted_enumerate<I>(self) -> I;
    fn __counted_map<F, I>(self, map: F) -> I;
    fn __counted_step_by<I>(self, step: usize) -> I;
    fn __counted_skip<I>(self, count: usize) -> I;
    fn __counted_take<I>(self, count: usize) -> I;
    fn __counted_zip<U, I>(self, other: Items<U>) -> I;

    fn __next_from(&mut self, back: bool) -> Option<T> {
        self.__toward(back).__next()
    }

    fn __len(&self) -> usize {
        self.__hint(true).0
    }

    /// Makes items at one end and drops them. Tells whether there were so many.
    fn __discard(&mut self, from_back: bool, count: usize) -> bool {
        if self.__can_jump() {
            let has_enough = count <= self.__len();
            if count > 0 {
                self.__toward(from_back).__jump(count);
            }
            return has_enough;
        }
        let mut left = count;
        if left > 0 {
            for _ in self.__toward(from_back) {
                left -= 1;
                if left == 0 {
                    break;
                }
            }
        }
        left == 0
    }
}
