//! Prefix sums: add up each tile, scan those totals, then scan each tile from its own offset.
//!
//! That reads the input twice. The one-pass methods have groups wait for each other, which can hang an Intel GPU.

use super::reduce::{SUM, reduce_spans};
use super::{GROUP, cooperates, is_half, require_same_len};
use crate::Result;
use crate::prelude::*;

/// The runs of four elements that a work-item takes.
const QUADS: usize = 4;
const TILE: usize = GROUP * QUADS * 4;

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
    if const { is_half::<T>() } { scan::<T, f32>(cc, x, sums, inclusive) } else { scan::<T, T>(cc, x, sums, inclusive) }
}

fn scan<T: Scalar, A: Scalar>(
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
    if cooperates(cc.device(), 0) {
        cc.dispatch(NdRange::d1(tiles * GROUP), scan_together::<T, A>(x, &offsets, &mut sums, inclusive))
    } else {
        cc.dispatch(NdRange::d1(tiles), scan_alone::<T, A>(x, &offsets, &mut sums, inclusive))
    }
}

/// The remainder changes nothing, but lets the host prove the accesses in range for any sub-group size.
#[device]
fn quad_start(tile: usize, quad: usize) -> usize {
    tile * TILE + quad % (TILE / 4) * 4
}

/// Each sub-group takes a stretch of the tile in `QUADS` rounds, so that neighbours touch neighbouring memory.
#[kernel(local = [GROUP])]
fn scan_together<T: Scalar, A: Scalar>(
    kc: &KernelContext,
    x: &[T],
    offsets: &[A],
    sums: &mut [T],
    #[specialize] inclusive: bool,
) {
    // Backwards, since the cache still holds the tiles that were added up last.
    let tile = kc.group_count().x - 1 - kc.group_id().x;
    let (id, width) = (kc.local_id().x, kc.sub_group_size());
    let first_quad = id / width * width * QUADS + id % width;
    let is_whole = tile < x.len() / TILE;
    let offset = if tile == 0 { A::ZERO } else { offsets[tile] };

    let mut quads = [[T::ZERO; 4]; QUADS];
    if is_whole {
        #[unroll]
        for round in 0..QUADS {
            quads[round] = *x.array_at::<4>(quad_start(tile, first_quad + round * width));
        }
    } else {
        #[unroll]
        for round in 0..QUADS {
            #[unroll]
            for j in 0..4 {
                let at = quad_start(tile, first_quad + round * width) + j;
                quads[round][j] = if at < x.len() { x[at] } else { T::ZERO };
            }
        }
    }

    let mut within_stretch = [[A::ZERO; 4]; QUADS];
    let mut carry = A::ZERO;
    #[unroll]
    for round in 0..QUADS {
        let mut own = [A::ZERO; 5];
        #[unroll]
        for j in 0..4 {
            own[j + 1] = own[j] + quads[round][j].cast::<A>();
        }
        let before = carry + kc.sub_group_scan_exclusive(own[4], Combine::Add);
        carry = kc.sub_group_broadcast(before + own[4], width - 1);
        #[unroll]
        for j in 0..4 {
            within_stretch[round][j] = before + if inclusive { own[j + 1] } else { own[j] };
        }
    }
    // Only the last lane speaks for its stretch, so that all lanes get the sum of the earlier stretches.
    let spoken = if id % width == width - 1 { carry } else { A::ZERO };
    let before = offset + kc.sub_group_broadcast(kc.group_scan_exclusive(spoken, Combine::Add), 0);

    #[unroll]
    for round in 0..QUADS {
        let (at, mut quad) = (quad_start(tile, first_quad + round * width), [T::ZERO; 4]);
        #[unroll]
        for j in 0..4 {
            quad[j] = (before + within_stretch[round][j]).cast::<T>();
        }
        if is_whole {
            *sums.array_at_mut::<4>(at) = quad;
        } else {
            #[unroll]
            for j in 0..4 {
                if at + j < sums.len() {
                    sums[at + j] = quad[j];
                }
            }
        }
    }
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
