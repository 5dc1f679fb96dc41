//! Global memory: allocations at 64-bit addresses.

use std::ops::Range;
use std::ptr::NonNull;

use crate::junk;
use crate::stop::{Result, stop};

/// Where [`Memory::allocate`] starts. Neither a host nor Intel's driver gives out such addresses.
const OWN_ADDRESSES: u64 = 0x0000_a000_0000_0000;
/// Left between allocations, so that an overrun does not land in the next.
const GAP: u64 = 1 << 20;
/// How much of an allocation starts as junk. The rest starts as zeros, which take no memory until they are used.
const JUNK_BYTES: usize = 256 << 20;

/// The allocations that kernels may access.
#[derive(Default)]
pub struct Memory {
    /// In the order of their addresses.
    allocations: Vec<Allocation>,
    /// The allocation last found, since most accesses go where the one before went.
    recent: usize,
    given_out: u64,
}

struct Allocation {
    start: u64,
    storage: Storage,
}

enum Storage {
    Owned(Vec<u8>),
    Host(NonNull<[u8]>),
}

// SAFETY: the caller of `map_host` lets any thread use that memory.
unsafe impl Send for Storage {}

impl Allocation {
    fn range(&self) -> Range<u64> {
        let length = match &self.storage {
            Storage::Owned(bytes) => bytes.len(),
            Storage::Host(bytes) => bytes.len(),
        };
        self.start..self.start + length as u64
    }
}

impl Memory {
    /// Makes an allocation of junk and returns its address.
    pub fn allocate(&mut self, length: usize) -> u64 {
        let address = OWN_ADDRESSES + self.given_out;
        self.given_out += (length as u64).next_multiple_of(GAP) + GAP;
        self.allocate_at(address, length);
        address
    }

    /// Makes an allocation of junk at an address that a driver chose.
    pub fn allocate_at(&mut self, address: u64, length: usize) {
        let mut bytes = vec![0; length];
        junk::fill(&mut bytes[..length.min(JUNK_BYTES)], address >> 12);
        self.insert(address, Storage::Owned(bytes));
    }

    /// Fills the host's memory with junk, and lets kernels access it at its own address.
    ///
    /// # Safety
    ///
    /// Until [`free`](Self::free), `bytes` must be valid for reads and writes from any thread, and nothing else may
    /// access a byte while this `Memory` does.
    pub unsafe fn map_host(&mut self, bytes: NonNull<[u8]>) {
        let address = bytes.addr().get() as u64;
        self.insert(address, Storage::Host(bytes));
        if let Ok(start) = self.bytes(address, bytes.len().min(JUNK_BYTES)) {
            junk::fill(start, address >> 12);
        }
    }

    fn insert(&mut self, start: u64, storage: Storage) {
        self.free(start);
        let index = self.allocations.partition_point(|allocation| allocation.start < start);
        self.allocations.insert(index, Allocation { start, storage });
    }

    /// Removes the allocation that starts at `address`, if there is one.
    pub fn free(&mut self, address: u64) {
        if let Ok(index) = self.allocations.binary_search_by_key(&address, |allocation| allocation.start) {
            self.allocations.remove(index);
        }
    }

    /// The last allocation that starts at or before `address`.
    fn before(&self, address: u64) -> Option<usize> {
        self.allocations.partition_point(|allocation| allocation.start <= address).checked_sub(1)
    }

    /// The addresses of the allocation that holds `address`.
    pub fn allocation(&self, address: u64) -> Option<Range<u64>> {
        Some(self.allocations[self.before(address)?].range()).filter(|range| range.contains(&address))
    }

    /// The `length` bytes at `address`, which must lie in one allocation.
    #[inline]
    pub fn bytes(&mut self, address: u64, length: usize) -> Result<&mut [u8]> {
        let holds = |allocation: &Allocation| {
            let range = allocation.range();
            range.start <= address && address.checked_add(length as u64).is_some_and(|end| end <= range.end)
        };
        if !self.allocations.get(self.recent).is_some_and(holds) {
            match self.before(address).map(|index| (index, &self.allocations[index])) {
                Some((index, allocation)) if holds(allocation) => self.recent = index,
                Some((_, allocation)) if address - allocation.start < allocation.range().count() as u64 + GAP => stop!(
                    "{length} bytes at {address:#x} are outside every allocation: they are at offset {} from one of {} bytes",
                    address - allocation.start,
                    allocation.range().count()
                ),
                _ => stop!("{length} bytes at {address:#x} are outside every allocation"),
            }
        }
        let allocation = &mut self.allocations[self.recent];
        let offset = (address - allocation.start) as usize;
        Ok(match &mut allocation.storage {
            Storage::Owned(bytes) => &mut bytes[offset..offset + length],
            // SAFETY: the range is inside what `map_host` was given, whose caller keeps others away from it.
            Storage::Host(bytes) => unsafe {
                NonNull::slice_from_raw_parts(bytes.cast::<u8>().add(offset), length).as_mut()
            },
        })
    }
}
