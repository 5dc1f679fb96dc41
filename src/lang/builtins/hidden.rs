//! What only the other builtins call.

use zehat_macros::builtins;

use crate::__private::{self as __z, IntoIterates, Items};

#[builtins(AnyValue)]
impl<V> V {
    /// The same value. Only rustc takes it for another type.
    fn __as_type<T>(self) -> T;
    /// Whether it refers to a number or a `bool`.
    fn __is_number(self) -> bool;

    /// The array of what this function gives for each position. `len` is constant.
    fn __array<Array>(self, len: usize) -> Array;

    #[fact(__z::items::<V>())]
    fn __items(self) -> Items<V::Item>
    where
        V: IntoIterates;

    /// An iterator with this state. `step` hands each item that is left to its last argument, from the back if its
    /// second says so. That call may never return, so the state must be up to date before it.
    fn __generator<I: Iterator, Step: FnMut(&mut V, bool, fn(I::Item))>(self, step: Step) -> I;
}

#[builtins(AnyItems)]
impl<T> Items<T> {
    fn __next(&mut self) -> Option<T>;
    /// What is left, from the back if `from_back`, which is constant.
    fn __toward(&mut self, from_back: bool) -> Items<T>;
    fn __len(&self) -> usize;
    /// That of a generator.
    fn __state<State>(&mut self) -> &mut State;

    /// Whether it knows its length and can give any item. The adaptors that keep it so need that of their operands.
    fn __is_counted(&self) -> bool;
    /// Whether it is counted, and nothing shows if an item is never made.
    fn __can_be_skipped(&self) -> bool;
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

    /// Makes items at one end and drops them.
    fn __discard(&mut self, from_back: bool, count: usize) {
        let mut left = count;
        if left > 0 {
            for _ in self.__toward(from_back) {
                left -= 1;
                if left == 0 {
                    break;
                }
            }
        }
    }
}
