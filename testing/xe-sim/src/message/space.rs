//! The address spaces, with their bounds and their counts.

use std::collections::HashMap;
use std::ops::Range;

use super::Outside;
use crate::Traffic;
use crate::stop::{Result, stop};

/// Where a thread finds its private memory, if the compiler put that in global memory.
pub(crate) const PRIVATE_BASE: u64 = 0x0000_9000_0000_0000;
const PRIVATE: Range<u64> = PRIVATE_BASE..PRIVATE_BASE + (1 << 40);
/// The compiler sets this bit in a pointer to local memory, so that none is null.
const NOT_NULL: u64 = 1 << 28;
const LINE_BYTES: u64 = 64;

/// The memory that only one thread sees.
pub(crate) struct Private {
    /// The scratch surfaces. A kernel with two has its spills in the first and its arrays in the second.
    pub scratch: [Vec<u8>; 2],
    pub stateless: Vec<u8>,
}

/// The buffers that code reaches by a handle and a 32-bit offset.
#[derive(Default)]
pub(crate) struct Surfaces {
    bindless: Vec<Range<u64>>,
    pub bound: HashMap<u32, Range<u64>>,
}

impl Surfaces {
    /// What a thread is given in `r0.5`.
    pub const SCRATCH: u32 = 1 << 16;

    /// Returns the handle of a new surface.
    pub fn bindless(&mut self, addresses: Range<u64>) -> u32 {
        self.bindless.push(addresses);
        (self.bindless.len() as u32) << 12
    }

    pub(super) fn by_handle(&self, handle: u32) -> Result<Space> {
        let Some(addresses) = self.bindless.get((handle as usize >> 12).wrapping_sub(1)) else {
            stop!("{handle:#x} is not the handle of a surface")
        };
        Ok(Space::Surface(addresses.start, addresses.end - addresses.start))
    }

    pub(super) fn by_index(&self, index: u32) -> Result<Space> {
        Ok(match (index, self.bound.get(&index)) {
            (_, Some(addresses)) => Space::Surface(addresses.start, addresses.end - addresses.start),
            (253 | 255, _) => Space::Payload,
            (254, _) => Space::Local,
            _ => stop!("no surface is bound at index {index}"),
        })
    }

    pub(super) fn scratch(handle: u32) -> Result<Space> {
        // The second surface's state is 64 bytes after the first's.
        match (handle >> 6).wrapping_sub(Self::SCRATCH >> 10) {
            slot @ (0 | 1) => Ok(Space::Scratch(slot as usize)),
            _ => stop!("{handle:#x} is not the handle of the scratch surface"),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Space {
    Global,
    /// With its start and its length.
    Surface(u64, u64),
    Local,
    Scratch(usize),
    Payload,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    Update,
}

/// The accesses of one message. They are counted when it is dropped.
pub(super) struct Port<'a, 'b> {
    pub outside: &'a mut Outside<'b>,
    private: &'a mut Private,
    lines: &'a mut Vec<u64>,
    /// Where the last access went.
    space: Space,
    read: u64,
    written: u64,
}

fn within<'a>(bytes: &'a mut [u8], offset: u64, length: usize, name: &str) -> Result<&'a mut [u8]> {
    let size = bytes.len();
    let Some(part) = bytes.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..length)) else {
        stop!("{length} bytes at offset {offset} are outside the {size} bytes of {name}")
    };
    Ok(part)
}

impl<'a, 'b> Port<'a, 'b> {
    pub fn new(outside: &'a mut Outside<'b>, private: &'a mut Private, lines: &'a mut Vec<u64>) -> Self {
        lines.clear();
        Self { outside, private, lines, space: Space::Payload, read: 0, written: 0 }
    }

    /// Checks the bounds, and counts nothing.
    #[inline]
    fn bytes(&mut self, space: Space, address: u64, length: usize, access: Access) -> Result<&mut [u8]> {
        match space {
            Space::Local => within(self.outside.local, address & !NOT_NULL, length, "local memory"),
            Space::Scratch(slot) => within(&mut self.private.scratch[slot], address, length, "the thread's scratch"),
            Space::Payload if access != Access::Read => stop!("the thread's arguments can only be read"),
            Space::Payload => within(self.outside.payload, address, length, "the thread's arguments"),
            Space::Global if PRIVATE.contains(&address) => {
                within(&mut self.private.stateless, address - PRIVATE_BASE, length, "the thread's private memory")
            }
            Space::Global => self.outside.global.bytes(address, length),
            Space::Surface(start, size) if address.saturating_add(length as u64) <= size => {
                self.outside.global.bytes(start + address, length)
            }
            Space::Surface(_, size) => stop!("{length} bytes at offset {address} are outside a buffer of {size} bytes"),
        }
    }

