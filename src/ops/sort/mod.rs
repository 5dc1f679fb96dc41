//! A stable radix sort, a byte at a time from the lowest: count each tile's digits, scan the counts, then scatter.

mod alone;
mod together;

use super::{GROUP, cooperates, exclusive_sum, require_same_len};
use crate::Result;
use crate::prelude::*;

const DIGITS: usize = 256;

/// Sorts `keys` in ascending order. Floats are ordered as by `total_cmp`: `-0.0` before `0.0`, and NaNs at the ends.
///
/// It takes scratch memory of about the size of `keys`.
pub fn sort<K: Scalar>(cc: &mut ComputeContext<'_>, keys: &mut impl AsViewMut<K>) -> Result<()> {
    let mut no_values = cc.scratch::<u32>(0)?;
    sort_by_bits(cc, keys.as_view_mut(), no_values.as_view_mut())
}

/// Sorts `keys` as [`sort`] does and moves `values`, of the same length, with them. Equal keys keep their order.
pub fn sort_pairs<K: Scalar, V: Scalar>(
    cc: &mut ComputeContext<'_>,
    keys: &mut impl AsViewMut<K>,
    values: &mut impl AsViewMut<V>,
) -> Result<()> {
    let (keys, values) = (keys.as_view_mut(), values.as_view_mut());
    require_same_len("sort_pairs", [("keys", keys.len()), ("values", values.len())])?;
    sort_by_bits(cc, keys, values)
}

/// Which byte of a key a pass sorts by, and the bits to flip in it so that it orders as an unsigned number.
#[derive(Clone, Copy, DeviceType)]
struct Pass {
    shift: u32,
    flip_if_positive: u32,
    flip_if_negative: u32,
}

#[device]
impl Pass {
    fn digit<B: Int>(&self, key: B) -> usize {
        let flip = if key >> (B::BITS - 1) == B::ZERO { self.flip_if_positive } else { self.flip_if_negative };
        ((key >> self.shift).cast::<u32>() ^ flip) as usize % DIGITS
    }
}

fn passes<K: Scalar>() -> impl Iterator<Item = Pass> {
    (0..size_of::<K>()).map(|byte| {
        let sign = if byte + 1 == size_of::<K>() && K::LOWEST < K::ZERO { 0x80 } else { 0 };
        Pass { shift: byte as u32 * 8, flip_if_positive: sign, flip_if_negative: if K::__IS_INT { sign } else { 0xff } }
    })
}

fn sort_by_bits<K: Scalar, V: Scalar>(
    cc: &mut ComputeContext<'_>,
    keys: ViewMut<'_, K>,
    values: ViewMut<'_, V>,
) -> Result<()> {
    if keys.len() < 2 {
        Ok(())
    } else if const { size_of::<K>() == 1 } {
        sort_bits::<u8, V>(cc, keys.cast()?, values, &mut passes::<K>())
    } else if const { size_of::<K>() == 2 } {
        sort_bits::<u16, V>(cc, keys.cast()?, values, &mut passes::<K>())
    } else if const { size_of::<K>() == 4 } {
        sort_bits::<u32, V>(cc, keys.cast()?, values, &mut passes::<K>())
    } else {
        sort_bits::<u64, V>(cc, keys.cast()?, values, &mut passes::<K>())
    }
}

/// `values` is empty if there are none.
fn sort_bits<B: Int, V: Scalar>(
    cc: &mut ComputeContext<'_>,
    mut keys: ViewMut<'_, B>,
    mut values: ViewMut<'_, V>,
    passes: &mut dyn Iterator<Item = Pass>,
) -> Result<()> {
    let (mut other_keys, mut other_values) = (cc.scratch::<B>(keys.len())?, cc.scratch::<V>(values.len())?);
    let (mut other_keys, mut other_values) = (other_keys.as_view_mut(), other_values.as_view_mut());
    while let Some(pass) = passes.next() {
        distribute(cc, keys.as_view(), values.as_view(), &mut other_keys, &mut other_values, pass)?;
        if let Some(pass) = passes.next() {
            distribute(cc, other_keys.as_view(), other_values.as_view(), &mut keys, &mut values, pass)?;
        } else {
            cc.copy(&other_keys, &mut keys)?;
            cc.copy(&other_values, &mut values)?;
        }
    }
    Ok(())
}

fn distribute<B: Int, V: Scalar>(
    cc: &mut ComputeContext<'_>,
    keys: View<'_, B>,
    values: View<'_, V>,
    to_keys: &mut ViewMut<'_, B>,
    to_values: &mut ViewMut<'_, V>,
    pass: Pass,
) -> Result<()> {
    let (is_gpu, pairs) = (cooperates(cc.device(), together::LOCAL_BYTES), !values.is_empty());
    let tiles = keys.len().div_ceil(if is_gpu { together::TILE } else { alone::TILE });
    // Ordered by digit and then by tile, so that the scan gives where each tile's keys of each digit go.
    let (mut counts, mut starts) = (cc.scratch::<usize>(DIGITS * tiles)?, cc.scratch::<usize>(DIGITS * tiles)?);
    let range = NdRange::d1(if is_gpu { tiles * GROUP } else { tiles });
    if is_gpu {
        cc.dispatch(range, together::count_digits::<B>(keys, &mut counts, pass))?;
        exclusive_sum(cc, &counts, &mut starts)?;
        cc.dispatch(range, together::scatter::<B, V>(keys, values, &starts, to_keys, to_values, pass, pairs))
    } else {
        cc.dispatch(range, alone::count_digits::<B>(keys, &mut counts, pass))?;
        exclusive_sum(cc, &counts, &mut starts)?;
        cc.dispatch(range, alone::scatter::<B, V>(keys, values, &starts, to_keys, to_values, pass, pairs))
    }
}
