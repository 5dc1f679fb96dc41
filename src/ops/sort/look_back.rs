//! How a group learns how many keys of each digit the tiles before its own have.
//!
//! Each tile has a cell for each digit. A work-item walks back over the counts there, until it meets a total. It waits
//! a bounded time for a cell, and then its group counts that tile itself. So no group depends on another's progress.

use super::{DIGITS, Pass};
use crate::ops::GROUP;
use crate::prelude::*;

/// The flag of a cell that has the count of its tile.
pub(super) const COUNT: u32 = 1 << 30;
/// That of one that has those of the earlier tiles too.
const TOTAL: u32 = 1 << 31;
/// How often a work-item looks in vain. That takes far longer than a running group needs to count.
const PATIENCE: u32 = 200;
/// The cells that a work-item reads before it needs the first.
const IN_FLIGHT: usize = 2;

/// The keys with the work-item's digit in the earlier tiles. `count` is those in the group's own.
#[device]
pub(super) fn look_back<B: Int>(
    kc: &KernelContext,
    keys: &[B],
    cells: &[Atomic<u32>],
    count: u32,
    tile_len: usize,
    pass: Pass,
) -> u32 {
    let recount = kc.local::<Atomic<u32>, DIGITS>();
    let (digit, own) = (kc.local_id().x, kc.group_id().x);
    let (mut tiles_left, mut earlier, mut patience) = (own as u32, 0, PATIENCE);
    loop {
        while tiles_left > 0 && patience > 0 {
            let mut found = [0; IN_FLIGHT];
            #[unroll]
            for j in 0..IN_FLIGHT {
                let tile = tiles_left.saturating_sub(j as u32 + 1) as usize;
                found[j] = cells[tile.min(own) * DIGITS + digit].load();
            }
            patience -= u32::from(found[0] == 0);
            let mut goes_on = true;
            #[unroll]
            for j in 0..IN_FLIGHT {
                goes_on &= tiles_left > 0 && found[j] != 0;
                if goes_on {
                    earlier += found[j] % COUNT;
                    tiles_left = if found[j] >= TOTAL { 0 } else { tiles_left - 1 };
                }
            }
        }
        if tiles_left == 0 {
            cells[own * DIGITS + digit].store(TOTAL | (earlier + count));
        }
        let most_left = kc.group_reduce(tiles_left, Combine::Max) as usize;
        if most_left == 0 {
            return earlier;
        }

        let late = (most_left - 1).min(own);
        for position in (digit..tile_len).step_by(GROUP) {
            recount[pass.digit(keys[(late * tile_len + position).min(keys.len() - 1)])].fetch_add(1);
        }
        kc.barrier();
        // A total that has come meanwhile is greater, and stays.
        cells[late * DIGITS + digit].fetch_max(COUNT | recount[digit].swap(0));
        kc.barrier();
        patience = 1;
    }
}
