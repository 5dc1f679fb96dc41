//! Reductions. Groups write partial results and one group joins them, so the order never changes.

use super::{GROUP, cooperates, is_half, require_room_for_result, require_same_len};
use crate::Result;
use crate::prelude::*;

const SUM: u8 = 0;
const DOT: u8 = 1;
const MIN: u8 = 2;
const MAX: u8 = 3;

/// The elements that a work-item has in flight: four loads of four.
const RUN: usize = 16;

/// Writes the sum of `x` to `total[0]`. Integers wrap, and `f16` and `bf16` are added in `f32`.
///
/// Like every reduction here, it gives the same bits from run to run on one device.
pub fn sum<T: Scalar>(cc: &mut ComputeContext<'_>, x: impl AsView<T>, total: &mut impl AsViewMut<T>) -> Result<()> {
    reduce::<T, SUM>(cc, "sum", x.as_view(), x.as_view(), total.as_view_mut())
}

/// Writes the dot product of `x` and `y`, which have one length, to `total[0]`. It adds as [`sum`] does.
pub fn dot<T: Scalar>(
    cc: &mut ComputeContext<'_>,
    x: impl AsView<T>,
    y: impl AsView<T>,
    total: &mut impl AsViewMut<T>,
) -> Result<()> {
    let (x, y) = (x.as_view(), y.as_view());
    require_same_len("dot", [("x", x.len()), ("y", y.len())])?;
    reduce::<T, DOT>(cc, "dot", x, y, total.as_view_mut())
}

/// Writes the least element of `x` to `least[0]`. NaNs are ignored; with nothing left it is [`Scalar::HIGHEST`].
pub fn min<T: Scalar>(cc: &mut ComputeContext<'_>, x: impl AsView<T>, least: &mut impl AsViewMut<T>) -> Result<()> {
    reduce::<T, MIN>(cc, "min", x.as_view(), x.as_view(), least.as_view_mut())
}

/// Writes the greatest element of `x` to `greatest[0]`. NaNs are ignored; with nothing left it is [`Scalar::LOWEST`].
pub fn max<T: Scalar>(cc: &mut ComputeContext<'_>, x: impl AsView<T>, greatest: &mut impl AsViewMut<T>) -> Result<()> {
    reduce::<T, MAX>(cc, "max", x.as_view(), x.as_view(), greatest.as_view_mut())
}

fn reduce<T: Scalar, const OP: u8>(
    cc: &mut ComputeContext<'_>,
    operation: &str,
    x: View<'_, T>,
    y: View<'_, T>,
    result: ViewMut<'_, T>,
) -> Result<()> {
    require_room_for_result(operation, result.len())?;
    if const { is_half::<T>() } {
        reduce_in::<T, f32, OP>(cc, x, y, result)
    } else {
        reduce_in::<T, T, OP>(cc, x, y, result)
    }
}

fn reduce_in<T: Scalar, A: Scalar, const OP: u8>(
    cc: &mut ComputeContext<'_>,
    x: View<'_, T>,
    y: View<'_, T>,
    result: ViewMut<'_, T>,
) -> Result<()> {
    let is_short = x.len() <= ONE_GROUP && cooperates(cc.device(), 0);
    let span = if is_short { ONE_GROUP } else { span_for(x.len()) };
    if x.len() <= span {
        return reduce_spans::<T, A, T, OP>(cc, x, y, result, span);
    }
    let mut parts = cc.scratch::<A>(x.len().div_ceil(span))?;
    reduce_spans::<T, A, A, OP>(cc, x, y, parts.as_view_mut(), span)?;
    let parts = parts.as_view();
    if const { OP == DOT } {
        reduce_spans::<A, A, T, SUM>(cc, parts, parts, result, MOST_PARTS)
    } else {
        reduce_spans::<A, A, T, OP>(cc, parts, parts, result, MOST_PARTS)
    }
}

