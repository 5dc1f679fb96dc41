//! Products of a matrix in compressed sparse rows.
//!
//! Think of the entries in a list, with a mark after each row. That list is cut into equal tiles, so rows of any
//! lengths load the device evenly. A tile writes the rows that end in it, and leaves a carry for the one that does not.

mod alone;
mod carries;
mod open;
mod together;

use super::matrix::Matrix;
use super::{Factor, GROUP, cooperates, invalid, require_same_len};
use crate::Result;
use crate::prelude::*;

/// A matrix in compressed sparse rows, which borrows its three buffers or views.
#[derive(Clone, Copy, Debug)]
pub struct Csr<'a, T: Pod, I: Pod = u32> {
    columns: usize,
    offsets: View<'a, I>,
    indices: View<'a, I>,
    values: View<'a, T>,
}

impl<'a, T: Factor, I: Int> Csr<'a, T, I> {
    /// Row `r` has the entries `offsets[r]..offsets[r + 1]` of `values`, in the columns that `indices` gives. Those may
    /// come in any order, and repeat.
    ///
    /// A product faults unless the offsets ascend from zero to the number of entries and each index is below `columns`.
    ///
    /// # Errors
    ///
    /// If there are no offsets, or `indices` and `values` differ in length.
    pub fn new(
        columns: usize,
        offsets: &'a impl AsView<I>,
        indices: &'a impl AsView<I>,
        values: &'a impl AsView<T>,
    ) -> Result<Self> {
        let (offsets, indices, values) = (offsets.as_view(), indices.as_view(), values.as_view());
        require_same_len("Csr", [("indices", indices.len()), ("values", values.len())])?;
        if offsets.is_empty() {
            return Err(invalid("Csr", "`offsets` is empty; give one more than there are rows"));
        }
        Ok(Self { columns, offsets, indices, values })
    }
}

/// `y = a x`, with the same bits from run to run on one device.
///
/// ```
/// use zehat::{Accelerator, ops};
///
/// let acc = Accelerator::new()?;
/// let (offsets, indices) = (acc.buffer_from(&[0u32, 2, 2, 3])?, acc.buffer_from(&[0, 1, 1])?);
/// let (values, x, mut y) = (acc.buffer_from(&[1.0f32, 2.0, 3.0])?, acc.buffer_from(&[10.0, 100.0])?, acc.buffer(3)?);
/// let a = ops::Csr::new(2, &offsets, &indices, &values)?;
/// acc.compute(|cc| ops::spmv(cc, a, &x, &mut y))?;
/// assert_eq!(y.to_vec()?, [210.0, 0.0, 300.0]);
/// # Ok::<(), zehat::Error>(())
/// ```
pub fn spmv<T: Factor, I: Int>(
    cc: &mut ComputeContext<'_>,
    a: Csr<'_, T, I>,
    x: impl AsView<T>,
    y: &mut impl AsViewMut<T::Product>,
) -> Result<()> {
    multiply(cc, ["spmv", "x", "y"], a, x.as_view(), y.as_view_mut(), 1)
}

/// `c = a b`, where `b` and `c` are dense and have `n` columns. It adds as [`spmv`] does.
pub fn spmm<T: Factor, I: Int>(
    cc: &mut ComputeContext<'_>,
    a: Csr<'_, T, I>,
    b: impl AsView<T>,
    c: &mut impl AsViewMut<T::Product>,
    n: usize,
) -> Result<()> {
    multiply(cc, ["spmm", "b", "c"], a, b.as_view(), c.as_view_mut(), n)
}

fn multiply<T: Scalar, I: Int, S: Scalar>(
    cc: &mut ComputeContext<'_>,
    [operation, b_name, c_name]: [&str; 3],
    Csr { columns, offsets, indices, values }: Csr<'_, T, I>,
    b: View<'_, T>,
    mut c: ViewMut<'_, S>,
    n: usize,
) -> Result<()> {
    let rows = offsets.len() - 1;
    let b = b.view(..Matrix::dense(columns, n).extent(operation, b_name, b.len())?)?;
    let mut c = c.view_mut(..Matrix::dense(rows, n).extent(operation, c_name, c.len())?)?;
    if c.is_empty() {
        return Ok(());
    }
    let is_together = n == 1 && !values.is_empty() && !b.is_empty() && cooperates(cc.device(), together::LOCAL_BYTES);
    let tile = if is_together { together::TILE } else { alone::TILE };
    let tiles = (rows + values.len()).div_ceil(tile);
    let (mut first_rows, mut carries) = (cc.scratch::<usize>(tiles + 1)?, cc.scratch::<S>(tiles.saturating_mul(n))?);
    cc.dispatch(NdRange::d1(rows), sparse_tiles::<I>(offsets, &mut first_rows, values.len(), tile))?;
    if is_together {
        let launch = together::spmv_together::<T, I, S>(offsets, indices, values, &first_rows, b, &mut c, &mut carries);
        cc.dispatch(NdRange::d1(tiles * GROUP), launch)?;
    } else {
        let each = if n >= 16 * alone::MOST_COLUMNS { alone::MOST_COLUMNS } else { 1 };
        let launch = alone::spmm_alone::<T, I, S>(
            offsets,
            indices,
            values,
            &first_rows,
            b,
            &mut c,
            &mut carries,
            [columns, n],
            each,
        );
        cc.dispatch(NdRange::d2(n.div_ceil(each), tiles), launch)?;
    }
    carries::add(cc, offsets, first_rows.as_view(), carries.as_view(), &mut c, n, tile)
}

/// Checks the offsets, which the later kernels then trust. Each row tells the tiles that start in it.
#[kernel]
fn sparse_tiles<I: Int>(
    kc: &KernelContext,
    offsets: &[I],
    first_rows: &mut [usize],
    entries: usize,
    #[specialize] tile: usize,
) {
    let (row, rows) = (kc.global_id().x, kc.global_size().x);
    let (start, end) = (offsets[row], offsets[row + 1]);
    assert!(row > 0 || start == I::ZERO, "the first offset is {}; it must be 0", start);
    assert!(start <= end, "row {} ends before it starts; the offsets must ascend", row);
    if row + 1 == rows {
        assert!(end.cast::<usize>() == entries, "the last offset is {}; it must be the {} entries", end, entries);
        first_rows[first_rows.len() - 1] = rows;
    }
    let (start, end) = (start.cast::<usize>().min(entries), end.cast::<usize>().min(entries));
    for number in (start + row).div_ceil(tile)..(end + row) / tile + 1 {
        first_rows[number] = row;
    }
}

/// The rows that end in a tile, and all its entries.
#[derive(Clone, Copy, DeviceType)]
struct Share {
    first_row: usize,
    end_row: usize,
    first_entry: usize,
    end_entry: usize,
}

#[device]
fn share(first_rows: &[usize], tile: usize, tile_len: usize, entries: usize) -> Share {
    let (first_row, end_row) = (first_rows[tile], first_rows[tile + 1]);
    let end_entry = ((tile + 1) * tile_len - end_row).min(entries);
    Share { first_row, end_row, first_entry: tile * tile_len - first_row, end_entry }
}

#[device]
#[track_caller]
fn require_column<I: Int>(index: I, columns: usize) {
    assert!(index.cast::<usize>() < columns, "the index {} names none of the matrix's {} columns", index, columns);
}
