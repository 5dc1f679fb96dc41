//! The scan for GPUs, in one pass: a group scans its tile in registers, and [looks back](super::look_back) for the
//! rest.

use super::Terms;
use super::look_back::{look_back, words_for};
use super::operator::{MOST_SUB_GROUPS, Operator};
use crate::ops::{GROUP, has_many_registers};
use crate::prelude::*;
use crate::{BufferElement, Closure, Code, Result, Storable};

/// The runs of four terms that a work-item takes, at most.
const MOST_QUADS: usize = 16;
/// Those that it has in flight in a reduction.
const IN_FLIGHT: usize = 4;

/// The quads of a work-item, the tiles, and the cells of the look-back.
fn plan<A>(cc: &mut ComputeContext<'_>, len: usize) -> Result<(usize, usize, Buffer<u32>)> {
    // Larger tiles look back less often, but it takes many elements to fill a device with them.
    let most_quads = match len {
        _ if !has_many_registers(cc.device()) => 4,
        ..0x100_0000 => MOST_QUADS / 2,
        _ => MOST_QUADS,
    };
    let quads = most_quads * 4 / size_of::<A>().max(4);
    let tiles = len.div_ceil(GROUP * quads * 4);
    Ok((quads, tiles, cc.scratch_zeroed(if tiles > 1 { words_for::<A>(tiles) } else { 0 })?))
}

pub(super) fn scan<A: Scalar, U: Scalar>(
    cc: &mut ComputeContext<'_>,
    Terms { len, one, four }: Terms<A, impl Code, impl Code>,
    identity: A,
    join: Closure<fn(A, A) -> A, impl Code>,
    mut results: ViewMut<'_, U>,
    inclusive: bool,
) -> Result<()> {
    let (quads, tiles, mut cells) = plan::<A>(cc, len)?;
    let launch =
        scan_together::<A, U>(&mut results, &mut cells, identity, quads, tiles > 1, inclusive, one, four, join);
    cc.dispatch(NdRange::d1(tiles * GROUP), launch)
}

pub(super) fn reduce_spans<A: Scalar, U: Scalar>(
    cc: &mut ComputeContext<'_>,
    Terms { len, one, four }: Terms<A, impl Code, impl Code>,
    identity: A,
    join: Closure<fn(A, A) -> A, impl Code>,
    mut totals: ViewMut<'_, U>,
    span: usize,
) -> Result<()> {
    let launch = reduce_together::<A, U>(&mut totals, len, span / GROUP / 4, identity, one, four, join);
    cc.dispatch(NdRange::d1(len.div_ceil(span).max(1) * GROUP), launch)
}

pub(super) fn compact<T: BufferElement<Host = T> + Storable>(
    cc: &mut ComputeContext<'_>,
    len: usize,
    item: Closure<fn(usize) -> Option<T>, impl Code>,
    mut kept: ViewMut<'_, T>,
    mut count: ViewMut<'_, usize>,
) -> Result<()> {
    let (quads, tiles, mut cells) = plan::<usize>(cc, len)?;
    let launch = compact_together::<T>(&mut kept, &mut count, &mut cells, len, quads, tiles > 1, item);
    cc.dispatch(NdRange::d1(tiles * GROUP), launch)
}

/// How `len` terms fall into tiles.
#[derive(Clone, Copy, DeviceType)]
struct Tiling {
    len: usize,
    /// Of each work-item.
    quads: usize,
}

#[device]
impl Tiling {
    fn is_whole(self, tile: usize) -> bool {
        (tile + 1) * self.quads * GROUP * 4 <= self.len
    }

    /// Each sub-group takes a stretch of the tile in rounds, so that neighbours touch neighbouring memory.
    fn quad_start(self, kc: &KernelContext, tile: usize, round: usize) -> usize {
        let (id, width, quads) = (kc.local_id().x, kc.sub_group_size(), self.quads);
        // The clamp changes nothing, but lets the host prove the accesses in range for any sub-group size.
        (tile * quads * GROUP + ((id / width * quads + round) * width + id % width).min(quads * GROUP - 1)) * 4
    }

    /// A quad that may reach past the end.
    fn part<A: Scalar>(self, start: usize, identity: A, one: &impl Fn(usize) -> A) -> [A; 4] {
        [start, start + 1, start + 2, start + 3].map(|at| if at < self.len { one(at) } else { identity })
    }

