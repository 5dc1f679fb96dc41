//! A pass of the sort for GPUs. A group first orders its tile in local memory, so that it writes runs of neighbours.

use super::{DIGITS, Pass};
use crate::ops::GROUP;
use crate::prelude::*;

/// The keys of one work-item. It is also the number of values that half a digit has.
const RUN: usize = 16;
pub(super) const TILE: usize = GROUP * RUN;
const PADDED_TILE: usize = GROUP * (RUN + 1);
/// With some room for the scan.
pub(super) const LOCAL_BYTES: usize = PADDED_TILE * (4 + 2) + DIGITS * 8 + GROUP * 8;

const _: () = assert!(GROUP == DIGITS, "each work-item looks after one digit");

/// Where a position of the tile is kept. A gap after each run puts the work-items' runs in different banks.
#[device]
fn padded(position: usize) -> usize {
    position + position / RUN
}

#[kernel(local = [GROUP])]
pub(super) fn count_digits<B: Int>(kc: &KernelContext, keys: &[B], counts: &mut [usize], pass: Pass) {
    let shared = kc.local::<Atomic<u32>, DIGITS>();
    let (id, tile) = (kc.local_id().x, kc.group_id().x);
    let mut own = [B::ZERO; RUN];
    #[unroll]
    for round in 0..RUN {
        own[round] = keys[(tile * TILE + round * GROUP + id).min(keys.len() - 1)];
    }
    #[unroll]
    for round in 0..RUN {
        if tile * TILE + round * GROUP + id < keys.len() {
            shared[pass.digit(own[round])].fetch_add(1);
        }
    }
    kc.barrier();
    counts[id * kc.group_count().x + tile] = shared[id].load() as usize;
}

/// Orders `entries` by the four bits at `shift`, keeping the order of equals.
#[device]
fn split(kc: &KernelContext, entries: &mut Local<u32, PADDED_TILE>, ranks: &mut Local<u16, PADDED_TILE>, shift: u32) {
    let id = kc.local_id().x;
    // `ranks` counts by value and then by work-item, so its scan gives where each one's entries of each value go.
    #[unroll]
    for value in 0..RUN {
        ranks[padded(value * GROUP + id)] = 0;
    }
    let (mut own, mut among_own) = ([0u32; RUN], [0u16; RUN]);
    #[unroll]
    for j in 0..RUN {
        own[j] = entries[id * (RUN + 1) + j];
        let counter = padded((own[j] >> shift) as usize % RUN * GROUP + id);
        among_own[j] = ranks[counter];
        ranks[counter] = among_own[j] + 1;
    }
    kc.barrier();

    let (mut before, mut total) = ([0u32; RUN], 0u32);
    #[unroll]
    for j in 0..RUN {
        before[j] = total;
        total += ranks[id * (RUN + 1) + j] as u32;
    }
    let earlier = kc.group_scan_exclusive(total, Combine::Add);
    #[unroll]
    for j in 0..RUN {
        ranks[id * (RUN + 1) + j] = (earlier + before[j]) as u16;
    }
    kc.barrier();

    #[unroll]
    for j in 0..RUN {
        let rank = ranks[padded((own[j] >> shift) as usize % RUN * GROUP + id)] + among_own[j];
        entries[padded(rank as usize % TILE)] = own[j];
    }
    kc.barrier();
}

#[kernel(local = [GROUP])]
pub(super) fn scatter<B: Int, V: Scalar>(
    kc: &KernelContext,
    keys: &[B],
    values: &[V],
    starts: &[usize],
    to_keys: &mut [B],
    to_values: &mut [V],
    pass: Pass,
    #[specialize] pairs: bool,
) {
    // An entry is a key's position in the tile, above its digit. Keys and values stay where they are until the end.
    let mut entries = kc.local::<u32, PADDED_TILE>();
    let mut ranks = kc.local::<u16, PADDED_TILE>();
    let mut displacements = kc.local::<usize, DIGITS>();
    let (id, tile) = (kc.local_id().x, kc.group_id().x);
    displacements[id] = starts[id * kc.group_count().x + tile];
    #[unroll]
    for round in 0..RUN {
        let position = round * GROUP + id;
        let at = tile * TILE + position;
        let digit = pass.digit(keys[at.min(keys.len() - 1)]);
        // What lies past the end sorts last.
        entries[padded(position)] = (position * DIGITS + if at < keys.len() { digit } else { DIGITS - 1 }) as u32;
    }
    kc.barrier();
    for half in 0..2u32 {
        split(kc, &mut entries, &mut ranks, half * 4);
    }

    #[unroll]
    for round in 0..RUN {
        let position = round * GROUP + id;
        let digit = entries[padded(position)] as usize % DIGITS;
        if entries[padded(position.max(1) - 1)] as usize % DIGITS != digit {
            displacements[digit] = displacements[digit].wrapping_sub(position);
        }
    }
    kc.barrier();

    #[unroll]
    for round in 0..RUN {
        let position = round * GROUP + id;
        let entry = entries[padded(position)] as usize;
        let from = tile * TILE + entry / DIGITS % TILE;
        if from < keys.len() {
            // The clamp changes nothing, but lets the host prove the stores in range.
            let to = displacements[entry % DIGITS].wrapping_add(position).min(keys.len() - 1);
            to_keys[to] = keys[from];
            if pairs {
                to_values[to] = values[from];
            }
        }
    }
}
