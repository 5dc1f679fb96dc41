//! One work-item walks a tile for a few columns of the result. On a GPU its neighbours read the rest of each row of
//! `b`.

use super::{require_column, share};
use crate::prelude::*;

pub(super) const TILE: usize = 256;
pub(super) const MOST_COLUMNS: usize = 2;

#[kernel]
pub(super) fn spmm_alone<T: Scalar, I: Int, S: Scalar>(
    kc: &KernelContext,
    offsets: &[I],
    indices: &[I],
    values: &[T],
    first_rows: &[usize],
    b: &[T],
    c: &mut [S],
    carries: &mut [S],
    b_shape: [usize; 2],
    #[specialize] each: usize,
) {
    let (Dim3 { x: first_column, y: tile, .. }, apart, [b_rows, n]) = (kc.global_id(), kc.global_size().x, b_shape);
    let share = share(first_rows, tile, TILE, values.len());
    let mut start = share.first_entry;
    for row in share.first_row..share.end_row + 1 {
        let end = if row < share.end_row { offsets[row + 1].cast::<usize>() } else { share.end_entry };
        let mut sums = [S::ZERO; MOST_COLUMNS];
        // The clamps change nothing, but let the host prove the accesses in range.
        for entry in start.min(values.len())..end.min(values.len()) {
            let (index, value) = (indices[entry], values[entry].cast::<S>());
            require_column(index, b_rows);
            #[unroll]
            for j in 0..each {
                let at = index.cast::<usize>().min(b_rows - 1) * n + (first_column + j * apart).min(n - 1);
                sums[j] = value.mul_add(b[at].cast::<S>(), sums[j]);
            }
        }
        #[unroll]
        for j in 0..each {
            let column = first_column + j * apart;
            if column < n && row < share.end_row {
                c[row * n + column] = sums[j];
            } else if column < n {
                carries[tile * n + column] = sums[j];
            }
        }
        start = end;
    }
}