    /// Gives `store` the start of each of the work-item's quads, with its results.
    fn scan<A: Scalar>(
        self,
        kc: &KernelContext,
        cells: Option<&[Atomic<u32>]>,
        operator: &Operator<A, impl Fn(A, A) -> A>,
        inclusive: bool,
        (one, four): (&impl Fn(usize) -> A, &impl Fn(usize) -> [A; 4]),
        mut store: impl FnMut(usize, [A; 4]),
    ) {
        let (mut board, tile, identity) = (kc.local::<A, MOST_SUB_GROUPS>(), kc.group_id().x, operator.identity);
        let (mut values, mut stretch) = ([[identity; 4]; MOST_QUADS], identity);
        if self.is_whole(tile) {
            #[unroll]
            for round in 0..self.quads {
                values[round] = four(self.quad_start(kc, tile, round));
            }
        } else {
            #[unroll]
            for round in 0..self.quads {
                values[round] = self.part(self.quad_start(kc, tile, round), identity, one);
            }
        }
        #[unroll]
        for round in 0..self.quads {
            values[round] = operator.scan_quad(kc, values[round], &mut stretch, inclusive);
        }
        let (mut before, total) = operator.across_sub_groups(kc, &mut board, stretch);
        if let Some(cells) = cells {
            let earlier_tiles = look_back(kc, cells, &mut board, operator, total, |late, board| {
                // The same steps, and so the same bits, with few registers.
                let mut stretch = identity;
                for round in 0..self.quads {
                    operator.scan_quad(
                        kc,
                        self.part(self.quad_start(kc, late, round), identity, one),
                        &mut stretch,
                        true,
                    );
                }
                operator.across_sub_groups(kc, board, stretch).1
            });
            before = operator.apply(earlier_tiles, before);
        }
        #[unroll]
        for round in 0..self.quads {
            store(self.quad_start(kc, tile, round), values[round].map(|own| operator.apply(before, own)));
        }
    }
}

#[kernel(local = [GROUP])]
fn scan_together<A: Scalar, U: Scalar>(
    kc: &KernelContext,
    results: &mut [U],
    cells: &[Atomic<u32>],
    identity: A,
    #[specialize] quads: usize,
    #[specialize] looks_back: bool,
    #[specialize] inclusive: bool,
    one: impl Fn(usize) -> A,
    four: impl Fn(usize) -> [A; 4],
    join: impl Fn(A, A) -> A,
) {
    let (tiling, operator) = (Tiling { len: results.len(), quads }, Operator { identity, join });
    tiling.scan(kc, looks_back.then_some(cells), &operator, inclusive, (&one, &four), |start, quad| {
        let quad = Vector::new(quad).cast::<U>();
        if tiling.is_whole(kc.group_id().x) {
            quad.store(results, start);
        } else {
            #[unroll]
            for j in 0..4 {
                if start + j < tiling.len {
                    results[start + j] = quad[j];
                }
            }
        }
    });
}

/// It computes each item twice, the second time from the cache, to save registers.
#[kernel(local = [GROUP])]
fn compact_together<T: Copy>(
    kc: &KernelContext,
    kept: &mut [T],
    count: &mut [usize],
    cells: &[Atomic<u32>],
    len: usize,
    #[specialize] quads: usize,
    #[specialize] looks_back: bool,
    item: impl Fn(usize) -> Option<T>,
) {
    let operator = Operator { identity: 0usize, join: |earlier: usize, later: usize| earlier + later };
    let one = |at: usize| usize::from(item(at).is_some());
    let four = |at: usize| [one(at), one(at + 1), one(at + 2), one(at + 3)];
    Tiling { len, quads }.scan(kc, looks_back.then_some(cells), &operator, true, (&one, &four), |start, through| {
        #[unroll]
        for j in 0..4 {
            if start + j < len {
                if let Some(value) = item(start + j) {
                    kept[through[j] - 1] = value;
                }
                if start + j + 1 == len {
                    count[0] = through[j];
                }
            }
        }
    });
}

#[kernel(local = [GROUP])]
fn reduce_together<A: Scalar, U: Scalar>(
    kc: &KernelContext,
    totals: &mut [U],
    len: usize,
    quads: usize,
    identity: A,
    one: impl Fn(usize) -> A,
    four: impl Fn(usize) -> [A; 4],
    join: impl Fn(A, A) -> A,
) {
    let (tiling, operator, tile) = (Tiling { len, quads }, Operator { identity, join }, kc.group_id().x);
    let (mut board, mut stretch) = (kc.local::<A, MOST_SUB_GROUPS>(), identity);
    for first in (0..quads).step_by(IN_FLIGHT) {
        let starts: [usize; IN_FLIGHT] = std::array::from_fn(|round| tiling.quad_start(kc, tile, first + round));
        let values =
            if tiling.is_whole(tile) { starts.map(&four) } else { starts.map(|at| tiling.part(at, identity, &one)) };
        #[unroll]
        for round in 0..IN_FLIGHT {
            operator.scan_quad(kc, values[round], &mut stretch, true);
        }
    }
    let total = operator.across_sub_groups(kc, &mut board, stretch).1;
    if kc.local_id().x == 0 {
        totals[tile] = total.cast::<U>();
    }
}
