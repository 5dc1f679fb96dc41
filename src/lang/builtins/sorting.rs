//! Searching and sorting slices.

use std::cmp::Ordering;

use zehat_macros::builtins;

use super::hidden::Unchecked as _;

/// The longest slice that is sorted by insertion.
const SHORT: usize = 20;

#[builtins(Searching)]
impl<T> [T] {
    fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item| *item == *wanted)
    }

    fn starts_with(&self, start: &[T]) -> bool
    where
        T: PartialEq,
    {
        start.len() <= self.len() && *start == *self.__run(0, start.len())
    }

    fn ends_with(&self, end: &[T]) -> bool
    where
        T: PartialEq,
    {
        end.len() <= self.len() && *end == *self.__run(self.len() - end.len(), end.len())
    }

    fn strip_prefix(&self, start: &[T]) -> Option<&[T]>
    where
        T: PartialEq,
    {
        if self.starts_with(start) { Some(self.__halves(start.len()).1) } else { None }
    }

    fn strip_suffix(&self, end: &[T]) -> Option<&[T]>
    where
        T: PartialEq,
    {
        if self.ends_with(end) { Some(self.__run(0, self.len() - end.len())) } else { None }
    }

    fn is_sorted(&self) -> bool
    where
        T: PartialOrd,
    {
        self.is_sorted_by(|a, b| *a <= *b)
    }

    fn is_sorted_by<'a, F: FnMut(&'a T, &'a T) -> bool>(&'a self, mut are_in_order: F) -> bool
    where
        T: 'a,
    {
        (1..self.len()).all(|at| are_in_order(self.__at(at - 1), self.__at(at)))
    }

    fn is_sorted_by_key<'a, F: FnMut(&'a T) -> K, K: PartialOrd>(&'a self, key: F) -> bool
    where
        T: 'a,
    {
        self.iter().is_sorted_by_key(key)
    }

    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.binary_search_by(|item| Ord::cmp(item, wanted))
    }

    fn binary_search_by_key<'a, K: Ord, F: FnMut(&'a T) -> K>(&'a self, wanted: &K, mut key: F) -> Result<usize, usize>
    where
        T: 'a,
    {
        self.binary_search_by(|item| Ord::cmp(&key(item), wanted))
    }

    fn partition_point<P: FnMut(&T) -> bool>(&self, mut is_before: P) -> usize {
        let (Ok(at) | Err(at)) =
            self.binary_search_by(|item| if is_before(item) { Ordering::Less } else { Ordering::Greater });
        at
    }

    /// Finds the last match. The number of turns depends on the length alone, so work-items stay together.
    fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(&'a self, mut compare: F) -> Result<usize, usize>
    where
        T: 'a,
    {
        if self.is_empty() {
            return Err(0);
        }
        let (mut low, mut candidates) = (0, self.len());
        while candidates > 1 {
            let step = candidates / 2;
            low += if compare(self.__at(low + step)).is_gt() { 0 } else { step };
            candidates -= step;
        }
        let order = compare(self.__at(low));
        if order.is_eq() { Ok(low) } else { Err(low + order.is_lt() as usize) }
    }
}

#[builtins(Sorting)]
impl<T> [T] {
    /// Stable, in place and with no stack, in O(n log² n).
    ///
    /// A block of two sorted runs is merged by one rotation that brings its lesser half to the front. Each half is then
    /// two sorted runs again, and where they meet is found anew rather than kept.
    fn __sort<F: FnMut(&T, &T) -> bool>(&mut self, mut is_less: F) {
        let len = self.len();
        if len <= SHORT {
            for next in 1..len {
                let mut at = next;
                while at > 0 && is_less(self.__at(at), self.__at(at - 1)) {
                    std::mem::swap(self.__at(at), self.__at(at - 1));
                    at -= 1;
                }
            }
            return;
        }
        let (mut sorted, mut half) = (1, 1);
        while sorted < len {
            let mut start = 0;
            while start + half < len {
                let (middle, end) = (start + half, Ord::min(start + 2 * half, len));
                if let Some(second) = (start + 1..end).find(|at| is_less(self.__at(*at), self.__at(*at - 1))) {
                    let mirror = middle + second;
                    let (mut low, mut high) = (Ord::max(start + end, mirror) - end, Ord::min(second, middle));
                    while low < high {
                        let at = (low + high) / 2;
                        if is_less(self.__at(mirror - 1 - at), self.__at(at)) { high = at } else { low = at + 1 }
                    }
                    self.__rotate(low, second, mirror - low);
                }
                start = end;
            }
            (sorted, half) = if half == 1 { (2 * sorted, 2 * sorted) } else { (sorted, half / 2) };
        }
    }

    fn __select<F: FnMut(&T, &T) -> bool>(&mut self, at: usize, is_less: F) -> (&mut [T], &mut T, &mut [T]) {
        let len = self.len();
        assert!(at < len, "partition_at_index index {} greater than length of slice {}", at, len);
        self.__sort(is_less);
        (self.__run(0, at), self.__at(at), self.__run(at + 1, len - at - 1))
    }

    fn sort(&mut self)
    where
        T: Ord,
    {
        self.__sort(|a, b| *a < *b)
    }

    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        self.__sort(|a, b| compare(a, b).is_lt())
    }

    fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        self.__sort(|a, b| key(a) < key(b))
    }

    fn select_nth_unstable(&mut self, at: usize) -> (&mut [T], &mut T, &mut [T])
    where
        T: Ord,
    {
        self.__select(at, |a, b| *a < *b)
    }

    fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        &mut self,
        at: usize,
        mut compare: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        self.__select(at, |a, b| compare(a, b).is_lt())
    }

    fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
        &mut self,
        at: usize,
        mut key: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        self.__select(at, |a, b| key(a) < key(b))
    }

    fn sort_unstable(&mut self)
    where
        T: Ord,
    {
        self.sort()
    }

    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
        self.sort_by(compare)
    }

    fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, key: F) {
        self.sort_by_key(key)
    }
}
