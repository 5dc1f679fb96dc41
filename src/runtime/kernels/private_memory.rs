//! How much a kernel's private arrays take, and how much a device has for them.

use std::fmt;

use zehat_ir::{Kernel, Storage, walk};

use crate::backend::{DeviceInfo, DeviceKind};
use crate::{Error, ErrorKind, Result};

/// A GPU sets private memory aside for all the work-items that it could run at once. That is at most 4096 on a core, and
/// Intel's driver also counts the cores that are fused off, which are at most as many again.
const MOST_ITEMS_PER_CORE: u64 = 8192;
/// On any Intel GPU that has a family: 64 threads of 8.
const FEWEST_ITEMS_PER_CORE: u64 = 512;

/// The private arrays of one work-item, which are not empty.
#[derive(Clone)]
pub(crate) struct PrivateArrays {
    bytes: u64,
    /// With its size and its line.
    largest: String,
}

impl PrivateArrays {
    pub(super) fn of(kernel: &Kernel) -> Option<Self> {
        let sizes = kernel.memories.iter().filter_map(|(memory, info)| match info.storage {
            Storage::Private { ty, len: len @ 1.. } => Some((memory, u64::from(ty.bytes()) * u64::from(len))),
            _ => None,
        });
        let sizes = Vec::from_iter(sizes);
        let &(memory, size) = sizes.iter().max_by_key(|(_, size)| size)?;
        // The first access is the one that initialises it.
        let mut location = None;
        walk(&kernel.body, &mut |statement| {
            if statement.op.access().is_some_and(|access| access.memory == memory) {
                location = location.or(statement.location);
            }
        });
        let largest = format!("`{}` at {}, of {size} bytes", kernel.memories[memory].name, kernel.describe(location));
        Some(Self { bytes: sizes.iter().map(|(_, size)| size).sum(), largest })
    }

    /// The most work-items in a group, if the device keeps all their arrays on one stack. It refuses arrays that cannot
    /// fit, some of which an older GPU driver would accept.
    pub(super) fn group_limit(&self, name: &str, device: &DeviceInfo) -> Result<Option<u64>> {
        if device.family.is_some() && self.bytes > share_of_memory(device, FEWEST_ITEMS_PER_CORE) {
            return Err(self.refusal(name, device, limit_on_gpu(device)));
        }
        match device.private_bytes_per_group {
            Some(limit) if self.bytes > limit => Err(self.refusal(name, device, limit)),
            limit => Ok(limit.map(|limit| limit / self.bytes)),
        }
    }

    /// A GPU's driver that has no room for them says that the device is out of memory, however idle it is.
    pub(super) fn explain(&self, error: Error, name: &str, device: &DeviceInfo) -> Error {
        let limit = limit_on_gpu(device);
        match error.kind() {
            _ if device.kind == DeviceKind::Cpu || self.bytes <= limit => error,
            ErrorKind::OutOfMemory => self.refusal(name, device, limit),
            ErrorKind::Compile | ErrorKind::Driver => error.during(self.refusal(name, device, limit)),
            _ => error,
        }
    }

    fn refusal(&self, name: &str, device: &DeviceInfo, limit: u64) -> Error {
        let message = format!(
            "on {}, kernel `{name}` has {self}, over the limit of {limit}; make it smaller, or keep it in a buffer",
            device.name
        );
        Error::new(ErrorKind::Unsupported, message)
    }
}

fn share_of_memory(device: &DeviceInfo, items_per_core: u64) -> u64 {
    device.memory_bytes / (u64::from(device.compute_units.max(1)) * items_per_core)
}

/// What fits at any SIMD width. More can, at a narrow one.
fn limit_on_gpu(device: &DeviceInfo) -> u64 {
    1 << share_of_memory(device, MOST_ITEMS_PER_CORE).max(1).ilog2()
}

impl fmt::Display for PrivateArrays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes of private arrays in each work-item (the largest is {})", self.bytes, self.largest)
    }
}
