//! Tries and times candidates.

use std::time::Instant;

use crate::runtime::Device;
use crate::{Error, ErrorKind, Result};

const ROUNDS: usize = 5;

/// The candidates that pass `trial`, of which there is at least one. The others get a warning.
pub(crate) fn working<'n, C: Copy>(
    device: &Device,
    what: &str,
    candidates: &[(&'n str, C)],
    mut trial: impl FnMut(&str, C) -> Result<()>,
) -> Result<Vec<(&'n str, C)>> {
    let (mut passed, mut failure) = (Vec::new(), String::from("none fits its limits"));
    for &(name, candidate) in candidates {
        match trial(name, candidate) {
            Ok(()) => passed.push((name, candidate)),
            Err(error) if matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::Timeout) => return Err(error),
            Err(error) => {
                failure = format!("`{name}` failed: {error}");
                log::warn!("the tuner's candidate {failure}");
            }
        }
    }
    if passed.is_empty() {
        let message = format!("no {what} works on {device}, so nothing was saved; {failure}");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(passed)
}

/// The time of one run of each candidate, as they take turns. `repeat` makes so many runs, and waits for them.
pub(crate) fn median_seconds<C: Copy>(
    candidates: &[(&str, C)],
    mut repeat: impl FnMut(C, usize) -> Result<()>,
) -> Result<Vec<f64>> {
    let mut samples = vec![[0.0; ROUNDS]; candidates.len()];
    for round in 0..ROUNDS {
        for (&(_, candidate), samples) in candidates.iter().zip(&mut samples) {
            let repeats = if round == 0 { 1 } else { ((2e-3 / samples[round - 1]) as usize).clamp(1, 100) };
            let start = Instant::now();
            repeat(candidate, repeats)?;
            samples[round] = start.elapsed().as_secs_f64() / repeats as f64;
        }
    }
    samples.iter_mut().for_each(|samples| samples.sort_by(f64::total_cmp));
    Ok(samples.iter().map(|samples| samples[ROUNDS / 2]).collect())
}
