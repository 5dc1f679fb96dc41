//! Slices with several dimensions.

use std::ops::{Index, IndexMut};

use crate::__private as __z;
use crate::{DeviceType, device};

/// The translator knows a layout among the parameters by this field, whose name no type of the user's can have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IsLayout;

// SAFETY: it has no scalars, and gives none.
unsafe impl DeviceType for IsLayout {
    const SCALARS: usize = 0;

    fn describe() -> __z::Type {
        __z::Outline::Struct("is a layout", &[]).filled(0, &[], || __z::Cloning::Copy)
    }

    fn scalars(&self, _: &mut impl FnMut(u64)) {}
}

impl __z::ByValue for IsLayout {}

#[zehat_macros::primitives]
trait Within {
    /// The index, which faults as one into a slice of this length would.
    fn __within(self, len: usize) -> usize;
}

impl Within for usize {
    #[track_caller]
    fn __within(self, len: usize) -> usize {
        assert!(self < len, "index out of bounds: the len is {len} but the index is {self}");
        self
    }
}

/// Where the elements of a grid lie. No two indices have one position.
#[derive(Clone, Copy, Debug, DeviceType)]
pub(crate) struct Layout<const N: usize> {
    pub(crate) shape: [usize; N],
    pub(crate) strides: [usize; N],
    /// The axis whose neighbours are neighbours in memory.
    dense: usize,
    mark: IsLayout,
}

#[device]
impl<const N: usize> Layout<N> {
    /// With the last index moving fastest, unless that has more elements than can be counted.
    pub(crate) fn row_major(shape: [usize; N]) -> Option<(Self, usize)> {
        let (mut strides, mut len) = ([0; N], 1usize);
        #[unroll]
        for axis in (0..N).rev() {
            strides[axis] = len;
            len = len.checked_mul(shape[axis])?;
        }
        Some((Self { shape, strides, dense: N.saturating_sub(1), mark: IsLayout }, len))
    }

    #[track_caller]
    fn filling(shape: [usize; N], len: usize) -> Self {
        let (layout, needed) = Self::row_major(shape).expect("the shape has too many elements");
        assert!(needed == len, "the shape has {needed} elements, and the slice has {len}");
        layout
    }

    pub(crate) fn transposed(self) -> Self {
        let reversed = |axes: [usize; N]| std::array::from_fn(|axis| axes[N - 1 - axis]);
        Self {
            shape: reversed(self.shape),
            strides: reversed(self.strides),
            dense: N.saturating_sub(1) - self.dense,
            mark: IsLayout,
        }
    }

    /// The position of an index that is within the shape.
    #[track_caller]
    pub(crate) fn position(&self, index: [usize; N]) -> usize {
        let mut position = 0;
        #[unroll]
        for axis in 0..N {
            position += if axis == self.dense { index[axis] } else { index[axis] * self.strides[axis] };
        }
        position
    }

    #[track_caller]
    fn checked_position(&self, index: [usize; N]) -> usize {
        #[unroll]
        for axis in 0..N {
            index[axis].__within(self.shape[axis]);
        }
        self.position(index)
    }

    fn holds(&self, index: [usize; N]) -> bool {
        let mut holds = true;
        #[unroll]
        for axis in 0..N {
            holds &= index[axis] < self.shape[axis];
        }
        holds
    }
}

/// A kernel's parameter of `N` dimensions, indexed as `a[[row, column]]`. Each axis is checked.
///
/// The launch takes a [`GridView`](crate::GridView), from [`Buffer::grid`](crate::Buffer::grid).
///
/// ```
/// let numbers = [1, 2, 3, 4, 5, 6];
/// let grid = zehat::Grid::new(&numbers, [2, 3]);
/// assert_eq!(grid[[1, 0]], 4);
/// assert_eq!(grid.transposed().row(2).sum::<i32>(), 9);
/// ```
#[derive(Debug, DeviceType)]
pub struct Grid<'a, T, const N: usize> {
    /// It has every position of the layout.
    data: &'a [T],
    layout: Layout<N>,
}

