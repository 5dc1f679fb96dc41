//! The host's borrows of a buffer's contents. They hold no lock, so forgetting one blocks nobody.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::slice;

use super::storable::{require_valid, write_all};
use super::{Buffer, Storable, reserve};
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

impl<'a, T: Storable> ReadGuard<'a, T> {
    pub(super) fn new(buffer: &'a Buffer<T>) -> Result<Self> {
        check_running_computes()?;
        Self::at(buffer, buffer.storage.guard_for_reading()?)
    }

    fn at(buffer: &'a Buffer<T>, address: NonNull<u8>) -> Result<Self> {
        // It is made first, so that an error releases it.
        let guard =
            Self { storage: &buffer.storage, elements: NonNull::slice_from_raw_parts(address.cast(), buffer.len) };
        // SAFETY: the storage keeps its bytes there, and the device off them.
        require_valid::<T>(unsafe { slice::from_raw_parts(address.as_ptr(), buffer.storage.bytes()) }, buffer.len, 0)?;
        Ok(guard)
    }
}

impl<T> Deref for ReadGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the storage keeps that many aligned and valid elements there, and the device off them, until the release.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> Drop for ReadGuard<'_, T> {
    fn drop(&mut self) {
        self.storage.release_guard();
    }
}

/// The contents of a buffer as a mutable slice, from [`Buffer::write`].
pub struct WriteGuard<'a, T> {
    contents: ReadGuard<'a, T>,
    draft: Option<Draft<T>>,
    borrow: PhantomData<&'a mut [T]>,
}

/// An assignment may leave padding uninitialised, and a guard may be forgotten. So such elements are changed in a copy.
struct Draft<T> {
    elements: Box<[T]>,
    write: fn(&[T], &mut [u8]),
}

impl<'a, T: Storable> WriteGuard<'a, T> {
    pub(super) fn new(buffer: &'a mut Buffer<T>) -> Result<Self> {
        check_running_computes()?;
        // SAFETY: the result holds the mutable borrow.
        let address = unsafe { buffer.storage.guard_for_writing() }?;
        let (contents, mut draft) = (ReadGuard::at(buffer, address)?, None);
        if T::__MAY_HAVE_PADDING {
            let mut elements = reserve(contents.len())?;
            elements.extend_from_slice(&contents);
            draft = Some(Draft { elements: elements.into(), write: write_all::<T> });
        }
        Ok(Self { contents, draft, borrow: PhantomData })
    }
}

impl<T> Drop for WriteGuard<'_, T> {
    fn drop(&mut self) {
        if let Some(Draft { elements, write }) = &self.draft {
            let ReadGuard { storage, elements: place } = self.contents;
            // SAFETY: the storage keeps its bytes there, and this is the buffer's only guard.
            write(elements, unsafe { slice::from_raw_parts_mut(place.as_ptr().cast(), storage.bytes()) });
        }
    }
}

impl<T> Deref for WriteGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.draft.as_ref().map_or(&self.contents, |draft| &draft.elements)
    }
}

impl<T> DerefMut for WriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.draft {
            Some(draft) => &mut draft.elements,
            // SAFETY: as for reading, and this is the buffer's only guard.
            None => unsafe { self.contents.elements.as_mut() },
        }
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
