//! A shared borrow of a range of a buffer.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::slice;
use std::sync::Arc;

use super::storable::require_valid;
use super::{Buffer, Storable, reserve};
use crate::Result;
use crate::backend::Span;
use crate::runtime::compute::check_running_computes;
use crate::runtime::invalid;
use crate::runtime::memory::{Access, Claim, Storage};

/// A run of bytes within a storage.
#[derive(Clone, Copy)]
pub(in crate::runtime) struct Extent<'a> {
    pub(in crate::runtime) storage: &'a Arc<Storage>,
    pub(in crate::runtime) offset: usize,
    pub(in crate::runtime) bytes: usize,
}

impl<'a> Extent<'a> {
    #[inline]
    pub(in crate::runtime) fn span(&self) -> Span {
        self.storage.span(self.offset, self.bytes)
    }

    /// The claim of work that writes every byte of it.
    pub(in crate::runtime) fn overwrite(&self) -> Claim<'a> {
        let access = if self.bytes == self.storage.bytes() { Access::Overwrite } else { Access::Write };
        Claim { storage: self.storage, access }
    }
}

/// A range of a [`Buffer`], which a launch takes for a `&[T]`. Making one moves no data.
pub struct View<'a, T> {
    pub(in crate::runtime) extent: Extent<'a>,
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<'a, T: Storable> View<'a, T> {
    #[inline]
    pub(super) fn new(extent: Extent<'a>, len: usize) -> Self {
        Self { extent, len, element: PhantomData }
    }

    /// How far it starts into its allocation, which is aligned to 64 bytes.
    pub(crate) fn byte_offset(&self) -> usize {
        self.extent.offset
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A range of its elements.
    ///
    /// # Errors
    ///
    /// If the range does not lie within it.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<View<'a, T>> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        self.between(start, end)
    }

    /// `len` elements from `start` on.
    pub(super) fn run(&self, start: usize, len: usize) -> Result<Self> {
        self.between(start as u128, start as u128 + len as u128)
    }

    fn between(&self, start: u128, end: u128) -> Result<Self> {
        if start > end || end > self.len as u128 {
            let len = self.len;
            return Err(invalid(format!(
                "range {start}..{end} is out of range for {len} elements; keep it within 0..{len}"
            )));
        }
        let (start, len, size) = (start as usize, (end - start) as usize, size_of::<T>());
        Ok(Self::new(Extent { offset: self.extent.offset + start * size, bytes: len * size, ..self.extent }, len))
    }

    /// The elements before `mid`, and the rest.
    ///
    /// # Errors
    ///
    /// If `mid` is beyond the end.
    pub fn split_at(&self, mid: usize) -> Result<(View<'a, T>, View<'a, T>)> {
        Ok((self.view(..mid)?, self.view(mid..)?))
    }

    /// The same bytes as elements of another type. Padding reads as zeros, unless a kernel has written it.
    ///
    /// # Errors
    ///
    /// If they are not a whole number of those, or do not start where one may.
    pub fn cast<U: Storable>(&self) -> Result<View<'a, U>> {
        let (Extent { storage, offset, bytes }, name) = (self.extent, type_name::<U>());
        let (size, align) = (size_of::<U>(), align_of::<U>());
        if bytes.checked_rem(size) != Some(0) {
            return Err(invalid(format!(
                "{bytes} bytes are not a whole number of `{name}`; view a multiple of {size} bytes"
            )));
        }
        if align > storage.align() {
            return Err(invalid(format!(
                "the buffer is not aligned to the {align} bytes of `{name}`; make it of that type"
            )));
        }
        if offset % align != 0 {
            return Err(invalid(format!(
                "a `{name}` cannot start at byte {offset}; start the view at a multiple of {align} bytes"
            )));
        }
        Ok(View::new(self.extent, bytes / size))
    }

    /// Fills `out` with the elements from `start` on, once the work that writes the buffer has run.
    ///
    /// Only those elements move, and no copy of them stays on the host.
    ///
    /// # Errors
    ///
    /// If the range does not lie within it, or as for [`Buffer::read`].
    pub fn download(&self, start: usize, out: &mut [T]) -> Result<()> {
        let run = self.run(start, out.len())?;
        if !T::__is_always_valid() {
            return run.tested_copy(start).map(|copy| out.copy_from_slice(&copy));
        }
        // SAFETY: such a type has no padding, and any bytes are a value of it.
        run.download_bytes(unsafe { slice::from_raw_parts_mut(out.as_mut_ptr().cast(), size_of_val(out)) })
    }

    fn download_bytes(&self, out: &mut [u8]) -> Result<()> {
        check_running_computes()?;
        self.extent.storage.download(self.extent.offset, out)
    }

    /// An error counts the elements from `first`.
    fn tested_copy(&self, first: usize) -> Result<Vec<T>> {
        let (mut copy, len) = (reserve::<T>(self.len)?, self.extent.bytes);
        let room = copy.as_mut_ptr().cast::<u8>();
        // SAFETY: the vector has room for that many bytes.
        let bytes = unsafe {
            room.write_bytes(0, len);
            slice::from_raw_parts_mut(room, len)
        };
        self.download_bytes(bytes)?;
        require_valid::<T>(bytes, self.len, first)?;
        // SAFETY: each element has just been found valid.
        unsafe { copy.set_len(self.len) };
        Ok(copy)
    }

    /// [Downloads](Self::download) all of it.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::read`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.tested_copy(0)
    }
}

impl<T> Copy for View<'_, T> {}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("byte_offset", &self.extent.offset).field("len", &self.len).finish()
    }
}

impl<'a, T: Storable> From<&'a Buffer<T>> for View<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        buffer.as_view()
    }
}

/// A buffer or a view whose elements can be read. A launch takes a reference to one for a `&[T]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a buffer or a view of `{T}`",
    note = "kernels work on buffers: make one with `acc.buffer_from(&data)?`, of the kernel's element type"
)]
pub trait AsView<T: Storable> {
    /// All of it, as a view.
    fn as_view(&self) -> View<'_, T>;
}

impl<T: Storable> AsView<T> for Buffer<T> {
    #[inline]
    fn as_view(&self) -> View<'_, T> {
        Buffer::as_view(self)
    }
}

impl<T: Storable> AsView<T> for View<'_, T> {
    #[inline]
    fn as_view(&self) -> View<'_, T> {
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Storable, V: AsView<T> + ?Sized> AsView<T> for &V {
    #[inline]
    fn as_view(&self) -> View<'_, T> {
        V::as_view(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Storable, V: AsView<T> + ?Sized> AsView<T> for &mut V {
    #[inline]
    fn as_view(&self) -> View<'_, T> {
        V::as_view(self)
    }
}
