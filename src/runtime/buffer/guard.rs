//! The host's borrows of a buffer's contents. They hold no lock, so forgetting one blocks nobody.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Pod;

use super::Buffer;
use crate::Result;
use crate::runtime::compute::check_running_computes;
use crate::runtime::memory::Storage;

/// The contents of a buffer as a slice, from [`Buffer::read`].
pub struct ReadGuard<'a, T> {
    storage: &'a Storage,
    elements: NonNull<[T]>,
}

// SAFETY: it stands for a `&[T]`, and any thread may release a guard.
unsafe impl<T: Sync> Send for ReadGuard<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for ReadGuard<'_, T> {}

impl<'a, T: Pod> ReadGuard<'a, T> {
    pub(super) fn new(buffer: &'a Buffer<T>) -> Result<Self> {
        check_running_computes()?;
        Ok(Self::at(buffer, buffer.storage.guard_for_reading()?))
    }

    fn at(buffer: &'a Buffer<T>, address: NonNull<u8>) -> Self {
        Self { storage: &buffer.storage, elements: NonNull::slice_from_raw_parts(address.cast(), buffer.len) }
    }
}

impl<T> Deref for ReadGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the storage keeps that many aligned elements there, and the device off them, until the release.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> Drop for ReadGuard<'_, T> {
    fn drop(&mut self) {
        self.storage.release_guard();
    }
}

/// The contents of a buffer as a mutable slice, from [`Buffer::write`].
pub struct WriteGuard<'a, T>(ReadGuard<'a, T>, PhantomData<&'a mut [T]>);

impl<'a, T: Pod> WriteGuard<'a, T> {
    pub(super) fn new(buffer: &'a mut Buffer<T>) -> Result<Self> {
        check_running_computes()?;
        // SAFETY: the result holds the mutable borrow.
        let address = unsafe { buffer.storage.guard_for_writing() }?;
        Ok(Self(ReadGuard::at(buffer, address), PhantomData))
    }
}

impl<T> Deref for WriteGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for WriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for reading, and this is the buffer's only guard.
        unsafe { self.0.elements.as_mut() }
    }
}

macro_rules! like_a_slice {
    ($($guard:ident)*) => {$(
        impl<T> AsRef<[T]> for $guard<'_, T> {
            fn as_ref(&self) -> &[T] {
                self
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $guard<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&**self, f)
            }
        }
    )*};
}

like_a_slice!(ReadGuard WriteGuard);
