//! A profile, and its table.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem};

use super::{Event, trace};
use crate::Result;

/// How many commands a profile keeps for its trace. Its entries count them all.
const MAX_EVENTS: usize = 1 << 20;

/// The device's time for each kernel and transfer, from [`Accelerator::take_profile`](crate::Accelerator::take_profile).
///
/// It displays as a table.
#[derive(Clone, Debug)]
pub struct Profile {
    device: String,
    entries: Vec<ProfileEntry>,
    positions: HashMap<Arc<str>, usize>,
    events: Vec<Event>,
}

/// The commands of one name in a [`Profile`].
#[derive(Clone, Debug)]
pub struct ProfileEntry {
    name: Arc<str>,
    count: u64,
    bytes: u64,
    total: Duration,
    min: Duration,
    max: Duration,
}

impl Profile {
    pub(super) fn new(device: String) -> Self {
        Self { device, entries: Vec::new(), positions: HashMap::new(), events: Vec::new() }
    }

    pub(super) fn add(&mut self, event: Event) {
        let time = Duration::from_nanos(event.time.end - event.time.start);
        let position = *self.positions.entry(event.name.clone()).or_insert_with(|| {
            let name = event.name.clone();
            self.entries.push(ProfileEntry { name, count: 0, bytes: 0, total: Duration::ZERO, min: time, max: time });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[position];
        (entry.count, entry.bytes, entry.total) = (entry.count + 1, entry.bytes + event.bytes, entry.total + time);
        (entry.min, entry.max) = (entry.min.min(time), entry.max.max(time));
        if self.events.len() < MAX_EVENTS {
            self.events.push(event);
        }
    }

    /// What has been added so far, which nothing more may be added to.
    pub(super) fn take(&mut self) -> Self {
        let mut taken = mem::replace(self, Self::new(self.device.clone()));
        taken.positions.clear();
        taken.entries.sort_by_key(|entry| std::cmp::Reverse(entry.total));
        taken
    }

    /// One for each kernel, and for `[upload]`, `[download]`, `[copy]` and `[fill]`, the longest in total first.
    pub fn entries(&self) -> &[ProfileEntry] {
        &self.entries
    }

    /// Writes its first million commands to a file that [Perfetto](https://ui.perfetto.dev) opens, a track per stream.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn write_trace(&self, file: impl AsRef<Path>) -> Result<()> {
        trace::write(file.as_ref(), &self.device, &self.events)
    }
}

impl ProfileEntry {
    /// The name of the kernel, or the kind of transfer in brackets.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How often it ran.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The bytes that it moved in all, which is none for a kernel.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Its time in all. A backend that has no timer gives zero.
    pub fn total(&self) -> Duration {
        self.total
    }

    /// Its shortest run.
    pub fn min(&self) -> Duration {
        self.min
    }

    /// Its longest run.
    pub fn max(&self) -> Duration {
        self.max
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.entries.iter().map(|entry| entry.name.chars().count()).fold(4, usize::max).min(100);
        let all = self.entries.iter().map(|entry| entry.total.as_secs_f64()).sum::<f64>().max(f64::MIN_POSITIVE);
        writeln!(f, "Device time on {}", self.device)?;
        write!(f, "{:width$}", "name")?;
        ["count", "total", "share", "mean", "min", "max", "GB/s"]
            .iter()
            .try_for_each(|title| write!(f, " {title:>9}"))?;
        for ProfileEntry { name, count, bytes, total, min, max } in &self.entries {
            let (share, mean) = (100.0 * total.as_secs_f64() / all, total.div_f64(*count as f64));
            write!(f, "\n{name:width$} {count:>9} {total:>9.1?} {share:>8.1}% {mean:>9.1?} {min:>9.1?} {max:>9.1?}")?;
            if *bytes > 0 && !total.is_zero() {
                write!(f, " {:>9.2}", *bytes as f64 / total.as_nanos() as f64)?;
            }
        }
        writeln!(f)
    }
}
