//! The scan for GPUs, in one pass: a group scans its tile in registers, and [looks back](super::look_back) for the
//! rest.
//!
//! Only [`load`], [`load_part`] and [`store`] touch the data, and only [`join`] and [`nothing`] know the operator,
//! which need not commute.

use super::look_back::{look_back, words_for};
use crate::Result;
use crate::ops::{GROUP, has_many_registers};
use crate::prelude::*;

/// The runs of four elements that a work-item takes, at most.
const MOST_QUADS: usize = 16;
const MOST_SUB_GROUPS: usize = GROUP / 8;

/// Where sub-groups show each other their totals.
pub(super) type Board<A> = Local<A, MOST_SUB_GROUPS>;

pub(super) fn scan<T: Scalar, A: Scalar>(
    cc: &mut ComputeContext<'_>,
    x: View<'_, T>,
    mut sums: ViewMut<'_, T>,
    inclusive: bool,
) -> Result<()> {
    // Larger tiles look back less often, but it takes many elements to fill a device with them.
    let most_quads = match x.len() {
        _ if !has_many_registers(cc.device()) => 4,
        ..0x100_0000 => MOST_QUADS / 2,
        _ => MOST_QUADS,
    };
    let quads = most_quads * 4 / size_of::<A>().max(4);
    let tiles = x.len().div_ceil(GROUP * quads * 4);
    let mut cells = if tiles > 1 { cc.scratch_zeroed::<u32>(words_for::<A>(tiles))? } else { cc.scratch(0)? };
    let launch = scan_together::<T, A>(x, &mut sums, &mut cells, quads, inclusive, tiles > 1);
    cc.dispatch(NdRange::d1(tiles * GROUP), launch)
}

#[device]
fn join<A: Scalar>(earlier: A, later: A) -> A {
    earlier + later
}

#[device]
pub(super) fn nothing<A: Scalar>() -> A {
    A::ZERO
}

/// Each sub-group takes a stretch of the tile in rounds, so that neighbours touch neighbouring memory.
#[device]
fn quad_start(kc: &KernelContext, tile: usize, round: usize, quads: usize) -> usize {
    let (id, width) = (kc.local_id().x, kc.sub_group_size());
    // The clamp changes nothing, but lets the host prove the accesses in range for any sub-group size.
    (tile * quads * GROUP + ((id / width * quads + round) * width + id % width).min(quads * GROUP - 1)) * 4
}

#[device]
fn load<T: Scalar, A: Scalar>(x: &[T], at: usize) -> [A; 4] {
    Vector::<T, 4>::load(x, at).cast::<A>().to_array()
}

/// What lies past the end reaches no result.
#[device]
fn load_part<T: Scalar, A: Scalar>(x: &[T], at: usize) -> [A; 4] {
    let last = x.len() - 1;
    Vector::new([x[at.min(last)], x[(at + 1).min(last)], x[(at + 2).min(last)], x[(at + 3).min(last)]])
        .cast::<A>()
        .to_array()
}

#[device]
fn store<T: Scalar, A: Scalar>(sums: &mut [T], at: usize, quad: [A; 4], is_whole: bool) {
    let quad = Vector::new(quad).cast::<T>();
    if is_whole {
        quad.store(sums, at);
    } else {
        #[unroll]
        for j in 0..4 {
            if at + j < sums.len() {
                sums[at + j] = quad[j];
            }
        }
    }
}

/// The values of the lanes before this one, and those of all.
#[device]
pub(super) fn across_lanes<A: Scalar>(kc: &KernelContext, own: A) -> (A, A) {
    let (lane, mut through) = (kc.lane(), own);
    #[unroll]
    for step in 0..kc.sub_group_size().ilog2() {
        let earlier = kc.sub_group_shuffle(through, lane.wrapping_sub(1 << step));
        through = if lane >= 1 << step { join(earlier, through) } else { through };
    }
    // The first lane gets the last one's.
    let rotated = kc.sub_group_shuffle(through, lane.wrapping_sub(1));
    (if lane == 0 { nothing::<A>() } else { rotated }, kc.sub_group_broadcast(through, kc.sub_group_size() - 1))
}

/// The same for a value of each sub-group.
#[device]
pub(super) fn across_sub_groups<A: Scalar>(kc: &KernelContext, board: &mut Board<A>, own: A) -> (A, A) {
    let (id, width) = (kc.local_id().x, kc.sub_group_size());
    if id % width == 0 {
        board[id / width] = own;
    }
    kc.barrier();
    let (mut before, mut all) = (nothing::<A>(), board[0]);
    #[unroll]
    for other in 1..GROUP / width {
        before = if other == id / width { all } else { before };
        all = join(all, board[other]);
    }
    kc.barrier();
    (before, all)
}

/// Replaces a quad with its part of the scan of the sub-group's stretch, whose total so far it brings up to date.
#[device]
fn scan_quad<A: Scalar>(kc: &KernelContext, quad: &mut [A; 4], stretch: &mut A, inclusive: bool) {
    let mut through = *quad;
    #[unroll]
    for j in 1..4 {
        through[j] = join(through[j - 1], through[j]);
    }
    let (lanes_before, all_lanes) = across_lanes(kc, through[3]);
    let before = join(*stretch, lanes_before);
    #[unroll]
    for j in 0..4 {
        let count = if inclusive { j + 1 } else { j };
        quad[j] = if count == 0 { before } else { join(before, through[count - 1]) };
    }
    *stretch = join(*stretch, all_lanes);
}

/// The total of an earlier tile, with the bits that its own group finds.
#[device]
pub(super) fn total_of<T: Scalar, A: Scalar>(
    kc: &KernelContext,
    x: &[T],
    board: &mut Board<A>,
    tile: usize,
    quads: usize,
) -> A {
    let mut stretch = nothing::<A>();
    for round in 0..quads {
        let mut quad = load_part::<T, A>(x, quad_start(kc, tile.min(kc.group_id().x), round, quads));
        scan_quad(kc, &mut quad, &mut stretch, true);
    }
    across_sub_groups(kc, board, stretch).1
}

#[kernel(local = [GROUP])]
fn scan_together<T: Scalar, A: Scalar>(
    kc: &KernelContext,
    x: &[T],
    sums: &mut [T],
    cells: &[Atomic<u32>],
    #[specialize] quads: usize,
    #[specialize] inclusive: bool,
    #[specialize] looks_back: bool,
) {
    let (mut board, tile) = (kc.local::<A, MOST_SUB_GROUPS>(), kc.group_id().x);
    let is_whole = (tile + 1) * quads * GROUP * 4 <= x.len();
    let (mut values, mut stretch) = ([[nothing::<A>(); 4]; MOST_QUADS], nothing::<A>());
    if is_whole {
        #[unroll]
        for round in 0..quads {
            values[round] = load::<T, A>(x, quad_start(kc, tile, round, quads));
        }
    } else {
        #[unroll]
        for round in 0..quads {
            values[round] = load_part::<T, A>(x, quad_start(kc, tile, round, quads));
        }
    }
    #[unroll]
    for round in 0..quads {
        scan_quad(kc, &mut values[round], &mut stretch, inclusive);
    }
    let (mut before, total) = across_sub_groups(kc, &mut board, stretch);
    if looks_back {
        before = join(look_back(kc, x, cells, &mut board, total, quads), before);
    }
    #[unroll]
    for round in 0..quads {
        let [a, b, c, d] = values[round];
        let quad = [join(before, a), join(before, b), join(before, c), join(before, d)];
        store::<T, A>(sums, quad_start(kc, tile, round, quads), quad, is_whole);
    }
}
