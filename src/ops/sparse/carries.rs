//! Completes the rows that span several tiles, in a fixed order.

use super::open::Open;
use crate::Result;
use crate::ops::{GROUP, cooperates};
use crate::prelude::*;

/// `carries` has a row of `n` for each tile.
pub(super) fn add<I: Int, S: Scalar>(
    cc: &mut ComputeContext<'_>,
    offsets: View<'_, I>,
    first_rows: View<'_, usize>,
    carries: View<'_, S>,
    c: &mut ViewMut<'_, S>,
    n: usize,
    tile_len: usize,
) -> Result<()> {
    let tiles = carries.len() / n;
    if tiles == 1 {
        Ok(())
    } else if cooperates(cc.device(), 0) {
        let range = NdRange::d2(tiles.next_multiple_of(GROUP), n);
        cc.dispatch(range, carry_together::<I, S>(offsets, first_rows, carries, c, tile_len))
    } else {
        cc.dispatch(NdRange::d2(n, tiles), carry_alone::<I, S>(offsets, first_rows, carries, c, tile_len))
    }
}

#[device]
fn tile_of_start<I: Int>(offsets: &[I], row: usize, tile_len: usize) -> usize {
    (offsets[row.min(offsets.len() - 1)].cast::<usize>() + row) / tile_len
}

#[kernel]
fn carry_alone<I: Int, S: Scalar>(
    kc: &KernelContext,
    offsets: &[I],
    first_rows: &[usize],
    carries: &[S],
    c: &mut [S],
    tile_len: usize,
) {
    let (Dim3 { x: column, y: tile, .. }, n) = (kc.global_id(), kc.global_size().x);
    let row = first_rows[tile];
    if first_rows[tile + 1] > row {
        let mut sum = S::ZERO;
        for earlier in tile_of_start(offsets, row, tile_len)..tile {
            sum += carries[earlier * n + column];
        }
        c[row * n + column] += sum;
    }
}

/// A group scans the carries of its tiles. Only its first row can have more, which it adds up side by side.
#[kernel(local = [GROUP, 1])]
fn carry_together<I: Int, S: Scalar>(
    kc: &KernelContext,
    offsets: &[I],
    first_rows: &[usize],
    carries: &[S],
    c: &mut [S],
    #[specialize] tile_len: usize,
) {
    let (Dim3 { x: tile, y: column, .. }, n, tiles) = (kc.global_id(), kc.global_size().y, first_rows.len() - 1);
    let (row, first) = (first_rows[tile.min(tiles)], kc.group_id().x * GROUP);
    let ends_a_row = first_rows[(tile + 1).min(tiles)] > row;
    let own = Open { sum: carries[tile.min(tiles - 1) * n + column], ends: u32::from(ends_a_row) };
    let mut sum = S::ZERO;
    for earlier in
        (tile_of_start(offsets, first_rows[first], tile_len).min(first) + kc.local_id().x..first).step_by(GROUP)
    {
        sum += carries[earlier * n + column];
    }
    let open = Open { sum: kc.group_reduce(sum, Combine::Add), ends: 0 }.then(own.before(kc));
    if ends_a_row {
        // The clamp changes nothing, but lets the host prove the access in range.
        c[(row * n + column).min(c.len() - 1)] += open.sum;
    }
}
