//! Products of `f16`, `bf16` and `i8` on Intel's matrix engines.

mod blocks;
mod packed;

use super::Buffers;
use super::options::{Operand, Output, Problem};
use crate::Result;
use crate::prelude::*;
use crate::tile::{Matrix, MatrixMut, ROWS, SumTile, TileFactor};

/// A sub-group keeps this many tiles of sums along each side. They fill half of a large register file.
const TILES: usize = 4;
/// A factor is copied only if each of its elements then meets this many of the other's.
const WORTH_COPYING: usize = 32;

/// Tells whether the engines took the problem.
pub(super) fn run<T: TileFactor>(
    cc: &mut ComputeContext<'_>,
    buffers: &mut Buffers<'_, T, T::Sum>,
    problem: &Problem<T::Sum>,
) -> Result<bool> {
    if problem.k < T::DEPTH || problem.m * problem.n < 256 {
        return Ok(false);
    }
    match cc.accelerator().working_matrix_engine_width()?.map(|width| width as usize) {
        Some(blocks::LANES) if cc.device().supports_block_io() => blocks::run(cc, buffers, problem),
        Some(packed::LANES) => packed::run(cc, buffers, problem),
        _ => Ok(false),
    }
}

/// How the batches of a factor are stored.
#[derive(Clone, Copy, DeviceType)]
struct Stored {
    rows: usize,
    columns: usize,
    pitch: usize,
    batch_stride: usize,
}

impl Stored {
    fn of(Operand { matrix, .. }: &Operand) -> Self {
        Self { rows: matrix.rows, columns: matrix.columns, pitch: matrix.row_stride, batch_stride: matrix.batch_stride }
    }

    /// How many different matrices there are.
    fn distinct(self, batches: usize) -> usize {
        if self.batch_stride == 0 { 1 } else { batches }
    }
}

#[device]
fn matrix<'a, T: TileFactor>(data: &'a [T], stored: Stored, batch: usize, transposed: bool) -> Matrix<'a, T> {
    let matrix = Matrix::new(&data[batch * stored.batch_stride..], stored.rows, stored.columns, stored.pitch);
    if transposed { matrix.transposed() } else { matrix }
}

/// Writes a sub-group's sums, the first of which is at `corner`.
#[device]
fn finish<S: Scalar>(
    kc: &KernelContext,
    sums: &[[SumTile<S>; TILES]; TILES],
    c: &mut [S],
    out: Output,
    corner: [usize; 2],
    scales: [S; 2],
    blends: bool,
) {
    let [alpha, beta] = scales;
    let mut c = MatrixMut::new(&mut c[kc.group_id().z * out.batch_stride..], out.rows, out.columns, out.row_stride);
    #[unroll]
    for at in 0..TILES * TILES {
        let (row, column) = (corner[0] + at / TILES * ROWS, corner[1] + at % TILES * kc.sub_group_size());
        let mut tile = Vector::new(sums[at / TILES][at % TILES].0) * alpha;
        // With `beta` at zero the old values are not read, so they may be NaNs.
        if blends {
            tile = Vector::splat(beta).mul_add(Vector::new(c.load(kc, row, column).0), tile);
        }
        c.store(kc, row, column, SumTile(tile.to_array()));
    }
}
