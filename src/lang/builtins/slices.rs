//! The methods of slices and arrays.

use zehat_macros::builtins;

use crate::__private::{self as __z, DeviceType};

#[builtins(AnySlice)]
impl<T: DeviceType> [T] {
    fn len(&self) -> usize;
    fn get(&self, index: usize) -> Option<&T>;
    fn get_mut(&mut self, index: usize) -> Option<&mut T>;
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
impl<T: DeviceType, const N: usize> [T; N] {
    fn as_slice(&self) -> &[T] {
        self
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }
}
