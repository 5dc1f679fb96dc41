//! Products without local memory, for devices that do better with their caches.
//!
//! Both factors are first copied into panels in which the multiplication reads straight ahead. The copy also deals
//! with transposes, strides, edges and conversion.

use super::Buffers;
use super::options::{Operand, Output, Problem, Steps};
use crate::Result;
use crate::ops::matrix::blend;
use crate::prelude::*;
use crate::runtime::launch::PanelProduct;

/// Each work-item computes `ROWS` by `COLUMNS` elements. `LANES` of them interleave their columns, for compilers that
/// make vectors across work-items; with one lane, the vectors run along a work-item's own columns.
pub(super) fn run<T: Scalar, S: Scalar, const ROWS: usize, const COLUMNS: usize, const LANES: usize>(
    cc: &mut ComputeContext<'_>,
    Buffers { a, b, mut c }: Buffers<'_, T, S>,
    problem: &Problem<S>,
) -> Result<()> {
    let Problem { m, n, k, batches, alpha, beta, .. } = *problem;
    let (a, a_batch) = pack::<T, S>(cc, a, &problem.a, m, k, ROWS)?;
    let (b, b_batch) = pack::<T, S>(cc, b, &problem.b, n, k, COLUMNS * LANES)?;
    // Consecutive groups share a panel of `b`, the wider one, which so stays in the cache.
    let range = NdRange::d3(m.div_ceil(ROWS) * LANES, n.div_ceil(COLUMNS * LANES), batches);
    let out = problem.output();
    let product = gemm_packed::<S, ROWS, COLUMNS, LANES>(&a, &b, &mut c, a_batch, b_batch, out, k, alpha, beta);
    if [ROWS, COLUMNS, LANES] == [6, 16, 1] {
        cc.dispatch(range, PanelProduct(product))
    } else {
        cc.dispatch(range, product)
    }
}

/// Returns the panels and their batch stride.
fn pack<T: Scalar, S: Scalar>(
    cc: &mut ComputeContext<'_>,
    matrix: View<'_, T>,
    operand: &Operand,
    lines: usize,
    k: usize,
    width: usize,
) -> Result<(Buffer<S>, usize)> {
    let (steps, panels) = (operand.steps(), lines.div_ceil(width));
    let (batches, batch_len) = (if steps.batch == 0 { 1 } else { operand.matrix.batches }, panels * k * width);
    let mut packed = cc.scratch::<S>(batch_len.saturating_mul(batches))?;
    cc.dispatch(NdRange::d3(k, panels, batches), gemm_pack::<T, S>(matrix, &mut packed, steps, lines, width))?;
    Ok((packed, if batches == 1 { 0 } else { batch_len }))
}

#[kernel]
fn gemm_pack<T: Scalar, S: Scalar>(
    kc: &KernelContext,
    matrix: &[T],
    packed: &mut [S],
    steps: Steps,
    lines: usize,
    #[specialize] width: usize,
) {
    let (depth, panel, batch) = (kc.global_id().x, kc.global_id().y, kc.global_id().z);
    let to = ((batch * kc.global_size().y + panel) * kc.global_size().x + depth) * width;
    for j in 0..width {
        // The last panel is filled up with copies of the last line, whose products are never stored.
        let line = (panel * width + j).min(lines - 1);
        packed[to + j] = matrix[batch * steps.batch + line * steps.line + depth * steps.depth].cast::<S>();
    }
}

#[kernel(local = [LANES, 1, 1])]
fn gemm_packed<S: Scalar, const ROWS: usize, const COLUMNS: usize, const LANES: usize>(
    kc: &KernelContext,
    a: &[S],
    b: &[S],
    c: &mut [S],
    a_batch: usize,
    b_batch: usize,
    out: Output,
    k: usize,
    alpha: S,
    beta: S,
) {
    let (lane, batch) = (kc.local_id().x, kc.group_id().z);
    let (top, left) = (kc.group_id().x * ROWS, kc.group_id().y * (COLUMNS * LANES));
    let mut sums = [[S::ZERO; COLUMNS]; ROWS];
    for depth in 0..k {
        let mut y = [S::ZERO; COLUMNS];
        #[unroll]
        for j in 0..COLUMNS {
            y[j] = b[batch * b_batch + left * k + (depth * COLUMNS + j) * LANES + lane];
        }
        #[unroll]
        for i in 0..ROWS {
            let x = a[batch * a_batch + top * k + depth * ROWS + i];
            #[unroll]
            for j in 0..COLUMNS {
                sums[i][j] = x.mul_add(y[j], sums[i][j]);
            }
        }
    }
    // A copy, so that `sums` itself has only constant indices and stays in registers.
    let results = sums;
    for i in 0..ROWS {
        for j in 0..COLUMNS {
            let (row, column) = (top + i, left + j * LANES + lane);
            if row < out.rows && column < out.columns {
                blend(c, batch * out.batch_stride + row * out.row_stride + column, results[i][j], alpha, beta);
            }
        }
    }
}
