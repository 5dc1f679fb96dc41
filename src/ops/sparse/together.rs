//! A group multiplies its tile's entries side by side. Then each work-item adds up a run of those products.
//!
//! The clamps change nothing in a matrix that is right, but let the host prove the accesses in range.

use super::open::Open;
use super::{require_column, share};
use crate::ops::GROUP;
use crate::prelude::*;

/// The entries of a work-item. An odd number puts neighbours' runs in different banks.
const RUN: usize = 15;
pub(super) const TILE: usize = GROUP * RUN;
/// With some room for emulated shuffles.
pub(super) const LOCAL_BYTES: usize = TILE * 8 + GROUP * 16;

#[kernel(local = [GROUP])]
pub(super) fn spmv_together<T: Scalar, I: Int, S: Scalar>(
    kc: &KernelContext,
    offsets: &[I],
    indices: &[I],
    values: &[T],
    first_rows: &[usize],
    x: &[T],
    y: &mut [S],
    carries: &mut [S],
) {
    let mut terms = kc.local::<S, TILE>();
    // For each run, a bit for each entry that is the last of its row.
    let row_ends = kc.local::<Atomic<u32>, GROUP>();
    let (id, tile) = (kc.local_id().x, kc.group_id().x);
    let share = share(first_rows, tile, TILE, values.len());
    let (first_row, end_row) = (share.first_row.min(y.len()), share.end_row.min(y.len()));
    let (first_entry, end_entry) = (share.first_entry.min(values.len()), share.end_entry);

    // Past the tile's end, its last entry is repeated and reaches no result.
    let last_entry = (end_entry.max(1) - 1).min(values.len() - 1);
    let (mut columns, mut own) = ([I::ZERO; RUN], [S::ZERO; RUN]);
    #[unroll]
    for round in 0..RUN {
        let entry = (first_entry + id + round * GROUP).min(last_entry);
        (columns[round], own[round]) = (indices[entry], values[entry].cast::<S>());
    }
    for row in (first_row + id..end_row).step_by(GROUP) {
        if let Some(last) = last_in_tile(offsets[row], offsets[row + 1], first_entry) {
            row_ends[(last / RUN as u32) as usize % GROUP].fetch_or(1 << (last % RUN as u32));
        }
    }
    let (mut least, mut greatest) = (I::ZERO, I::ZERO);
    #[unroll]
    for round in 0..RUN {
        (least, greatest) = (least.min(columns[round]), greatest.max(columns[round]));
        terms[round * GROUP + id] = own[round] * x[columns[round].cast::<usize>().min(x.len() - 1)].cast::<S>();
    }
    kc.barrier();

    let (ends, mut sum) = (row_ends[id].load(), S::ZERO);
    #[unroll]
    for j in 0..RUN {
        own[j] = terms[id * RUN + j];
        sum = if ends & 1 << j == 0 { sum + own[j] } else { S::ZERO };
    }
    sum = Open { sum, ends }.before(kc).sum;
    #[unroll]
    for j in 0..RUN {
        terms[id * RUN + j] = sum + own[j];
        sum = if ends & 1 << j == 0 { sum + own[j] } else { S::ZERO };
    }
    kc.barrier();

    // The row that is open at the tile's end comes last.
    for row in (first_row + id..end_row + 1).step_by(GROUP) {
        let end = if row < end_row { offsets[row + 1] } else { end_entry.cast::<I>() };
        let last = last_in_tile(offsets[row], end, first_entry);
        let sum = if let Some(last) = last { terms[last as usize] } else { S::ZERO };
        if row < end_row {
            y[row] = sum;
        } else {
            carries[tile] = sum;
        }
    }
    require_column(if least < I::ZERO { least } else { greatest }, x.len());
}

/// The position of a row's last entry, if the tile has any of its entries.
#[device]
fn last_in_tile<I: Int>(start: I, end: I, first_entry: usize) -> Option<u32> {
    let first = first_entry.cast::<I>();
    (end > start.max(first)).then_some(((end - first).cast::<u32>().wrapping_sub(1)).min(TILE as u32 - 1))
}
