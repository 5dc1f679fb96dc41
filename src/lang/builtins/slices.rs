//! The methods of slices and arrays.

use std::ops::RangeBounds;
use std::slice::*;

use zehat_macros::builtins;

use super::hidden::{AnyValue as _, Unchecked as _};
use crate::__private as __z;

#[builtins(AnySlice)]
impl<T> [T] {
    fn len(&self) -> usize;
    fn iter(&self) -> Iter<'_, T>;
    fn iter_mut(&mut self) -> IterMut<'_, T>;
    fn windows(&self, size: usize) -> Windows<'_, T>;
    fn chunks(&self, size: usize) -> Chunks<'_, T>;
    fn chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T>;
    fn chunks_exact(&self, size: usize) -> ChunksExact<'_, T>;
    fn chunks_exact_mut(&mut self, size: usize) -> ChunksExactMut<'_, T>;
    fn rchunks(&self, size: usize) -> RChunks<'_, T>;
    fn rchunks_mut(&mut self, size: usize) -> RChunksMut<'_, T>;
    fn rchunks_exact(&self, size: usize) -> RChunksExact<'_, T>;
    fn rchunks_exact_mut(&mut self, size: usize) -> RChunksExactMut<'_, T>;
    fn get<I: SliceIndex<[T]>>(&self, index: I) -> Option<&I::Output>;
    fn get_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> Option<&mut I::Output>;
    fn get_unchecked(&self, index: usize) -> &T;
    fn get_unchecked_mut(&mut self, index: usize) -> &mut T;
    fn last(&self) -> Option<&T>;
    fn last_mut(&mut self) -> Option<&mut T>;
    fn split_at(&self, middle: usize) -> (&[T], &[T]);
    fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]);
    fn copy_from_slice(&mut self, source: &[T]);
    fn fill(&mut self, value: T)
    where
        T: __z::Copies;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn first(&self) -> Option<&T> {
        self.get(0)
    }

    fn first_mut(&mut self) -> Option<&mut T> {
        self.get_mut(0)
    }

    fn swap(&mut self, a: usize, b: usize) {
        std::mem::swap(&mut self[a], &mut self[b])
    }

    fn reverse(&mut self) {
        self.__reverse(0, self.len())
    }

    fn rotate_left(&mut self, middle: usize) {
        assert!(middle <= self.len(), "assertion failed: mid <= self.len()");
        self.__rotate(0, middle, self.len())
    }

    fn rotate_right(&mut self, count: usize) {
        assert!(count <= self.len(), "assertion failed: k <= self.len()");
        self.__rotate(0, self.len() - count, self.len())
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut make: F) {
        for item in self {
            *item = make();
        }
    }

    fn clone_from_slice(&mut self, source: &[T])
    where
        T: __z::Copies,
    {
        assert!(self.len() == source.len(), "destination and source slices have different lengths");
        self.copy_from_slice(source)
    }

    fn swap_with_slice(&mut self, other: &mut [T]) {
        assert!(self.len() == other.len(), "destination and source slices have different lengths");
        for at in 0..self.len() {
            std::mem::swap(self.__at(at), other.__at(at));
        }
    }

    fn copy_within<R: RangeBounds<usize>>(&mut self, source: R, to: usize) {
        let (from, count) = self.__span(source);
        assert!(to <= self.len() - count, "dest is out of bounds");
        for turn in 0..count {
            let at = if to <= from { turn } else { count - 1 - turn };
            *self.__at(to + at) = *self.__at(from + at);
        }
    }

    fn split_at_checked(&self, middle: usize) -> Option<(&[T], &[T])> {
        if middle <= self.len() { Some(self.__halves(middle)) } else { None }
    }

    fn split_at_mut_checked(&mut self, middle: usize) -> Option<(&mut [T], &mut [T])> {
        self.split_at_checked(middle).__as_type()
    }

    fn split_at_unchecked(&self, middle: usize) -> (&[T], &[T]) {
        self.split_at(middle)
    }

    fn split_at_mut_unchecked(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        self.split_at_mut(middle)
    }

    fn split_first(&self) -> Option<(&T, &[T])> {
        Some((self.first()?, self.__run(1, self.len() - 1)))
    }

    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        self.split_first().__as_type()
    }

    fn split_last(&self) -> Option<(&T, &[T])> {
        Some((self.last()?, self.__run(0, self.len() - 1)))
    }

    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        self.split_last().__as_type()
    }

    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        if N <= self.len() { Some(self.__run(0, N).__as_type()) } else { None }
    }

    fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        self.first_chunk::<N>().__as_type()
    }

    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        if N <= self.len() { Some(self.__run(self.len() - N, N).__as_type()) } else { None }
    }

    fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        self.last_chunk::<N>().__as_type()
    }

    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        self.split_at_checked(N).__as_type()
    }

    fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> {
        self.split_at_checked(N).__as_type()
    }

    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        let last = self.last_chunk::<N>()?;
        Some((self.__run(0, self.len() - N), last))
    }

    fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> {
        self.split_last_chunk::<N>().__as_type()
    }

    fn as_array<const N: usize>(&self) -> Option<&[T; N]> {
        if self.len() == N { self.first_chunk() } else { None }
    }

    fn as_mut_array<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        self.as_array::<N>().__as_type()
    }

    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        assert!(N != 0, "chunk size must be non-zero");
        let (whole, rest) = self.__halves(self.len() / N * N);
        (whole.__grouped(N).__as_type(), rest)
    }

    fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
        self.as_chunks::<N>().__as_type()
    }

    fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
        assert!(N != 0, "chunk size must be non-zero");
        let (rest, whole) = self.__halves(self.len() % N);
        (rest, whole.__grouped(N).__as_type())
    }

    fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) {
        self.as_rchunks::<N>().__as_type()
    }

    /// Kernels cannot look into the error, so none is kept.
    fn get_disjoint_mut<const N: usize>(&mut self, all: [usize; N]) -> Result<[&mut T; N], GetDisjointMutError> {
        let mut are_apart = true;
        #[unroll]
        for at in 0..N {
            are_apart &= all[at] < self.len();
            #[unroll]
            for earlier in 0..at {
                are_apart &= all[earlier] != all[at];
            }
        }
        if are_apart { Ok(all.map(|at| self.__at(at))) } else { Err(().__as_type()) }
    }
}

