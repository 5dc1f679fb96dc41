//! The memory behind allocations, and the page protection that catches whoever must not touch it.
//!
//! ```text
//! | no access | red zone | the allocation | red zone | no access |
//! ```
//!
//! A *closed* block is inaccessible except while a command that names it runs.

use crate::system;
use parking_lot::Mutex;
use std::collections::{BTreeMap, VecDeque};

const PAGE: usize = 4096;
const POISON: u8 = 0xa5;
const CANARY: u8 = 0x5c;
/// Only this much at each end of an allocation is poisoned, so that a huge one stays untouched and cheap.
const POISONED_END: usize = 64 << 20;
/// How many freed blocks keep their addresses, so that a late use is caught.
const QUARANTINED: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Device,
    Host,
    Shared,
}

#[derive(Clone, Copy)]
struct Region {
    base: usize,
    length: usize,
    start: usize,
    size: usize,
    kind: Kind,
    closed: bool,
    accessible: bool,
    resident: bool,
    freed: bool,
}

struct Pages {
    regions: BTreeMap<usize, Region>,
    opened: Vec<usize>,
    quarantine: VecDeque<usize>,
    /// While a kernel runs: whether it may reach device, host and shared memory that is not among its arguments.
    kernel: Option<[bool; 3]>,
}

// The fault handler takes this lock, so nothing that can fault is done under it.
static PAGES: Mutex<Pages> =
    Mutex::new(Pages { regions: BTreeMap::new(), opened: Vec::new(), quarantine: VecDeque::new(), kernel: None });

impl Region {
    fn protect(&mut self, accessible: bool) {
        let accessible = accessible || !crate::settings::SETTINGS.protects;
        if std::mem::replace(&mut self.accessible, accessible) != accessible {
            // SAFETY: the range lies inside a mapping that this module owns.
            let done = unsafe { system::protect(self.base + PAGE, self.length - 2 * PAGE, accessible) };
            assert!(done, "cannot protect pages: {}", std::io::Error::last_os_error());
        }
    }
}

impl Pages {
    fn around(&mut self, address: usize) -> Option<&mut Region> {
        let (_, region) = self.regions.range_mut(..=address).next_back()?;
        (address < region.base + region.length).then_some(region)
    }

    fn region(&mut self, block: &Block) -> &mut Region {
        self.around(block.start).expect("a live block has a region")
    }

    fn open(&mut self, address: usize) {
        if let Some(region) = self.around(address).filter(|region| !region.accessible) {
            region.protect(true);
            self.opened.push(address);
        }
    }
}

/// The pages of one allocation.
pub struct Block {
    pub start: usize,
    pub size: usize,
    pub kind: Kind,
}

impl Block {
    pub fn new(kind: Kind, size: usize, alignment: usize) -> Option<Self> {
        // Aligned as asked, or to a cache line, and no better: nobody may count on whole pages.
        let alignment = alignment.max(64);
        let length = size.checked_add(alignment.checked_mul(3)?)?.checked_add(5 * PAGE)? / PAGE * PAGE;
        let base = system::map(length)?;
        let start = (base + 2 * PAGE).next_multiple_of(2 * alignment) + alignment;
        let closed = kind == Kind::Device;
        let mut region =
            Region { base, length, start, size, kind, closed, accessible: false, resident: false, freed: false };
        region.protect(true);
        let head = size.min(POISONED_END);
        let tail = head.min(size - head);
        let fills = [(start, head, POISON), (start + size - tail, tail, POISON)];
        for (at, count, byte) in fills.into_iter().chain(red_zones(&region).map(|(at, count)| (at, count, CANARY))) {
            // SAFETY: each range lies in the accessible part of the new mapping.
            unsafe { (at as *mut u8).write_bytes(byte, count) };
        }
        region.protect(!closed);
        PAGES.lock().regions.insert(base, region);
        Some(Self { start, size, kind })
    }

