//! Allocations on the host. A handle is the address.

use std::alloc::{self, Layout};
use std::collections::HashMap;
use std::ptr::{self, NonNull};

use parking_lot::Mutex;

use crate::backend::{Allocation, MemoryHandle, Span};
use crate::{Error, ErrorKind, Result};

const ALIGN: usize = 64;

#[derive(Default)]
pub(super) struct Memories(Mutex<HashMap<MemoryHandle, Block>>);

struct Block {
    base: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block owns its bytes, and any thread may free them.
unsafe impl Send for Block {}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.base.as_ptr(), self.layout) }
    }
}

impl Memories {
    pub(super) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        let full = || {
            let message = format!("the host cannot allocate {bytes} bytes; drop other buffers or use smaller ones");
            Error::new(ErrorKind::OutOfMemory, message)
        };
        // Aligning by hand lets the allocator take pages that are already zero, without touching them.
        let layout = Layout::array::<u8>(bytes.saturating_add(ALIGN)).map_err(|_| full())?;
        // SAFETY: the layout is not empty.
        let base = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or_else(full)?;
        // SAFETY: the block has `ALIGN` bytes to spare.
        let start = unsafe { base.add(base.addr().get().wrapping_neg() % ALIGN) };
        let handle = MemoryHandle::from_raw(start.as_ptr().expose_provenance() as u64);
        self.0.lock().insert(handle, Block { base, layout });
        Ok(Allocation::new(handle, Some(start)))
    }

    pub(super) fn free(&self, memory: MemoryHandle) {
        let block = self.0.lock().remove(&memory);
        drop(block);
    }
}

pub(super) fn address(span: Span) -> *mut u8 {
    ptr::with_exposed_provenance_mut(span.memory.raw() as usize + span.offset)
}

/// The host's memory. Where the system does not tell, a size that leaves refusals to the allocator.
pub(super) fn installed_bytes() -> u64 {
    let kibibytes = || {
        let table = std::fs::read_to_string("/proc/meminfo").ok()?;
        table.split_once("MemTotal:")?.1.split_whitespace().next()?.parse::<u64>().ok()
    };
    kibibytes().map_or(1 << 40, |kibibytes| kibibytes << 10)
}