    /// Counts `moved` bytes among the `length` at each address.
    #[inline]
    fn count(&mut self, space: Space, addresses: &[u64], length: usize, moved: usize, access: Access) {
        let moved = (moved * addresses.len()) as u64;
        self.read += if access == Access::Write { 0 } else { moved };
        self.written += if access == Access::Read { 0 } else { moved };
        self.space = match space {
            Space::Global if addresses.first().is_some_and(|first| PRIVATE.contains(first)) => Space::Scratch(0),
            _ => space,
        };
        let start = match self.space {
            Space::Global => 0,
            Space::Surface(start, _) => start,
            _ => return,
        };
        let mut previous = self.lines.last().copied().unwrap_or(u64::MAX);
        for address in addresses.iter().map(|&address| start.wrapping_add(address)) {
            let (first, last) = (address / LINE_BYTES, address.wrapping_add(length as u64 - 1) / LINE_BYTES);
            if first != previous || last != previous {
                self.lines.extend(first..=last);
                previous = last;
            }
        }
    }

    /// The bytes that an access may read or change.
    #[inline]
    pub fn access(&mut self, space: Space, address: u64, length: usize, access: Access) -> Result<&mut [u8]> {
        self.count(space, &[address], length, length, access);
        self.bytes(space, address, length, access)
    }

    /// Gives `visit` the `length` bytes at each address in turn, of which it moves `moved`.
    #[inline]
    pub fn access_each(
        &mut self,
        space: Space,
        addresses: &[u64],
        (length, moved): (usize, usize),
        access: Access,
        mut visit: impl FnMut(usize, &mut [u8]),
    ) -> Result<()> {
        self.count(space, addresses, length, moved, access);
        let (least, greatest) =
            addresses.iter().fold((u64::MAX, 0), |(a, b), &address| (a.min(address), b.max(address)));
        // Mostly all lie in one allocation, and one check of the bounds does for them.
        match self.bytes(space, least, (greatest.wrapping_sub(least) as usize).saturating_add(length), access) {
            Ok(bytes) => {
                for (index, address) in addresses.iter().enumerate() {
                    visit(index, &mut bytes[(address - least) as usize..][..length]);
                }
            }
            Err(_) => {
                for (index, &address) in addresses.iter().enumerate() {
                    visit(index, self.bytes(space, address, length, access)?);
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn read(&mut self, space: Space, address: u64, into: &mut [u8]) -> Result<()> {
        self.access(space, address, into.len(), Access::Read).map(|from| copy(into, from))
    }

    #[inline]
    pub fn write(&mut self, space: Space, address: u64, from: &[u8]) -> Result<()> {
        self.access(space, address, from.len(), Access::Write).map(|into| copy(into, from))
    }
}

/// Spares the commonest sizes a call of `memcpy`.
#[inline]
pub(super) fn copy(into: &mut [u8], from: &[u8]) {
    match into.len() {
        2 => into[..2].copy_from_slice(&from[..2]),
        4 => into[..4].copy_from_slice(&from[..4]),
        8 => into[..8].copy_from_slice(&from[..8]),
        _ => into.copy_from_slice(from),
    }
}

impl Drop for Port<'_, '_> {
    fn drop(&mut self) {
        let counts = &mut *self.outside.counts;
        self.lines.sort_unstable();
        self.lines.dedup();
        counts.cache_lines += self.lines.len() as u64;
        let Traffic { messages, bytes_read, bytes_written } = match self.space {
            Space::Global | Space::Surface(..) => &mut counts.global,
            Space::Local => &mut counts.local,
            Space::Scratch(_) => &mut counts.scratch,
            Space::Payload => return,
        };
        *messages += 1;
        *bytes_read += self.read;
        *bytes_written += self.written;
    }
}
