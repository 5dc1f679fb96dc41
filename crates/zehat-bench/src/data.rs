//! Random inputs, and the judgement of results.

use zehat::ops::Philox;
use zehat::prelude::*;
use zehat::{Error, Result};

use crate::Setting;

#[kernel]
fn fill_randomly(kc: &KernelContext, out: &mut [f32], seed: u64) {
    let i = kc.global_id().x;
    let mut random = Philox::new(seed, i as u64);
    out[i] = random.next_f32() * 2.0 - 1.0;
}

impl Setting<'_> {
    /// Values between -1 and 1, on the device and on the host.
    pub(crate) fn random(&self, len: usize, seed: u64) -> Result<(Buffer<f32>, Vec<f32>)> {
        let mut buffer = self.acc.buffer(len)?;
        self.acc.compute(|cc| cc.dispatch(NdRange::d1(len), fill_randomly(&mut buffer, seed)))?;
        let values = buffer.to_vec()?;
        // A device that computes nothing would go on to multiply zeros correctly.
        let mean_square = values.iter().map(|&x| f64::from(x * x)).sum::<f64>() / len as f64;
        require("the random generator", (0.2..0.5).contains(&mean_square))?;
        Ok((buffer, values))
    }
}

pub fn require(who: &str, is_right: bool) -> Result<()> {
    if is_right { Ok(()) } else { Err(Error::other(format!("{who} gave a wrong result, so it was not timed"))) }
}

/// Requires each value within `tolerance` of the exact one. A NaN is not.
pub fn require_close(who: &str, values: &[f32], exact: impl Iterator<Item = f64>, tolerance: f64) -> Result<()> {
    let close = values.iter().zip(exact).filter(|&(&value, exact)| (f64::from(value) - exact).abs() <= tolerance);
    require(who, close.count() == values.len())
}

/// What rounding may do to an `f32` sum of this many products of our random values: far less than any one of them.
pub fn rounding(terms: usize) -> f64 {
    f64::from(f32::EPSILON) * terms as f64
}

pub fn times_vector(matrix: &[f32], vector: &[f64]) -> Vec<f64> {
    matrix.chunks(vector.len()).map(|row| row.iter().zip(vector).map(|(&x, y)| f64::from(x) * y).sum()).collect()
}
