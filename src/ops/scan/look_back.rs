//! How a group learns the total of the tiles before its own, without depending on any other group's progress.
//!
//! The totals form a fixed tree of cells in global memory. Each group publishes its tile's, and the last of 32 cells
//! also their parent's. A group joins the earlier siblings of its cell at each level, always in one order, so floats
//! keep their bits. It waits a bounded time for them, and then computes what is missing just as its owner would have:
//! the decoupled fallback of Smith, Levien and Owens (SPAA 2025).

use super::operator::{Board, Operator};
use crate::ops::GROUP;
use crate::prelude::*;

/// How often a work-item looks for a cell. That takes far longer than a running group needs for its tile.
const PATIENCE: u32 = 200;

const CHILD_BITS: u32 = 5;
const CHILDREN: u32 = 1 << CHILD_BITS;
/// A work-item for each sibling at each level.
const LEVELS: u32 = GROUP as u32 / CHILDREN;
/// Atomics order nothing, so each word of a cell has this flag above its 16 bits of the value.
const PUBLISHED: u32 = 1 << 16;

/// They must start as zeros.
pub(super) fn words_for<A>(tiles: usize) -> usize {
    2 * tiles * size_of::<A>().div_ceil(2)
}

/// The total of `CHILDREN.pow(level)` tiles. At the level `LEVELS` it is that of all before the tile `index`.
#[derive(Clone, Copy, DeviceType)]
struct Cell {
    level: u32,
    index: u32,
}

#[device]
impl Cell {
    /// The cells that it is made of are in the order of the work-items.
    fn part(self, id: u32) -> (Self, bool) {
        if self.level == LEVELS {
            let level = LEVELS - 1 - id / CHILDREN;
            let above_own = (self.index as u64 >> (level * CHILD_BITS)) as u32;
            (
                Self { level, index: above_own / CHILDREN * CHILDREN + id % CHILDREN },
                id % CHILDREN < above_own % CHILDREN,
            )
        } else {
            (Self { level: self.level - 1, index: self.index * CHILDREN + id }, id < CHILDREN)
        }
    }

    /// Each level has half the room of the one below. The clamp changes nothing, but lets the host prove the access.
    fn word<'a, A>(self, kc: &KernelContext, cells: &'a [Atomic<u32>], word: usize) -> &'a Atomic<u32> {
        let room = 2 * kc.group_count().x as u32;
        let place = room - (room >> self.level) + self.index;
        &cells[((place * size_of::<A>().div_ceil(2) as u32) as usize + word).min(cells.len() - 1)]
    }

    fn publish<A: Scalar>(self, kc: &KernelContext, cells: &[Atomic<u32>], value: A) {
        let word = kc.local_id().x;
        if word < size_of::<A>().div_ceil(2) {
            self.word::<A>(kc, cells, word).store((to_bits(value) >> (16 * word)) as u16 as u32 | PUBLISHED);
        }
    }

    fn read<A: Scalar>(self, kc: &KernelContext, cells: &[Atomic<u32>], patience: u32) -> Option<A> {
        for _ in 0..patience {
            let (mut bits, mut flags) = (0u64, PUBLISHED);
            #[unroll]
            for word in 0..size_of::<A>().div_ceil(2) {
                let found = self.word::<A>(kc, cells, word).load();
                (bits, flags) = (bits | (found as u16 as u64) << (16 * word), flags & found);
            }
            if flags != 0 {
                return Some(from_bits::<A>(bits));
            }
        }
        None
    }

    /// Its value, or else the first part that is missing.
    fn gather<A: Scalar>(
        self,
        kc: &KernelContext,
        cells: &[Atomic<u32>],
        board: &mut Board<A>,
        operator: &Operator<A, impl Fn(A, A) -> A>,
        patience: u32,
    ) -> Result<A, Self> {
        let id = kc.local_id().x as u32;
        let (part, exists) = self.part(id);
        let found = if exists { part.read::<A>(kc, cells, patience) } else { Some(operator.identity) };
        let missing = kc.group_reduce(if found.is_some() { u32::MAX } else { id }, Combine::Min);
        let all =
            operator.across_sub_groups(kc, board, operator.across_lanes(kc, found.unwrap_or(operator.identity)).1).1;
        if missing == u32::MAX { Ok(all) } else { Err(self.part(missing).0) }
    }
}

#[device]
fn to_bits<A: Scalar>(value: A) -> u64 {
    if A::__IS_INT {
        value.cast::<u64>()
    } else if size_of::<A>() == 4 {
        value.cast::<f32>().to_bits() as u64
    } else {
        value.cast::<f64>().to_bits()
    }
}

#[device]
fn from_bits<A: Scalar>(bits: u64) -> A {
    if A::__IS_INT {
        bits.cast::<A>()
    } else if size_of::<A>() == 4 {
        f32::from_bits(bits as u32).cast::<A>()
    } else {
        f64::from_bits(bits).cast::<A>()
    }
}

/// Publishes the total of the group's tile, and returns that of all the earlier ones. `total_of` computes one of those.
#[device]
pub(super) fn look_back<A: Scalar>(
    kc: &KernelContext,
    cells: &[Atomic<u32>],
    board: &mut Board<A>,
    operator: &Operator<A, impl Fn(A, A) -> A>,
    total: A,
    total_of: impl Fn(usize, &mut Board<A>) -> A,
) -> A {
    let own = kc.group_id().x as u32;
    let (mut cell, mut value, mut patience) = (Cell { level: 0, index: own }, total, PATIENCE);
    // Any cell below its level is one that the group computes for another.
    let mut goal = cell;
    while cell.level < LEVELS {
        cell.publish(kc, cells, value);
        if cell.level == goal.level {
            let parent = Cell { level: goal.level + 1, index: goal.index / CHILDREN };
            goal = if goal.index % CHILDREN == CHILDREN - 1 { parent } else { Cell { level: LEVELS, index: own } };
        }
        cell = goal;
        value = loop {
            match cell.gather(kc, cells, board, operator, patience) {
                Ok(all) => break all,
                Err(missing) => (cell, patience) = (missing, 1),
            }
            if cell.level == 0 {
                break total_of(cell.index.min(own) as usize, board);
            }
        };
    }
    value
}
