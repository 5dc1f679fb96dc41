//! Memory that the work-items of a group share.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// An array that a group shares, from [`KernelContext::local`](crate::KernelContext::local). It starts zeroed.
///
/// Put a [barrier](crate::KernelContext::barrier) between one work-item's write and another's read.
#[derive(Debug)]
pub struct Local<T, const N: usize>(Infallible, PhantomData<T>);

impl<T, const N: usize> Deref for Local<T, N> {
    type Target = [T; N];

    fn deref(&self) -> &[T; N] {
        match self.0 {}
    }
}

impl<T, const N: usize> DerefMut for Local<T, N> {
    fn deref_mut(&mut self) -> &mut [T; N] {
        match self.0 {}
    }
}

/// Like [`Local`], but sized at launch: a kernel takes it as a parameter, and the launch gives its length.
#[derive(Debug)]
pub struct LocalSlice<T>(Infallible, PhantomData<T>);

impl<T> Deref for LocalSlice<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self.0 {}
    }
}

impl<T> DerefMut for LocalSlice<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self.0 {}
    }
}
