//! Matrix products.
//!
//! Every kernel here adds the terms of an element in the order of `k` with fused multiply-adds, so the choice among
//! them changes the speed and not the result. The exceptions are Intel's matrix engines, which round in their own way,
//! and a product that may be [`split`].

mod deep;
mod method;
mod options;
mod packed;
mod plain;
mod split;
mod tiled;
mod tuner;
mod xmx;

pub use options::{Factor, Gemm};
pub use tuner::{Tuner, Winner, tuning_file};

use self::method::Method;
use self::options::Problem;
use crate::Result;
use crate::prelude::*;

/// `c = a b`, where `a` is `m` by `k`, `b` is `k` by `n` and `c` is `m` by `n`.
pub fn matmul<T: Factor>(
    cc: &mut ComputeContext<'_>,
    a: impl AsView<T>,
    b: impl AsView<T>,
    c: &mut impl AsViewMut<T::Product>,
    m: usize,
    n: usize,
    k: usize,
) -> Result<()> {
    run(cc, "matmul", a.as_view(), b.as_view(), c.as_view_mut(), Gemm::new(m, n, k), None)
}

/// `c = alpha a b + beta c`, with the transposes, strides and batches of `options`.
pub fn gemm<T: Factor>(
    cc: &mut ComputeContext<'_>,
    a: impl AsView<T>,
    b: impl AsView<T>,
    c: &mut impl AsViewMut<T::Product>,
    options: Gemm<T::Product>,
) -> Result<()> {
    run(cc, "gemm", a.as_view(), b.as_view(), c.as_view_mut(), options, None)
}

/// The buffers of a [`Problem`]. Kernels get them cut to its extents.
struct Buffers<'a, T, S> {
    a: View<'a, T>,
    b: View<'a, T>,
    c: ViewMut<'a, S>,
}

fn run<T: Factor>(
    cc: &mut ComputeContext<'_>,
    operation: &str,
    a: View<'_, T>,
    b: View<'_, T>,
    c: ViewMut<'_, T::Product>,
    options: Gemm<T::Product>,
    forced: Option<Method>,
) -> Result<()> {
    let Some(problem) = options.check(operation, [a.len(), b.len(), c.len()])? else { return Ok(()) };
    match problem.any_order.then(|| split::span(cc.device(), &problem)).flatten() {
        Some(span) => split::run(cc, Buffers { a, b, c }, &problem, span),
        None => multiply(cc, Buffers { a, b, c }, &problem, forced),
    }
}

fn multiply<T: Factor>(
    cc: &mut ComputeContext<'_>,
    Buffers { a, b, mut c }: Buffers<'_, T, T::Product>,
    problem: &Problem<T::Product>,
    forced: Option<Method>,
) -> Result<()> {
    let [in_a, in_b, in_c] = [problem.a.matrix, problem.b.matrix, problem.c].map(|matrix| matrix.span() as usize);
    let mut buffers = Buffers { a: a.view(..in_a)?, b: b.view(..in_b)?, c: c.view_mut(..in_c)? };
    if forced.is_none() && T::__on_engines(cc, &mut buffers, problem)? {
        return Ok(());
    }
    let method = forced.unwrap_or_else(|| Method::choose(cc.accelerator(), T::__NAME, problem));
    method.run(cc, buffers, problem)
}
