//! What state holds before it is written, so that code which depends on it gives wrong values.

use std::sync::LazyLock;

/// A prime, so that neighbouring registers and rows do not repeat.
const PERIOD: usize = 65_521;

static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(0x6a75_6e6b);
    (0..2 * PERIOD).map(|_| random.u8(1..)).collect()
});

/// Fills `bytes` with junk that depends on `seed` and has no zero in it.
pub(crate) fn fill(bytes: &mut [u8], seed: u64) {
    for piece in bytes.chunks_mut(PERIOD) {
        piece.copy_from_slice(&period(seed)[..piece.len()]);
    }
}

fn period(seed: u64) -> &'static [u8] {
    &BYTES[(seed.wrapping_mul(0x9e37_79b9) % PERIOD as u64) as usize..][..PERIOD]
}

pub(crate) fn bytes(length: usize, seed: u64) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(length);
    while bytes.len() < length {
        bytes.extend_from_slice(&period(seed)[..PERIOD.min(length - bytes.len())]);
    }
    bytes
}
