//! Cuts small pieces of device memory out of larger allocations, once there are many.
//!
//! Intel's driver looks up each argument among all allocations, so thousands of them nearly double a launch's cost.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::level_zero::{Context, ErrorKind, Memory, MemoryKind, Result};

/// So many small allocations are the driver's own, which lets its tools tell them apart.
const MOST_ALONE: usize = 64;
const LARGEST_PIECE: usize = 64 << 10;
/// As in the driver's own pools, so that two engines never share a line of a cache or a compressed block.
const PIECE_ALIGNMENT: usize = 512;
const MOST_PIECES: usize = 256;
const LARGEST_SLAB: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Slabs {
    /// By the id of their memory.
    slabs: BTreeMap<u64, Slab>,
    /// The size of the pieces and the id of each slab that has room.
    open: BTreeSet<(usize, u64)>,
    /// For the id of each small allocation, its slab's id and its offset, unless it is alone.
    small: HashMap<u64, Option<(u64, usize)>>,
    alone: usize,
}

struct Slab {
    memory: Memory,
    piece_bytes: usize,
    free_offsets: Vec<usize>,
}

impl Slabs {
    pub(super) fn takes(kind: MemoryKind, bytes: usize) -> bool {
        // The host may not touch a shared allocation while the device uses any part of it.
        kind == MemoryKind::Device && (1..=LARGEST_PIECE).contains(&bytes)
    }

    /// # Safety
    /// The result is used only until it is given to [`Self::release`], and not after `self` is dropped.
    pub(super) unsafe fn allocate(&mut self, context: &Context, bytes: usize) -> Result<Memory> {
        let piece_bytes = bytes.next_multiple_of(PIECE_ALIGNMENT);
        let open = self.open.range((piece_bytes, 0)..=(piece_bytes, u64::MAX)).next().map(|&(_, id)| id);
        let slab = match open {
            None if self.alone >= MOST_ALONE => self.add_slab(context, piece_bytes)?,
            open => open,
        };
        let Some((id, slab)) = slab.and_then(|id| Some((id, self.slabs.get_mut(&id)?))) else {
            let memory = Memory::new(context, MemoryKind::Device, bytes)?;
            self.small.insert(memory.id(), None);
            self.alone += 1;
            return Ok(memory);
        };
        let offset = slab.free_offsets.pop().expect("an open slab has room");
        if slab.free_offsets.is_empty() {
            self.open.remove(&(piece_bytes, id));
        }
        // SAFETY: nothing else has these bytes, and the slab stays until they are released.
        let piece = unsafe { slab.memory.part(offset, bytes) };
        self.small.insert(piece.id(), Some((id, offset)));
        Ok(piece)
    }

    /// `None` if the device has no room for one, though it may have for a piece alone.
    fn add_slab(&mut self, context: &Context, piece_bytes: usize) -> Result<Option<u64>> {
        let pieces = MOST_PIECES.min(LARGEST_SLAB / piece_bytes);
        let memory = match Memory::new(context, MemoryKind::Device, pieces * piece_bytes) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => return Ok(None),
            memory => memory?,
        };
        let (id, free_offsets) = (memory.id(), (0..pieces).rev().map(|piece| piece * piece_bytes).collect());
        self.slabs.insert(id, Slab { memory, piece_bytes, free_offsets });
        self.open.insert((piece_bytes, id));
        Ok(Some(id))
    }

    /// Takes any memory that the device is done with.
    pub(super) fn release(&mut self, memory: Memory) {
        let Some(place) = self.small.remove(&memory.id()) else { return };
        let Some((id, offset)) = place else { return self.alone -= 1 };
        let slab = self.slabs.get_mut(&id).expect("a slab outlives its pieces");
        slab.free_offsets.push(offset);
        if slab.is_unused() {
            self.open.remove(&(slab.piece_bytes, id));
            self.slabs.remove(&id);
        } else {
            self.open.insert((slab.piece_bytes, id));
        }
    }
}

impl Slab {
    fn is_unused(&self) -> bool {
        self.free_offsets.len() * self.piece_bytes == self.memory.size()
    }
}

impl Drop for Slabs {
    /// A piece that was never released may be in use by work that would not end.
    fn drop(&mut self) {
        std::mem::take(&mut self.slabs).into_values().for_each(|slab| std::mem::forget(slab.memory));
    }
}
