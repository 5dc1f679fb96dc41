//! Tunes a user's own kernel.

use super::invalid;
use crate::Result;
use crate::prelude::*;
use crate::tuning::{Entry, median_seconds, working};

/// What stands in the tuning file where zehat's own lines have their operation.
const OPERATION: &str = "own";
const LONGEST_NAME: usize = 64;

/// Named ways to do some work of your own, such as group sizes, `#[specialize]` values or whole kernels. The fastest
/// for each device and size is kept in the [`tuning_file`](super::tuning_file).
///
/// ```no_run
/// use zehat::{ops::Candidates, prelude::*};
///
/// #[kernel]
/// fn halve(kc: &KernelContext, x: &mut [f32]) {
///     x[kc.global_id().x] *= 0.5;
/// }
///
/// let (acc, len) = (Accelerator::new()?, 1 << 20);
/// let mut x = acc.buffer::<f32>(len)?;
/// let all = NdRange::d1(len);
/// let mut work = |cc: &mut ComputeContext, &group: &usize| cc.dispatch(all.local([group]), halve(&mut x));
/// let groups = Candidates::new("halve", [("small", 64), ("large", 256)])?;
/// groups.tune(&acc, len, &mut work)?;
/// acc.compute(|cc| work(cc, groups.best(&acc, len)))?;
/// # Ok::<(), zehat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Candidates<C> {
    work: String,
    named: Vec<(String, C)>,
}

impl<C> Candidates<C> {
    /// All of a user's programs share the file, so `work` should be a name that only this work has.
    ///
    /// # Errors
    ///
    /// If there is no candidate, two have one name, or a name is not 1 to 64 printable ASCII characters with no space
    /// and no capital.
    pub fn new(work: &str, candidates: impl IntoIterator<Item = (impl Into<String>, C)>) -> Result<Self> {
        let named = Vec::from_iter(candidates.into_iter().map(|(name, candidate)| (name.into(), candidate)));
        let names = Vec::from_iter(named.iter().map(|(name, _)| name.as_str()));
        let is_plain = |byte: u8| byte.is_ascii_graphic() && !byte.is_ascii_uppercase();
        let is_unfit = |name: &&&str| !(1..=LONGEST_NAME).contains(&name.len()) || !name.bytes().all(is_plain);
        let problem = if let Some(name) = names.iter().chain([&work]).find(is_unfit) {
            format!("the name {name:?} does not suit; give 1 to {LONGEST_NAME} ASCII characters, no space or capital")
        } else if let Some(at) = (1..names.len()).find(|&at| names[..at].contains(&names[at])) {
            format!("two candidates are named {:?}; rename one", names[at])
        } else if names.is_empty() {
            format!("`{work}` has no candidates; give at least one")
        } else {
            return Ok(Self { work: work.into(), named });
        };
        Err(invalid("Candidates", problem))
    }

    /// The winner at the nearest size that has been tuned, by this program or an earlier one; or else the first
    /// candidate. It measures nothing.
    pub fn best(&self, acc: &Accelerator, size: usize) -> &C {
        let distance = |sizes: &std::ops::Range<usize>| Some(octave(sizes.start).abs_diff(octave(size)));
        acc.tuning().find([OPERATION, &self.work], distance, &self.named).unwrap_or(&self.named[0].1)
    }

    /// Times `work` with each candidate, and saves and returns the fastest. `size` is any measure of the problem; sizes
    /// from one power of two up to the next share a winner.
    ///
    /// `work` runs many times, and its results are not compared. A candidate for which it fails or faults is dropped,
    /// with a warning.
    ///
    /// # Errors
    ///
    /// If every candidate fails, the device is lost, or the file cannot be written.
    pub fn tune(
        &self,
        acc: &Accelerator,
        size: usize,
        mut work: impl FnMut(&mut ComputeContext<'_>, &C) -> Result<()>,
    ) -> Result<&C> {
        acc.tuning().prepare()?;
        let mut repeat = |candidate, times| acc.compute(|cc| (0..times).try_for_each(|_| work(cc, candidate)));
        let all = Vec::from_iter(self.named.iter().map(|(name, candidate)| (name.as_str(), candidate)));
        let what = format!("candidate of `{}`", self.work);
        let passed = working(acc.device(), &what, &all, |_, candidate| repeat(candidate, 1))?;
        let times = median_seconds(&passed, repeat)?;
        let (name, winner) = passed[(0..times.len()).min_by(|&a, &b| times[a].total_cmp(&times[b])).unwrap_or(0)];
        let sizes = 1 << octave(size)..(1usize << octave(size)).saturating_mul(2);
        let entry = Entry { operation: OPERATION.into(), element: self.work.clone(), sizes, kernel: name.into() };
        acc.tuning().save(vec![entry])?;
        Ok(winner)
    }
}

fn octave(size: usize) -> u32 {
    size.max(1).ilog2()
}
