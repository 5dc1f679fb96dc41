//! A mutable borrow of a range of a buffer.

use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;

use super::{AsView, Buffer, Extent, Storable, View, bytes_of};
use crate::Result;
use crate::runtime::compute::{check_running_computes, copy_at_once, require_same_length};
use crate::runtime::memory::STAGING_BYTES;

/// A range of a [`Buffer`], of which a launch takes a `&mut` for a `&mut [T]`. Making one moves no data.
pub struct ViewMut<'a, T>(pub(in crate::runtime) View<'a, T>);

impl<'a, T: Storable> ViewMut<'a, T> {
    /// # Safety
    ///
    /// The range is borrowed mutably for `'a`.
    #[inline]
    pub(super) unsafe fn new(view: View<'a, T>) -> Self {
        Self(view)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All of it, to be read.
    #[inline]
    pub fn as_view(&self) -> View<'_, T> {
        self.0
    }

    /// All of it, borrowed again for a shorter time.
    #[inline]
    pub fn as_view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut(self.0)
    }

    /// A range of its elements.
    ///
    /// # Errors
    ///
    /// If the range does not lie within it.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.0.view(range)
    }

    /// A range of its elements, to be written.
    ///
    /// # Errors
    ///
    /// If the range does not lie within it.
    pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.as_view_mut().into_range(range)
    }

    pub(super) fn into_range(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.0.view(range).map(Self)
    }

    /// The elements before `mid` and the rest, which one launch may take together.
    ///
    /// # Errors
    ///
    /// If `mid` is beyond the end.
    pub fn split_at_mut(self, mid: usize) -> Result<(Self, Self)> {
        let (before, after) = self.0.split_at(mid)?;
        // The halves may go to different threads.
        self.0.extent.storage.mark_contended();
        Ok((Self(before), Self(after)))
    }

    /// See [`View::cast`].
    ///
    /// # Errors
    ///
    /// If the bytes are not a whole number of the new elements, or do not start where one may.
    pub fn cast<U: Storable>(self) -> Result<ViewMut<'a, U>> {
        self.0.cast().map(ViewMut)
    }

    /// See [`View::download`].
    ///
    /// # Errors
    ///
    /// If the range does not lie within it, or as for [`Buffer::read`].
    pub fn download(&self, start: usize, out: &mut [T]) -> Result<()> {
        self.0.download(start, out)
    }

    /// [Downloads](Self::download) all of it.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::read`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.0.to_vec()
    }

    /// Replaces the elements from `start` on with `data`.
    ///
    /// Only those elements move, and no copy of them stays on the host. It returns once `data` is in pinned memory, and
    /// the transfer follows the queued work that uses the buffer while other kernels run.
    ///
    /// # Errors
    ///
    /// If the range does not lie within it, or as for [`Buffer::read`].
    pub fn upload(&mut self, start: usize, data: &[T]) -> Result<()> {
        let Extent { storage, offset, .. } = self.0.run(start, data.len())?.extent;
        // SAFETY: this view is a mutable borrow of the run.
        unsafe { storage.upload(offset, &bytes_of(data)?) }
    }

    /// Replaces its elements with those of `source`, which may belong to another accelerator.
    ///
    /// Within one accelerator it only queues the copy. Between two, the data goes through the host in pieces.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or as for [`Buffer::read`].
    pub fn copy_from(&mut self, source: impl AsView<T>) -> Result<()> {
        let source = source.as_view();
        require_same_length(source.len(), self.len())?;
        check_running_computes()?;
        let (from, to) = (source.extent, self.0.extent);
        if Arc::ptr_eq(from.storage.pool(), to.storage.pool()) {
            // SAFETY: the views are borrows of the two runs, the second one mutable.
            return unsafe { copy_at_once(from, to) };
        }
        let mut staging = vec![0; to.bytes.min(STAGING_BYTES)];
        (0..to.bytes).step_by(STAGING_BYTES).try_for_each(|done| {
            let piece = &mut staging[..STAGING_BYTES.min(to.bytes - done)];
            from.storage.download(from.offset + done, piece)?;
            // SAFETY: this view is a mutable borrow of the run.
            unsafe { to.storage.upload(to.offset + done, piece) }
        })
    }
}

impl<T> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ViewMut").field(&self.0).finish()
    }
}

impl<'a, T: Storable> From<&'a mut Buffer<T>> for ViewMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        buffer.as_view_mut()
    }
}

/// A buffer or a view whose elements can be written. A launch takes a `&mut` to one for a `&mut [T]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a buffer or a mutable view of `{T}`",
    note = "kernels write to a `&mut Buffer<{T}>`, or to a `&mut` of what `view_mut` gives"
)]
pub trait AsViewMut<T: Storable>: AsView<T> {
    /// All of it, as a mutable view.
    fn as_view_mut(&mut self) -> ViewMut<'_, T>;
}

impl<T: Storable> AsView<T> for ViewMut<'_, T> {
    #[inline]
    fn as_view(&self) -> View<'_, T> {
        self.0
    }
}

impl<T: Storable> AsViewMut<T> for ViewMut<'_, T> {
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut(self.0)
    }
}

impl<T: Storable> AsViewMut<T> for Buffer<T> {
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T> {
        Buffer::as_view_mut(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Storable, V: AsViewMut<T> + ?Sized> AsViewMut<T> for &mut V {
    #[inline]
    fn as_view_mut(&mut self) -> ViewMut<'_, T> {
        V::as_view_mut(self)
    }
}