#[builtins(SharedSlice)]
impl<'a, T> &'a [T] {
    fn split_off_first(&mut self) -> Option<&'a T> {
        let (first, rest) = self.split_first()?;
        *self = rest;
        Some(first)
    }

    fn split_off_last(&mut self) -> Option<&'a T> {
        let (last, rest) = self.split_last()?;
        *self = rest;
        Some(last)
    }
}

#[builtins(MutableSlice)]
impl<'a, T> &'a mut [T] {
    fn split_off_first_mut(&mut self) -> Option<&'a mut T> {
        self.__as_type::<&mut &[T]>().split_off_first().__as_type()
    }

    fn split_off_last_mut(&mut self) -> Option<&'a mut T> {
        self.__as_type::<&mut &[T]>().split_off_last().__as_type()
    }
}

#[builtins(OfArrays)]
impl<T, const N: usize> [[T; N]] {
    fn as_flattened(&self) -> &[T];
    fn as_flattened_mut(&mut self) -> &mut [T];
}

#[builtins(AnyArray)]
impl<T, const N: usize> [T; N] {
    fn as_slice(&self) -> &[T] {
        self
    }

    fn map<F: FnMut(T) -> U, U>(self, mut map: F) -> [U; N] {
        std::array::from_fn(|position| map(self[position]))
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }

    fn each_ref(&self) -> [&T; N] {
        std::array::from_fn(|at| &self[at])
    }

    fn each_mut(&mut self) -> [&mut T; N] {
        std::array::from_fn(|at| &mut self[at])
    }
}
