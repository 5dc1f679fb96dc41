//! Scans, and the reductions and compactions that are made of them. Their operators need not commute.

mod alone;
mod look_back;
mod operator;
mod together;

use super::{cooperates, is_half, require_same_len};
use crate::prelude::*;
use crate::{BufferElement, Closure, Code, Result, Storable};

/// Sets `sums[i]` to `x[0] + … + x[i]`. The two have one length. It adds as [`sum`](super::sum) does.
pub fn inclusive_sum<T: Scalar>(
    cc: &mut ComputeContext<'_>,
    x: impl AsView<T>,
    sums: &mut impl AsViewMut<T>,
) -> Result<()> {
    prefix_sum(cc, "inclusive_sum", x.as_view(), sums.as_view_mut(), true)
}

/// Sets `sums[i]` to `x[0] + … + x[i - 1]`, so `sums[0]` is zero. Otherwise like [`inclusive_sum`].
pub fn exclusive_sum<T: Scalar>(
    cc: &mut ComputeContext<'_>,
    x: impl AsView<T>,
    sums: &mut impl AsViewMut<T>,
) -> Result<()> {
    prefix_sum(cc, "exclusive_sum", x.as_view(), sums.as_view_mut(), false)
}

fn prefix_sum<T: Scalar>(
    cc: &mut ComputeContext<'_>,
    operation: &str,
    x: View<'_, T>,
    sums: ViewMut<'_, T>,
    inclusive: bool,
) -> Result<()> {
    require_same_len(operation, [("x", x.len()), ("sums", sums.len())])?;
    if const { is_half::<T>() } {
        Terms::of(x).scan(cc, 0.0f32, addition(), sums, inclusive)
    } else {
        Terms::of(x).scan(cc, T::ZERO, addition(), sums, inclusive)
    }
}

pub(super) fn addition<A: Scalar>() -> Closure<fn(A, A) -> A, impl Code + use<A>> {
    closure!(|earlier: A, later: A| earlier + later)
}

/// Numbers by their position. `four` gives neighbours, which a buffer can in one access.
#[derive(Clone, Copy)]
pub(super) struct Terms<A, One, Four> {
    len: usize,
    one: Closure<fn(usize) -> A, One>,
    four: Closure<fn(usize) -> [A; 4], Four>,
}

impl<A: Scalar> Terms<A, (), ()> {
    fn of<T: Scalar>(x: View<'_, T>) -> Terms<A, impl Code, impl Code> {
        let one = closure!(|at: usize| x[at].cast::<A>());
        let four = closure!(|at: usize| Vector::<T, 4>::load(x, at).cast::<A>().to_array());
        Terms { len: x.len(), one, four }
    }

    pub fn new<One: Code>(len: usize, one: Closure<fn(usize) -> A, One>) -> Terms<A, One, impl Code> {
        Terms { len, one, four: closure!(|at: usize| [(one)(at), (one)(at + 1), (one)(at + 2), (one)(at + 3)]) }
    }
}

impl<A: Scalar, One: Code, Four: Code> Terms<A, One, Four> {
    /// `results` is as long as the terms.
    pub fn scan<U: Scalar>(
        self,
        cc: &mut ComputeContext<'_>,
        identity: A,
        join: Closure<fn(A, A) -> A, impl Code>,
        results: ViewMut<'_, U>,
        inclusive: bool,
    ) -> Result<()> {
        if cooperates(cc.device(), 0) {
            together::scan(cc, self, identity, join, results, inclusive)
        } else {
            alone::scan(cc, self, identity, join, results, inclusive)
        }
    }

    /// Writes the first element of `total`.
    pub fn reduce<U: Scalar>(
        self,
        cc: &mut ComputeContext<'_>,
        identity: A,
        join: Closure<fn(A, A) -> A, impl Code>,
        total: ViewMut<'_, U>,
    ) -> Result<()> {
        let span = super::reduce::span_for(self.len);
        if self.len <= span {
            return self.reduce_spans(cc, identity, join, total, span);
        }
        let mut parts = cc.scratch::<A>(self.len.div_ceil(span))?;
        self.reduce_spans(cc, identity, join, parts.as_view_mut(), span)?;
        Terms::of(parts.as_view()).reduce_spans(cc, identity, join, total, super::reduce::MOST_PARTS)
    }

    /// `span` is a multiple of 4096.
    fn reduce_spans<U: Scalar>(
        self,
        cc: &mut ComputeContext<'_>,
        identity: A,
        join: Closure<fn(A, A) -> A, impl Code>,
        totals: ViewMut<'_, U>,
        span: usize,
    ) -> Result<()> {
        if cooperates(cc.device(), 0) {
            together::reduce_spans(cc, self, identity, join, totals, span)
        } else {
            alone::reduce_spans(cc, self, identity, join, totals, span)
        }
    }
}

/// Writes those of `len` items that are there to `kept`, and their number to the first element of `count`.
pub(super) fn compact<T: BufferElement<Host = T> + Storable>(
    cc: &mut ComputeContext<'_>,
    len: usize,
    item: Closure<fn(usize) -> Option<T>, impl Code>,
    kept: ViewMut<'_, T>,
    mut count: ViewMut<'_, usize>,
) -> Result<()> {
    if len == 0 {
        cc.fill(&mut count.view_mut(..1)?, 0)
    } else if cooperates(cc.device(), 0) {
        together::compact(cc, len, item, kept, count)
    } else {
        alone::compact(cc, len, item, kept, count)
    }
}
