//! What the tests of the whole runtime share.

use std::time::Duration;

use zehat::prelude::*;
use zehat::{Error, ErrorKind, Result};

pub const LEN: usize = 256;

/// Steps do not commute, so the result shows their order. The host proves its index.
#[kernel]
pub fn step(kc: &KernelContext, data: &mut [u32], add: u32) {
    let i = kc.global_id().x;
    data[i] = 3 * data[i] + add;
}

/// Its check stays, so it needs a fault record.
#[kernel]
pub fn gather(kc: &KernelContext, table: &[u32], indices: &[u32], out: &mut [u32]) {
    let i = kc.global_id().x;
    out[i] = table[indices[i] as usize];
}

/// The time limit turns a hang into a failure of the test.
pub fn accelerator() -> zehat::Builder<'static> {
    Accelerator::builder().device("level-zero").time_limit(Duration::from_secs(60))
}

/// Runs one step on a new buffer, and checks the result.
pub fn compute_on(acc: &Accelerator) -> Result<()> {
    let mut data = acc.buffer_from(&[1u32; LEN])?;
    acc.compute(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, 4)))?;
    assert_eq!(*data.read()?, [7; LEN]);
    Ok(())
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, kind: ErrorKind, words: &str) -> Error {
    let Err(error) = result else { panic!("wanted {kind:?} with {words:?}, got a success") };
    let has_both = error.kind() == kind && error.to_string().contains(words);
    assert!(has_both, "wanted {kind:?} with {words:?}, got {:?}: {error}", error.kind());
    error
}
