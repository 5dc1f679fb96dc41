//! The scan for CPUs: add up each tile, scan those totals, and then let one work-item walk each tile from its offset.

use crate::Result;
use crate::ops::reduce::{SUM, reduce_spans};
use crate::prelude::*;

const TILE: usize = 4096;

pub(super) fn scan<T: Scalar, A: Scalar>(
    cc: &mut ComputeContext<'_>,
    x: View<'_, T>,
    mut sums: ViewMut<'_, T>,
    inclusive: bool,
) -> Result<()> {
    let tiles = x.len().div_ceil(TILE);
    let mut offsets = cc.scratch::<A>(tiles)?;
    if tiles > 1 {
        let mut totals = cc.scratch::<A>(tiles)?;
        reduce_spans::<T, A, A, SUM>(cc, x, x, totals.as_view_mut(), TILE)?;
        scan::<A, A>(cc, totals.as_view(), offsets.as_view_mut(), false)?;
    }
    cc.dispatch(NdRange::d1(tiles), scan_alone::<T, A>(x, &offsets, &mut sums, inclusive))
}

#[kernel(local = [1])]
fn scan_alone<T: Scalar, A: Scalar>(
    kc: &KernelContext,
    x: &[T],
    offsets: &[A],
    sums: &mut [T],
    #[specialize] inclusive: bool,
) {
    let tile = kc.global_id().x;
    let offset = if tile == 0 { A::ZERO } else { offsets[tile] };
    let mut before = A::ZERO;
    for at in tile * TILE..x.len().min((tile + 1) * TILE) {
        let after = before + x[at].cast::<A>();
        sums[at] = (offset + if inclusive { after } else { before }).cast::<T>();
        before = after;
    }
}
