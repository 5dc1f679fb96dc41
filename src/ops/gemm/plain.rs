//! One work-item for each element, for matrices too small or too thin to fill a tile.

use super::Buffers;
use super::options::{Output, Problem, Steps};
use crate::Result;
use crate::ops::matrix::blend;
use crate::prelude::*;

pub(super) fn run<T: Scalar, S: Scalar>(
    cc: &mut ComputeContext<'_>,
    Buffers { a, b, mut c }: Buffers<'_, T, S>,
    problem: &Problem<S>,
) -> Result<()> {
    let Problem { m, n, k, batches, alpha, beta, .. } = *problem;
    let (a_steps, b_steps) = (problem.a.steps(), problem.b.steps());
    let launch = gemm_plain::<T, S>(a, b, &mut c, a_steps, b_steps, problem.output(), k, alpha, beta);
    cc.dispatch(NdRange::d3(n, m, batches), launch)
}

#[kernel]
fn gemm_plain<T: Scalar, S: Scalar>(
    kc: &KernelContext,
    a: &[T],
    b: &[T],
    c: &mut [S],
    a_steps: Steps,
    b_steps: Steps,
    out: Output,
    k: usize,
    alpha: S,
    beta: S,
) {
    let (column, row, batch) = (kc.global_id().x, kc.global_id().y, kc.global_id().z);
    let mut sum = S::ZERO;
    for depth in 0..k {
        let x = a[batch * a_steps.batch + row * a_steps.line + depth * a_steps.depth];
        let y = b[batch * b_steps.batch + column * b_steps.line + depth * b_steps.depth];
        sum = x.cast::<S>().mul_add(y.cast::<S>(), sum);
    }
    blend(c, batch * out.batch_stride + row * out.row_stride + column, sum, alpha, beta);
}
