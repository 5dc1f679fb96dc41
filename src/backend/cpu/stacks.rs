//! The stacks of work-items. Each has a guard page, and only the pages that are touched take memory.

use std::{io, mem};

use corosensei::stack::DefaultStack;
use parking_lot::Mutex;

use crate::{Error, ErrorKind, Result};

/// Each stack is two memory mappings, and Linux lets a process have 65,530.
pub(super) const MOST: usize = 16 << 10;

/// A larger set may have had many pages touched, so it is given back to the system.
const MOST_KEPT_BYTES: usize = 1 << 30;

static IDLE: Mutex<Vec<(usize, Vec<Stack>)>> = Mutex::new(Vec::new());

#[cfg(not(unix))]
pub(super) type Stack = DefaultStack;

#[cfg(not(unix))]
fn reserve(bytes: usize) -> io::Result<Stack> {
    DefaultStack::new(bytes)
}

/// If all began at the start of a page, the frames of a group's work-items would compete for a few sets of each cache.
#[cfg(unix)]
pub(super) struct Stack {
    pages: DefaultStack,
    skipped: usize,
}

#[cfg(unix)]
fn reserve(bytes: usize) -> io::Result<Stack> {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    // An odd number of cache lines from one to the next reaches every line of a page.
    let skipped = COUNT.fetch_add(7 * 64, Ordering::Relaxed) % 4096;
    Ok(Stack { pages: DefaultStack::new(bytes)?, skipped })
}

// SAFETY: it is a guarded stack, less an aligned part of its first page.
#[cfg(unix)]
unsafe impl corosensei::stack::Stack for Stack {
    fn base(&self) -> corosensei::stack::StackPointer {
        (self.pages.base().get() - self.skipped).try_into().expect("a stack is larger than a page")
    }

    fn limit(&self) -> corosensei::stack::StackPointer {
        self.pages.limit()
    }
}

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
    free: Vec<Stack>,
}

impl Stacks {
    pub(super) fn new(bytes: usize) -> Self {
        let mut idle = IDLE.lock();
        let found = idle.iter().rposition(|(size, _)| *size == bytes);
        Self { bytes, free: found.map(|position| idle.remove(position).1).unwrap_or_default() }
    }

    pub(super) fn take(&mut self) -> Result<Stack> {
        self.free.pop().map_or_else(|| reserve(self.bytes), Ok).map_err(|error| {
            let (bytes, remedy) = (self.bytes, "use smaller private arrays, or smaller groups");
            Error::new(
                ErrorKind::OutOfMemory,
                format!("cannot reserve {bytes} bytes for a work-item: {error}; {remedy}"),
            )
        })
    }

    pub(super) fn give_back(&mut self, stack: Stack) {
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
