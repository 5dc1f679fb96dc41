//! The iterators that cut a slice where a closure says, and what those of slices tell of the rest.

use std::slice::*;

use zehat_macros::builtins;

use crate::__private::{self as __z, Items};
use crate::lang::builtins::hidden::{AnyItems as _, AnyValue as _, Unchecked as _};

#[builtins(Splitting)]
impl<T> [T] {
    /// The pieces between the cuts, each of which takes `gap` elements away. `is_cut` is asked of each position
    /// that leaves `margin` elements before it and at least one from it on. The last piece that `limit` allows is the
    /// whole rest.
    fn __pieces<F: FnMut(usize) -> bool>(&self, gap: usize, margin: usize, limit: usize, is_cut: F) -> Items<&[T]> {
        (0, self.len(), limit, is_cut).__generator(move |(start, end, left, is_cut), back, give| {
            while *left > 0 {
                let mut positions = (*start + margin..*end).__items();
                let cut = if *left > 1 { positions.__toward(back).find(|at| is_cut(*at)) } else { None };
                let (mut from, mut to) = (*start, *end);
                *left = if cut.is_some() { *left - 1 } else { 0 };
                if let Some(cut) = cut {
                    if back { (from, *end) = (cut + gap, cut) } else { (to, *start) = (cut, cut + gap) }
                }
                give(self.__run(from, to - from));
            }
        })
    }

    fn __joined<F: FnMut(usize) -> bool>(&self, is_cut: F) -> Items<&[T]> {
        self.__pieces(0, 1, if self.is_empty() { 0 } else { usize::MAX }, is_cut)
    }

    fn splitn<P: FnMut(&T) -> bool>(&self, limit: usize, mut test: P) -> SplitN<'_, T, P> {
        self.__pieces(1, 0, limit, move |at| test(self.__at(at))).__as_type()
    }

    fn splitn_mut<P: FnMut(&T) -> bool>(&mut self, limit: usize, test: P) -> SplitNMut<'_, T, P> {
        self.splitn(limit, test).__as_type()
    }

    fn rsplitn<P: FnMut(&T) -> bool>(&self, limit: usize, test: P) -> RSplitN<'_, T, P> {
        self.splitn(limit, test).__items().rev().__as_type()
    }

    fn rsplitn_mut<P: FnMut(&T) -> bool>(&mut self, limit: usize, test: P) -> RSplitNMut<'_, T, P> {
        self.rsplitn(limit, test).__as_type()
    }

    fn split<P: FnMut(&T) -> bool>(&self, test: P) -> Split<'_, T, P> {
        self.splitn(usize::MAX, test).__as_type()
    }

    fn split_mut<P: FnMut(&T) -> bool>(&mut self, test: P) -> SplitMut<'_, T, P> {
        self.split(test).__as_type()
    }

    fn rsplit<P: FnMut(&T) -> bool>(&self, test: P) -> RSplit<'_, T, P> {
        self.rsplitn(usize::MAX, test).__as_type()
    }

    fn rsplit_mut<P: FnMut(&T) -> bool>(&mut self, test: P) -> RSplitMut<'_, T, P> {
        self.rsplit(test).__as_type()
    }

    fn split_inclusive<P: FnMut(&T) -> bool>(&self, mut test: P) -> SplitInclusive<'_, T, P> {
        self.__joined(move |at| test(self.__at(at - 1))).__as_type()
    }

    fn split_inclusive_mut<P: FnMut(&T) -> bool>(&mut self, test: P) -> SplitInclusiveMut<'_, T, P> {
        self.split_inclusive(test).__as_type()
    }

    fn chunk_by<P: FnMut(&T, &T) -> bool>(&self, mut test: P) -> ChunkBy<'_, T, P> {
        self.__joined(move |at| !test(self.__at(at - 1), self.__at(at))).__as_type()
    }

    fn chunk_by_mut<P: FnMut(&T, &T) -> bool>(&mut self, test: P) -> ChunkByMut<'_, T, P> {
        self.chunk_by(test).__as_type()
    }
}

#[builtins(RestOfIter)]
impl<'a, T> Iter<'a, T> {
    fn as_slice(&self) -> &'a [T];
}

#[builtins(RestOfIterMut)]
impl<'a, T> IterMut<'a, T> {
    fn as_slice(&self) -> &[T];
    fn into_slice(self) -> &'a mut [T];
}

#[builtins(RestOfArray)]
impl<T, const N: usize> std::array::IntoIter<T, N> {
    fn as_slice(&self) -> &[T];
}

#[builtins(RestOfChunks)]
impl<'a, T> ChunksExact<'a, T> {
    fn remainder(&self) -> &'a [T];
}

#[builtins(RestOfChunksMut)]
impl<'a, T> ChunksExactMut<'a, T> {
    fn into_remainder(self) -> &'a mut [T];
}

#[builtins(RestOfRChunks)]
impl<'a, T> RChunksExact<'a, T> {
    fn remainder(&self) -> &'a [T];
}

#[builtins(RestOfRChunksMut)]
impl<'a, T> RChunksExactMut<'a, T> {
    fn into_remainder(self) -> &'a mut [T];
}
