//! The stacks of work-items. Each has a guard page, and only the pages that are touched take memory.

use std::mem;

use corosensei::stack::DefaultStack;
use parking_lot::Mutex;

use crate::{Error, ErrorKind, Result};

/// Each stack is two memory mappings, and Linux lets a process have 65,530.
pub(super) const MOST: usize = 16 << 10;

/// A larger set may have had many pages touched, so it is given back to the system.
const MOST_KEPT_BYTES: usize = 1 << 30;

static IDLE: Mutex<Vec<(usize, Vec<DefaultStack>)>> = Mutex::new(Vec::new());

/// The stack for a kernel whose private arrays and tables take `own_bytes`.
pub(super) fn size_for(own_bytes: usize, cooperates: bool) -> usize {
    // Without optimisation, each step that an array takes by value has a copy of its own.
    const COPIES: usize = 32;
    let frames = if cooperates { 256 << 10 } else { 4 << 20 };
    let bytes = own_bytes.saturating_mul(COPIES).saturating_add(frames + 1);
    bytes.checked_next_power_of_two().unwrap_or(isize::MAX as usize)
}

/// The stacks of one size that one thread is using for a launch.
pub(super) struct Stacks {
    bytes: usize,
    free: Vec<DefaultStack>,
}

impl Stacks {
    pub(super) fn new(bytes: usize) -> Self {
        let mut idle = IDLE.lock();
        let found = idle.iter().rposition(|(size, _)| *size == bytes);
        Self { bytes, free: found.map(|position| idle.remove(position).1).unwrap_or_default() }
    }

    pub(super) fn take(&mut self) -> Result<DefaultStack> {
        self.free.pop().map_or_else(|| DefaultStack::new(self.bytes), Ok).map_err(|error| {
            let (bytes, remedy) = (self.bytes, "use smaller private arrays, or smaller groups");
            Error::new(
                ErrorKind::OutOfMemory,
                format!("cannot reserve {bytes} bytes for a work-item: {error}; {remedy}"),
            )
        })
    }

    pub(super) fn give_back(&mut self, stack: DefaultStack) {
        self.free.push(stack);
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        if self.free.is_empty() || self.free.len().saturating_mul(self.bytes) > MOST_KEPT_BYTES {
            return;
        }
        let mut idle = IDLE.lock();
        idle.push((self.bytes, mem::take(&mut self.free)));
        while idle.iter().map(|(_, stacks)| stacks.len()).sum::<usize>() > MOST {
            idle.remove(0);
        }
    }
}
