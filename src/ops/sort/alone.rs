//! A pass of the sort for CPUs: one work-item walks each tile.

use super::{DIGITS, Pass};
use crate::prelude::*;

pub(super) const TILE: usize = 1 << 15;

#[kernel(local = [1])]
pub(super) fn count_digits<B: Int>(kc: &KernelContext, keys: &[B], counts: &mut [usize], pass: Pass) {
    let (tile, mut own) = (kc.global_id().x, [0u32; DIGITS]);
    for at in tile * TILE..keys.len().min((tile + 1) * TILE) {
        own[pass.digit(keys[at])] += 1;
    }
    for digit in 0..DIGITS {
        counts[digit * kc.global_size().x + tile] = own[digit] as usize;
    }
}

#[kernel(local = [1])]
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
    let (tile, mut next) = (kc.global_id().x, [0usize; DIGITS]);
    for digit in 0..DIGITS {
        next[digit] = starts[digit * kc.global_size().x + tile];
    }
    for at in tile * TILE..keys.len().min((tile + 1) * TILE) {
        let key = keys[at];
        let digit = pass.digit(key);
        let to = next[digit];
        next[digit] = to + 1;
        to_keys[to] = key;
        if pairs {
            to_values[to] = values[at];
        }
    }
}