/// One group of a GPU takes so many elements in less time than a second dispatch would.
const ONE_GROUP: usize = 1 << 16;

/// Enough groups to fill any device, and few enough for one group to join at once.
pub(super) const MOST_PARTS: usize = 2 * GROUP * RUN;

/// How many of `len` elements each group takes.
pub(super) fn span_for(len: usize) -> usize {
    len.div_ceil(MOST_PARTS).next_multiple_of(GROUP * RUN).max(2 * GROUP * RUN)
}

/// Reduces each `span` elements, a multiple of `GROUP * RUN`, to one element of `parts`, working in `A`.
fn reduce_spans<T: Scalar, A: Scalar, U: Scalar, const OP: u8>(
    cc: &mut ComputeContext<'_>,
    x: View<'_, T>,
    y: View<'_, T>,
    mut parts: ViewMut<'_, U>,
    span: usize,
) -> Result<()> {
    let groups = x.len().div_ceil(span).max(1);
    if cooperates(cc.device(), 0) {
        cc.dispatch(NdRange::d1(groups * GROUP), reduction::<T, A, U, OP, GROUP>(x, y, &mut parts, span / GROUP / RUN))
    } else {
        cc.dispatch(NdRange::d1(groups), reduction::<T, A, U, OP, 1>(x, y, &mut parts, span / RUN))
    }
}

#[device]
fn join<A: Scalar, const OP: u8>(a: A, b: A) -> A {
    if OP == MIN {
        a.min(b)
    } else if OP == MAX {
        a.max(b)
    } else {
        a + b
    }
}

#[device]
fn absorb<T: Scalar, A: Scalar, const OP: u8>(so_far: A, x: T, y: T) -> A {
    if OP == DOT { x.cast::<A>().mul_add(y.cast::<A>(), so_far) } else { join::<A, OP>(so_far, x.cast::<A>()) }
}

#[kernel(local = [ITEMS])]
fn reduction<T: Scalar, A: Scalar, U: Scalar, const OP: u8, const ITEMS: usize>(
    kc: &KernelContext,
    x: &[T],
    y: &[T],
    parts: &mut [U],
    tiles_per_group: usize,
) {
    let (id, group) = (kc.local_id().x, kc.group_id().x);
    let identity = if OP == MIN {
        A::HIGHEST
    } else if OP == MAX {
        A::LOWEST
    } else {
        A::ZERO
    };
    let mut lanes = [identity; RUN];
    let (first, whole_tiles) = (group * tiles_per_group, x.len() / (ITEMS * RUN));
    for tile in first..whole_tiles.min(first + tiles_per_group) {
        #[unroll]
        for quad in 0..RUN / 4 {
            let at = tile * (ITEMS * RUN) + (quad * ITEMS + id) * 4;
            let xs = *x.array_at::<4>(at);
            let ys = if OP == DOT { *y.array_at::<4>(at) } else { xs };
            #[unroll]
            for j in 0..4 {
                lanes[quad * 4 + j] = absorb::<T, A, OP>(lanes[quad * 4 + j], xs[j], ys[j]);
            }
        }
    }
    let mut own = identity;
    #[unroll]
    for j in 0..RUN {
        own = join::<A, OP>(own, lanes[j]);
    }
    if group + 1 == kc.group_count().x {
        for at in (whole_tiles * (ITEMS * RUN) + id..x.len()).step_by(ITEMS) {
            own = absorb::<T, A, OP>(own, x[at], if OP == DOT { y[at] } else { T::ZERO });
        }
    }
    let all = if ITEMS == 1 {
        own
    } else if OP == MIN {
        kc.group_reduce(own, Combine::Min)
    } else if OP == MAX {
        kc.group_reduce(own, Combine::Max)
    } else {
        kc.group_reduce(own, Combine::Add)
    };
    if id == 0 {
        parts[group] = all.cast::<U>();
    }
}