    pub fn set_closed(&self, closed: bool) {
        let mut pages = PAGES.lock();
        let region = pages.region(self);
        region.closed = closed;
        region.protect(!closed);
    }

    pub fn set_resident(&self, resident: bool) {
        PAGES.lock().region(self).resident = resident;
    }

    /// Makes the block accessible until [`close_opened`].
    pub fn open(&self) {
        PAGES.lock().open(self.start);
    }

    /// Opens the block, repairs its red zones and returns the offset of the first byte of them that was written.
    pub fn take_overrun(&self) -> Option<isize> {
        static INTACT: [u8; PAGE] = [CANARY; PAGE];
        self.open();
        let region = *PAGES.lock().region(self);
        let mut first = None;
        for (at, count) in red_zones(&region) {
            // SAFETY: the zone is open, and nobody else has a right to it.
            let zone = unsafe { std::slice::from_raw_parts_mut(at as *mut u8, count) };
            if !zone.chunks(PAGE).all(|chunk| *chunk == INTACT[..chunk.len()]) {
                let written = zone.iter().position(|&byte| byte != CANARY);
                first = first.or(written.map(|index| (at + index).wrapping_sub(self.start) as isize));
                zone.fill(CANARY);
            }
        }
        first
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let mut pages = PAGES.lock();
        let region = pages.region(self);
        (region.freed, region.closed) = (true, true);
        region.protect(false);
        let base = region.base;
        // SAFETY: gives back the contents of a mapping that this module owns and nobody may use any more.
        unsafe { system::discard(base, region.length) };
        pages.quarantine.push_back(base);
        if pages.quarantine.len() > QUARANTINED
            && let Some(oldest) = pages.quarantine.pop_front().and_then(|base| pages.regions.remove(&base))
        {
            // SAFETY: as above.
            unsafe { system::unmap(oldest.base, oldest.length) };
        }
    }
}

fn red_zones(region: &Region) -> [(usize, usize); 2] {
    let (first, end) = (region.base + PAGE, region.start + region.size);
    [(first, region.start - first), (end, region.base + region.length - PAGE - end)]
}

pub fn close_opened() {
    let mut pages = PAGES.lock();
    while let Some(address) = pages.opened.pop() {
        if let Some(region) = pages.around(address) {
            region.protect(!region.closed);
        }
    }
}

/// The start of the allocation, live or freed, in or beside which `address` lies, and whether it was freed.
pub fn owner(address: usize) -> Option<(usize, bool)> {
    PAGES.lock().around(address).map(|region| (region.start, region.freed))
}

/// Runs a kernel, which may reach resident memory and the kinds in `indirect` through pointers that it loads.
pub fn run_kernel<T>(indirect: [bool; 3], kernel: impl FnOnce() -> T) -> T {
    PAGES.lock().kernel = Some(indirect);
    let result = kernel();
    PAGES.lock().kernel = None;
    result
}

/// Opens the page for an access that is allowed, and ends the process for one that is not. False if it is not ours.
pub fn take_fault(address: usize) -> bool {
    let mut pages = PAGES.lock();
    let kernel = pages.kernel;
    let Some(&mut region) = pages.around(address) else { return false };
    let problem = match kernel {
        _ if region.freed => "an access to freed memory",
        _ if !(region.start..region.start + region.size).contains(&address) => "an access outside an allocation",
        Some(indirect) if region.resident || indirect[region.kind as usize] => {
            pages.open(address);
            return true;
        }
        Some(_) => "a kernel reached memory that is no argument and not resident, or the host touched it meanwhile",
        None if region.kind == Kind::Device => "the host touched device memory",
        None => "the host touched shared memory that work in flight uses",
    };
    let offset = address.wrapping_sub(region.start) as isize;
    crate::violation::fatal(&format!(
        "{problem}: byte {offset} of a {:?} allocation of {} bytes",
        region.kind, region.size
    ));
}
