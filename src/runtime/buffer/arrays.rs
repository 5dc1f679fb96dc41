//! Buffers to and from the arrays of `ndarray`.

use std::borrow::Cow;

use ndarray::{Array, ArrayView, ArrayViewMut, AsArray, Dimension, ShapeBuilder};

use super::{Buffer, Storable, View, ViewMut, reserve};
use crate::Result;
use crate::runtime::{Accelerator, invalid};

/// The elements with the last index running fastest.
fn row_by_row<'a, T: Storable, D: Dimension>(array: ArrayView<'a, T, D>) -> Result<Cow<'a, [T]>> {
    if let Some(elements) = array.to_slice() {
        return Ok(Cow::Borrowed(elements));
    }
    let mut elements = reserve(array.len())?;
    array.iter().for_each(|element| elements.push(*element));
    Ok(Cow::Owned(elements))
}

fn require_size(shape: &impl Dimension, len: usize) -> Result<()> {
    if shape.size_checked() == Some(len) {
        return Ok(());
    }
    let shape = shape.slice();
    Err(invalid(format!("the shape {shape:?} does not hold {len} elements; give another, or take a view that fits it")))
}

impl Accelerator {
    /// A buffer with the elements of an array of any layout, row by row. It needs the feature `ndarray`.
    ///
    /// # Errors
    ///
    /// As for [`Self::buffer_from`].
    pub fn buffer_from_array<'a, T: Storable, D: Dimension>(&self, array: impl AsArray<'a, T, D>) -> Result<Buffer<T>> {
        self.buffer_from(&row_by_row(array.into())?)
    }
}

impl<T: Storable> Buffer<T> {
    /// See [`View::to_array`].
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements, or as for [`Self::read`].
    pub fn to_array<S: ShapeBuilder>(&self, shape: S) -> Result<Array<T, S::Dim>> {
        self.as_view().to_array(shape)
    }
}

impl<T: Storable> View<'_, T> {
    /// A copy of the elements, row by row, or column by column for a shape such as `(2, 3).f()`. It needs the feature
    /// `ndarray`.
    ///
    /// # Errors
    ///
    /// If the shape holds another number of elements, or as for [`Buffer::read`].
    pub fn to_array<S: ShapeBuilder>(&self, shape: S) -> Result<Array<T, S::Dim>> {
        let shape = shape.into_shape_with_order();
        require_size(shape.raw_dim(), self.len())?;
        Array::from_shape_vec(shape, self.to_vec()?)
            .map_err(|why| invalid(format!("no array has that shape ({why}); make its sides smaller")))
    }

    /// Fills an array of any layout, row by row. It needs the feature `ndarray`.
    ///
    /// # Errors
    ///
    /// If the array has another number of elements, or as for [`Buffer::read`].
    pub fn download_array<'b, D: Dimension>(&self, out: impl Into<ArrayViewMut<'b, T, D>>) -> Result<()> {
        let mut out = out.into();
        require_size(&out.raw_dim(), self.len())?;
        match out.as_slice_mut() {
            Some(elements) => self.download(0, elements),
            None => self.to_vec().map(|elements| out.iter_mut().zip(elements).for_each(|(to, from)| *to = from)),
        }
    }
}

impl<T: Storable> ViewMut<'_, T> {
    /// Replaces its elements with those of an array of any layout, row by row. It needs the feature `ndarray`.
    ///
    /// # Errors
    ///
    /// If the array has another number of elements, or as for [`Self::upload`].
    pub fn upload_array<'b, D: Dimension>(&mut self, array: impl AsArray<'b, T, D>) -> Result<()> {
        let array = array.into();
        require_size(&array.raw_dim(), self.len())?;
        self.upload(0, &row_by_row(array)?)
    }
}
