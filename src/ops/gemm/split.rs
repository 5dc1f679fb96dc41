//! Products whose terms may be added in any order. With too few elements to fill the device, `k` is cut into spans,
//! which are multiplied as if they were batches and then added up.

use super::options::{Operand, Output, Problem};
use super::{Buffers, Factor, multiply};
use crate::Result;
use crate::backend::DeviceInfo;
use crate::ops::GROUP;
use crate::ops::matrix::{Matrix, blend};
use crate::prelude::*;

/// Fewer terms would not pay for writing and reading their sums.
const LEAST_SPAN: usize = 128;
/// The elements that a group adds up.
const ACROSS: usize = 32;

/// The terms of a span, if it pays to cut.
pub(super) fn span<S>(device: &DeviceInfo, &Problem { m, n, k, batches, .. }: &Problem<S>) -> Option<usize> {
    let wanted_tiles = device.compute_units() as usize * 8;
    let tiles = m.div_ceil(64) * n.div_ceil(64);
    let parts = (wanted_tiles / tiles).min(k / LEAST_SPAN);
    // The deep kernel's thin tiles fill the device where square ones would be mostly empty.
    let is_thin = m.min(n) <= 16 && m.max(n) * batches >= 2 * wanted_tiles;
    let pays = parts > batches && 2 * tiles * batches <= wanted_tiles && !is_thin;
    // A power of two leaves no terms over in most products.
    (pays && device.max_group_size() as usize >= GROUP).then(|| k / (1 << parts.ilog2()) / 32 * 32)
}

pub(super) fn run<T: Factor>(
    cc: &mut ComputeContext<'_>,
    Buffers { a, b, mut c }: Buffers<'_, T, T::Product>,
    problem: &Problem<T::Product>,
    span: usize,
) -> Result<()> {
    let Problem { m, n, k, alpha, beta, .. } = *problem;
    let (parts, [zero, one]) = (k / span, [Scalar::ZERO, Scalar::ONE]);
    let mut sums = cc.scratch::<T::Product>(parts * m * n)?;
    let cut = |terms, batches, c| Problem {
        k: terms,
        batches,
        a: spans(problem.a, terms, batches),
        b: spans(problem.b, terms, batches),
        c,
        ..*problem
    };
    let most = Problem { alpha: one, beta: zero, ..cut(span, parts, Matrix::new(m, n, None, parts, None)) };
    let rest = Problem { beta: one, ..cut(k % span, 1, Matrix::new(m, n, Some(problem.c.row_stride), 1, None)) };
    for batch in 0..problem.batches {
        let start = |factor: &Operand, term| batch * factor.steps().batch + term * factor.steps().depth;
        let from = |term| Result::<_>::Ok((a.view(start(&problem.a, term)..)?, b.view(start(&problem.b, term)..)?));
        let ((a, b), mut c) = (from(0)?, c.view_mut(batch * problem.c.batch_stride..)?);
        multiply(cc, Buffers { a, b, c: sums.as_view_mut() }, &most, None)?;
        let range = NdRange::d2((m * n).next_multiple_of(ACROSS), GROUP / ACROSS);
        cc.dispatch(range, gemm_join::<T::Product>(&sums, &mut c, problem.output(), parts, alpha, beta))?;
        if rest.k > 0 {
            let (a, b) = from(parts * span)?;
            multiply(cc, Buffers { a, b, c }, &rest, None)?;
        }
    }
    Ok(())
}

/// A batch for each of `count` spans of `terms`.
fn spans(factor: Operand, terms: usize, count: usize) -> Operand {
    let Matrix { rows, columns, row_stride, .. } = factor.matrix;
    let (rows, columns) = if factor.along_depth { (rows, terms) } else { (terms, columns) };
    let matrix = Matrix::new(rows, columns, Some(row_stride), count, Some(terms * factor.steps().depth));
    Operand { matrix, ..factor }
}

#[kernel(local = [ACROSS, GROUP / ACROSS])]
fn gemm_join<S: Scalar>(kc: &KernelContext, sums: &[S], c: &mut [S], out: Output, parts: usize, alpha: S, beta: S) {
    let mut shares = kc.local::<S, GROUP>();
    let (Dim3 { x: lane, y: member, .. }, element, elements) =
        (kc.local_id(), kc.global_id().x, out.rows * out.columns);
    let mut sum = S::ZERO;
    for first in (member..parts).step_by(8 * GROUP / ACROSS) {
        #[unroll]
        for j in 0..8 {
            // The clamps change nothing, but let the host prove the accesses in range.
            let part = first + j * (GROUP / ACROSS);
            let term = sums[(part * elements + element).min(sums.len() - 1)];
            sum += if part < parts { term } else { S::ZERO };
        }
    }
    shares[member * ACROSS + lane] = sum;
    kc.barrier();
    if member == 0 && element < elements {
        #[unroll]
        for other in 1..GROUP / ACROSS {
            sum += shares[other * ACROSS + lane];
        }
        let at = (element / out.columns * out.row_stride + element % out.columns).min(c.len() - 1);
        blend(c, at, sum, alpha, beta);
    }
}
