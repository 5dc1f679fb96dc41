//! Typed memory, and the borrows that keep the host and the device apart.

#[cfg(feature = "ndarray")]
mod arrays;
mod grid;
mod guard;
mod storable;
mod view;
mod view_mut;

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

pub use grid::{GridView, GridViewMut};
pub use guard::{ReadGuard, WriteGuard};
pub use storable::Storable;
pub(super) use storable::{bytes_of, require_valid_zeros};
pub(super) use view::Extent;
pub use view::{AsView, View};
pub use view_mut::{AsViewMut, ViewMut};

use super::Device;
use super::memory::{Initially, Pool, Storage};
use crate::backend::MemoryKind;
use crate::{Error, ErrorKind, Result};

/// The kind of memory that a buffer lives in. It changes speed, never results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// [`Self::Shared`] where the device's memory is the host's, and [`Self::Device`] elsewhere.
    #[default]
    Automatic,
    /// At one address for the host and the device, with no copies. A discrete GPU's driver moves it whole.
    Shared,
    /// On the device. The host works on a copy, which moves only when one side has changed it and the other needs it.
    Device,
    /// In pinned host memory, which kernels reach over the bus. It suits data that they touch once.
    Host,
}

impl Placement {
    pub(super) fn memory_on(self, device: &Device) -> Result<MemoryKind> {
        match self {
            Self::Automatic if device.prefers_shared_memory() => Ok(MemoryKind::Shared),
            Self::Automatic | Self::Device => Ok(MemoryKind::Device),
            Self::Shared if device.supports_shared_memory() => Ok(MemoryKind::Shared),
            Self::Host if device.supports_shared_memory() => Ok(MemoryKind::Host),
            Self::Shared | Self::Host => {
                let message = format!("kernels on {device} cannot use {self:?} placement; use Automatic or Device");
                Err(Error::new(ErrorKind::Unsupported, message))
            }
        }
    }
}

/// An array that the host and the kernels of one accelerator share.
///
/// It knows which side has its latest contents and which queued work uses it, so it moves data and waits only when it
/// must. It may be dropped at any time: its memory is reused only after that work.
///
/// Inside a compute, every method that reads it returns that compute's fault, if there has been one.
pub struct Buffer<T> {
    storage: Arc<Storage>,
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T: Storable> Buffer<T> {
    pub(super) fn new(pool: &Arc<Pool>, len: usize, kind: MemoryKind, initially: Initially) -> Result<Self> {
        let size = size_of::<T>();
        let bytes = len.checked_mul(size).ok_or_else(|| pool.too_large(&format!("{len} elements of {size} bytes")))?;
        Ok(Self::from_storage(Storage::new(pool, bytes, align_of::<T>(), kind, initially)?, len))
    }

    pub(super) fn from_slice(pool: &Arc<Pool>, data: &[T], kind: MemoryKind) -> Result<Self> {
        let buffer = Self::new(pool, data.len(), kind, Initially::FromHost)?;
        // SAFETY: nobody else has the buffer yet.
        unsafe { buffer.storage.replace(&bytes_of(data)?) }?;
        Ok(buffer)
    }

    /// The storage must be its alone, and hold `len` aligned elements.
    pub(super) fn from_storage(storage: Arc<Storage>, len: usize) -> Self {
        assert!(len.checked_mul(size_of::<T>()) == Some(storage.bytes()) && align_of::<T>() <= storage.align());
        Self { storage, len, element: PhantomData }
    }

    pub(super) fn storage(&self) -> &Arc<Storage> {
        &self.storage
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Where it lives, which is never [`Placement::Automatic`].
    pub fn placement(&self) -> Placement {
        match self.storage.kind() {
            MemoryKind::Device => Placement::Device,
            MemoryKind::Shared => Placement::Shared,
            MemoryKind::Host => Placement::Host,
        }
    }

    /// The contents as a slice, once the work that writes them has run. Kernels may still read the buffer meanwhile.
    ///
    /// # Errors
    ///
    /// If the device fails, memory for the host's copy runs out, the time limit passes, or an element is no
    /// [valid](Storable) `T`.
    pub fn read(&self) -> Result<ReadGuard<'_, T>> {
        ReadGuard::new(self)
    }

    /// The contents as a mutable slice, once the work that uses them has run. All of them count as changed.
    ///
    /// For a type with padding, the slice is a copy, which goes back when the guard is dropped.
    ///
    /// # Errors
    ///
    /// As for [`Self::read`].
    pub fn write(&mut self) -> Result<WriteGuard<'_, T>> {
        WriteGuard::new(self)
    }

    /// A copy of the contents.
    ///
    /// # Errors
    ///
    /// As for [`Self::read`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut copy = reserve(self.len)?;
        copy.extend_from_slice(&self.read()?);
        Ok(copy)
    }

    /// All of it, as a view.
    #[inline]
    pub fn as_view(&self) -> View<'_, T> {
        View::new(Extent { storage: self.storage(), offset: 0, bytes: self.storage.bytes() }, self.len)
    }

    /// All of it, as a mutable view.
    #[inline]
    pub fn as_view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: the result holds the mutable borrow.
        unsafe { ViewMut::new(Self::as_view(self)) }
    }

    /// A range of its elements.
    ///
    /// # Errors
    ///
    /// If the range does not lie within it.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.as_view().view(range)
    }

    /// A range of its elements, to be written.
    ///
    /// # Errors
    ///
    /// If the range does not lie within it.
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.as_view_mut().into_range(range)
    }

    /// The elements before `mid` and the rest, which one launch may take together.
    ///
    /// # Errors
    ///
    /// If `mid` is beyond the end.
    pub fn split_at_mut(&mut self, mid: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        self.as_view_mut().split_at_mut(mid)
    }

    /// See [`View::download`].
    ///
    /// # Errors
    ///
    /// If the range does not lie within it, or as for [`Self::read`].
    pub fn download(&self, start: usize, out: &mut [T]) -> Result<()> {
        self.as_view().download(start, out)
    }

    /// See [`ViewMut::upload`].
    ///
    /// # Errors
    ///
    /// If the range does not lie within it, or as for [`Self::read`].
    pub fn upload(&mut self, start: usize, data: &[T]) -> Result<()> {
        self.as_view_mut().upload(start, data)
    }

    /// See [`ViewMut::copy_from`].
    ///
    /// # Errors
    ///
    /// If the lengths differ, or as for [`Self::read`].
    pub fn copy_from(&mut self, source: impl AsView<T>) -> Result<()> {
        self.as_view_mut().copy_from(source)
    }
}

impl<T: Storable> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("len", &self.len).field("placement", &self.placement()).finish()
    }
}

fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(len).map_err(|_| {
        let message = format!("the host has no memory for a copy of {len} elements; use `download` on smaller pieces");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    Ok(vector)
}
