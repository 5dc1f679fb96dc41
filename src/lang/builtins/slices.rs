//! The methods of slices and arrays.

use std::slice::{Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, SliceIndex, Windows};

use zehat_macros::builtins;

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
}
