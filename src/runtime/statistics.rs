//! Counters of an accelerator's work and memory.

use super::queue::Activity;

/// What an accelerator has done since it was made, and the memory that it holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The kernels launched, those of replays included.
    pub dispatches: u64,
    /// The kernels compiled. Each variant of a kernel counts.
    pub compilations: u64,
    /// The copies from the host to the device. A large ranged upload makes several.
    pub uploads: u64,
    /// Their bytes.
    pub uploaded_bytes: u64,
    /// The copies from the device to the host.
    pub downloads: u64,
    /// Their bytes.
    pub downloaded_bytes: u64,
    /// How often a fault record was copied back from the device.
    pub fault_reads: u64,
    /// The blocks that the driver has allocated.
    pub allocations: u64,
    /// The blocks given back to the driver.
    pub frees: u64,
    /// The requests that the pool served from its cache.
    pub reuses: u64,
    /// The bytes in use: buffers, their host copies, and a small fault record for each stream.
    pub live_bytes: u64,
    /// The bytes that the pool keeps for reuse.
    pub cached_bytes: u64,
    /// The most bytes that were live or cached at one time.
    pub peak_bytes: u64,
}

impl Statistics {
    #[inline]
    pub(super) fn count(&mut self, activity: Activity<'_>, bytes: u64) {
        match activity {
            Activity::Kernel(_) => self.dispatches += 1,
            Activity::Upload => (self.uploads, self.uploaded_bytes) = (self.uploads + 1, self.uploaded_bytes + bytes),
            Activity::Download => {
                (self.downloads, self.downloaded_bytes) = (self.downloads + 1, self.downloaded_bytes + bytes);
            }
            Activity::FaultRead => self.fault_reads += 1,
            Activity::Copy | Activity::Fill | Activity::FaultReset => {}
        }
    }

    /// Adds the counts that a stream keeps.
    pub(super) fn plus_work(mut self, other: &Self) -> Self {
        self.dispatches += other.dispatches;
        self.uploads += other.uploads;
        self.uploaded_bytes += other.uploaded_bytes;
        self.downloads += other.downloads;
        self.downloaded_bytes += other.downloaded_bytes;
        self.fault_reads += other.fault_reads;
        self
    }
}

/// A size for people to read.
pub(super) fn describe_bytes(bytes: u64) -> String {
    let units = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10)];
    match units.into_iter().find(|&(_, shift)| bytes >> shift > 0) {
        Some((unit, shift)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} bytes"),
    }
}
