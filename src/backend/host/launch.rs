//! A dispatch with its handles resolved to addresses.

use std::sync::Arc;

use super::memory;
use crate::backend::{Argument, Dispatch, FaultSlot};

#[derive(Clone, Copy, Debug)]
pub(crate) enum HostArgument {
    /// The allocation that `address` lies in is aligned to 64 bytes.
    Buffer { address: *mut u8, bytes: usize },
    /// The bits, zero-extended.
    Scalar(u64),
    /// Local memory of this many bytes.
    Local(usize),
}

// SAFETY: it only carries the address; whoever dereferences it answers for the access.
unsafe impl Send for HostArgument {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostArgument {}

#[derive(Clone, Debug)]
pub(crate) struct HostLaunch {
    /// One for each parameter of the plan's source.
    pub(crate) arguments: Vec<HostArgument>,
    pub(crate) group_size: [u32; 3],
    /// Work-items at or beyond this size do not run.
    pub(crate) global_size: [u64; 3],
    pub(crate) faults: Option<Arc<FaultSlot>>,
}

impl HostLaunch {
    pub(super) fn new(dispatch: &Dispatch<'_>) -> Self {
        let resolve = |argument: &Argument| match *argument {
            Argument::Buffer(span) => HostArgument::Buffer { address: memory::address(span), bytes: span.bytes },
            Argument::Scalar(bits) => HostArgument::Scalar(bits),
            Argument::Local(bytes) => HostArgument::Local(bytes),
        };
        Self {
            arguments: dispatch.arguments.iter().map(resolve).collect(),
            group_size: dispatch.group_size,
            global_size: dispatch.global_size,
            faults: dispatch.faults.cloned(),
        }
    }

    /// Whether the `compute` that this launch belongs to has already failed.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.faults.as_ref().is_some_and(|faults| faults.is_raised())
    }
}
