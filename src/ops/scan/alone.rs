//! The scan for CPUs: reduce each tile, scan those totals, and then let one work-item walk each tile from its offset.

use super::{Terms, addition};
use crate::prelude::*;
use crate::{BufferElement, Closure, Code, Result, Storable};

const TILE: usize = 4096;

/// The total of the tiles before each but the first.
fn offsets<A: Scalar>(
    cc: &mut ComputeContext<'_>,
    terms: Terms<A, impl Code, impl Code>,
    identity: A,
    join: Closure<fn(A, A) -> A, impl Code>,
) -> Result<Buffer<A>> {
    let tiles = terms.len.div_ceil(TILE);
    let mut offsets = cc.scratch::<A>(tiles)?;
    if tiles > 1 {
        let mut totals = cc.scratch::<A>(tiles)?;
        reduce_spans(cc, terms, identity, join, totals.as_view_mut(), TILE)?;
        scan(cc, Terms::of(totals.as_view()), identity, join, offsets.as_view_mut(), false)?;
    }
    Ok(offsets)
}

pub(super) fn scan<A: Scalar, U: Scalar>(
    cc: &mut ComputeContext<'_>,
    terms: Terms<A, impl Code, impl Code>,
    identity: A,
    join: Closure<fn(A, A) -> A, impl Code>,
    mut results: ViewMut<'_, U>,
    inclusive: bool,
) -> Result<()> {
    let offsets = offsets(cc, terms, identity, join)?;
    let launch = scan_alone::<A, U>(&mut results, &offsets, identity, inclusive, terms.one, join);
    cc.dispatch(NdRange::d1(offsets.len()), launch)
}

pub(super) fn reduce_spans<A: Scalar, U: Scalar>(
    cc: &mut ComputeContext<'_>,
    Terms { len, one, four }: Terms<A, impl Code, impl Code>,
    identity: A,
    join: Closure<fn(A, A) -> A, impl Code>,
    mut totals: ViewMut<'_, U>,
    span: usize,
) -> Result<()> {
    let launch = reduce_alone::<A, U>(&mut totals, len, span / 4, identity, one, four, join);
    cc.dispatch(NdRange::d1(len.div_ceil(span).max(1)), launch)
}

pub(super) fn compact<T: BufferElement<Host = T> + Storable>(
    cc: &mut ComputeContext<'_>,
    len: usize,
    item: Closure<fn(usize) -> Option<T>, impl Code>,
    mut kept: ViewMut<'_, T>,
    mut count: ViewMut<'_, usize>,
) -> Result<()> {
    let offsets = offsets(cc, Terms::new(len, closure!(|at: usize| usize::from((item)(at).is_some()))), 0, addition())?;
    cc.dispatch(NdRange::d1(offsets.len()), compact_alone::<T>(&mut kept, &mut count, &offsets, len, item))
}

#[kernel(local = [1])]
fn scan_alone<A: Scalar, U: Scalar>(
    kc: &KernelContext,
    results: &mut [U],
    offsets: &[A],
    identity: A,
    #[specialize] inclusive: bool,
    one: impl Fn(usize) -> A,
    join: impl Fn(A, A) -> A,
) {
    let tile = kc.global_id().x;
    let (offset, mut before) = (if tile == 0 { identity } else { offsets[tile] }, identity);
    for at in tile * TILE..results.len().min((tile + 1) * TILE) {
        let after = join(before, one(at));
        results[at] = join(offset, if inclusive { after } else { before }).cast::<U>();
        before = after;
    }
}

#[kernel(local = [1])]
fn reduce_alone<A: Scalar, U: Scalar>(
    kc: &KernelContext,
    totals: &mut [U],
    len: usize,
    quads: usize,
    identity: A,
    one: impl Fn(usize) -> A,
    four: impl Fn(usize) -> [A; 4],
    join: impl Fn(A, A) -> A,
) {
    let (span, mut total) = (kc.global_id().x, identity);
    for quad in span * quads..(len / 4).min((span + 1) * quads) {
        let [a, b, c, d] = four(quad * 4);
        total = join(total, join(join(a, b), join(c, d)));
    }
    if span + 1 == kc.global_size().x {
        for at in len / 4 * 4..len {
            total = join(total, one(at));
        }
    }
    totals[span] = total.cast::<U>();
}

#[kernel(local = [1])]
fn compact_alone<T: Copy>(
    kc: &KernelContext,
    kept: &mut [T],
    count: &mut [usize],
    offsets: &[usize],
    len: usize,
    item: impl Fn(usize) -> Option<T>,
) {
    let tile = kc.global_id().x;
    let mut next = if tile == 0 { 0 } else { offsets[tile] };
    for at in tile * TILE..len.min((tile + 1) * TILE) {
        if let Some(value) = item(at) {
            kept[next] = value;
            next += 1;
        }
    }
    if tile + 1 == kc.global_size().x {
        count[0] = next;
    }
}