/// A [`Grid`] that a kernel can write. The launch takes a [`GridViewMut`](crate::GridViewMut).
#[derive(Debug, DeviceType)]
pub struct GridMut<'a, T, const N: usize> {
    /// It has every position of the layout.
    data: &'a mut [T],
    layout: Layout<N>,
}

impl<T, const N: usize> Copy for Grid<'_, T, N> {}

impl<T, const N: usize> Clone for Grid<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

#[device]
impl<'a, T, const N: usize> Grid<'a, T, N> {
    /// A slice as a grid whose last index moves fastest. If their sizes differ, a kernel faults and the host panics.
    #[track_caller]
    pub fn new(data: &'a [T], shape: [usize; N]) -> Self {
        Self { layout: Layout::filling(shape, data.len()), data }
    }

    /// The length of each axis.
    pub fn shape(&self) -> [usize; N] {
        self.layout.shape
    }

    /// The element, if each index is within its axis.
    #[track_caller]
    pub fn get(&self, index: [usize; N]) -> Option<&'a T> {
        self.layout.holds(index).then(|| self.at(index))
    }

    /// With its axes in reverse order.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { data: self.data, layout: self.layout.transposed() }
    }

    #[track_caller]
    fn at(&self, index: [usize; N]) -> &'a T {
        // SAFETY: the slice has every position of the layout.
        unsafe { self.data.get_unchecked(self.layout.checked_position(index)) }
    }
}

#[device]
impl<'a, T> Grid<'a, T, 2> {
    /// The elements `[row, 0]`, `[row, 1]` and so on.
    #[track_caller]
    pub fn row(self, row: usize) -> impl DoubleEndedIterator<Item = &'a T> + ExactSizeIterator + Clone {
        let [rows, columns] = self.shape();
        row.__within(rows);
        // SAFETY: both indices are within the shape, and the slice has every position of that.
        (0..columns).map(move |column| unsafe { self.data.get_unchecked(self.layout.position([row, column])) })
    }

    /// The elements `[0, column]`, `[1, column]` and so on.
    #[track_caller]
    pub fn column(self, column: usize) -> impl DoubleEndedIterator<Item = &'a T> + ExactSizeIterator + Clone {
        self.transposed().row(column)
    }
}

#[device]
impl<'a, T, const N: usize> GridMut<'a, T, N> {
    /// A slice as a grid whose last index moves fastest. If their sizes differ, a kernel faults and the host panics.
    #[track_caller]
    pub fn new(data: &'a mut [T], shape: [usize; N]) -> Self {
        Self { layout: Layout::filling(shape, data.len()), data }
    }

    /// The length of each axis.
    pub fn shape(&self) -> [usize; N] {
        self.layout.shape
    }

    /// The same elements, to read.
    pub fn as_grid(&self) -> Grid<'_, T, N> {
        Grid { data: self.data, layout: self.layout }
    }

    /// The element, if each index is within its axis.
    #[track_caller]
    pub fn get_mut(&mut self, index: [usize; N]) -> Option<&mut T> {
        if self.layout.holds(index) { Some(&mut self[index]) } else { None }
    }

    /// With its axes in reverse order.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { data: self.data, layout: self.layout.transposed() }
    }
}

#[device]
impl<T, const N: usize> Index<[usize; N]> for Grid<'_, T, N> {
    type Output = T;

    #[track_caller]
    fn index(&self, index: [usize; N]) -> &T {
        self.at(index)
    }
}

#[device]
impl<T, const N: usize> Index<[usize; N]> for GridMut<'_, T, N> {
    type Output = T;

    #[track_caller]
    fn index(&self, index: [usize; N]) -> &T {
        self.as_grid().at(index)
    }
}

#[device]
impl<T, const N: usize> IndexMut<[usize; N]> for GridMut<'_, T, N> {
    #[track_caller]
    fn index_mut(&mut self, index: [usize; N]) -> &mut T {
        // SAFETY: the slice has every position of the layout.
        unsafe { self.data.get_unchecked_mut(self.layout.checked_position(index)) }
    }
}
