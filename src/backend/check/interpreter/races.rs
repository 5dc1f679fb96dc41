//! Finds data races, whatever the order in which the work-items happened to run.
//!
//! Only a barrier orders two work-items, and nothing orders two groups. So time is cut into intervals at each barrier
//! and at the start of each group, and an earlier access is unordered with the current one exactly if it was made by
//! another group, or by another work-item in the same interval. For each scalar and each kind of access, two marks
//! are enough to tell whether there is such an access.

use std::collections::HashMap;

use zehat_ir::{Location, limits};

use super::MAX_GROUP_SIZE;

// A mark holds, from the top: an interval, which is never zero, a site and a work-item.
const SITE_SHIFT: u32 = MAX_GROUP_SIZE.ilog2();
const INTERVAL_SHIFT: u32 = SITE_SHIFT + limits::STATEMENTS.ilog2();
const ITEM_MASK: u64 = (1 << SITE_SHIFT) - 1;
/// The scalars whose marks are allocated together.
const PAGE: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Touch {
    Write,
    Read,
    AtomicWrite,
    AtomicRead,
}

impl Touch {
    /// By position, the kind of each of a scalar's marks. Writes never go on side by side, so one mark serves them.
    const MARKS: [Self; 7] =
        [Self::Write, Self::Read, Self::Read, Self::AtomicWrite, Self::AtomicWrite, Self::AtomicRead, Self::AtomicRead];

    pub fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicWrite | Self::AtomicRead)
    }
}

#[derive(Default)]
pub(super) struct Clock {
    interval: u64,
    /// The first interval of each group so far.
    group_starts: Vec<u64>,
    sites: HashMap<Option<Location>, u64>,
}

/// When and where a statement runs, as marks.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    here: u64,
    interval_start: u64,
    group_start: u64,
}

/// An earlier access that the current one races with.
pub(super) struct Race {
    pub byte: usize,
    pub touch: Touch,
    mark: u64,
}

impl Clock {
    pub fn start_group(&mut self) {
        self.interval += 1;
        self.group_starts.push(self.interval);
    }

    pub fn pass_barrier(&mut self) {
        self.interval += 1;
    }

    pub fn stamp(&mut self, location: Option<Location>) -> Stamp {
        let next = self.sites.len() as u64;
        let site = *self.sites.entry(location).or_insert(next);
        let interval_start = self.interval << INTERVAL_SHIFT;
        let group_start = self.group_starts[self.group_starts.len() - 1] << INTERVAL_SHIFT;
        Stamp { here: interval_start | site << SITE_SHIFT, interval_start, group_start }
    }

    /// The ordinal of the group, the work-item and the line of the earlier access.
    pub fn origin(&self, race: &Race) -> (u64, usize, Option<Location>) {
        let group = self.group_starts.partition_point(|&start| start <= race.mark >> INTERVAL_SHIFT) - 1;
        let site = (race.mark & ((1 << INTERVAL_SHIFT) - 1)) >> SITE_SHIFT;
        let location = self.sites.iter().find(|&(_, &known)| known == site).and_then(|(location, _)| *location);
        (group as u64, (race.mark & ITEM_MASK) as usize, location)
    }
}

/// The marks of one memory.
pub(super) struct Shadow {
    /// A page is empty until it is touched.
    pages: Box<[Box<[u64]>]>,
    granule_shift: u32,
    marks_per_scalar: usize,
    /// Whether each group has a memory of its own.
    local: bool,
}

impl Shadow {
    pub fn new(bytes: usize, granule: u32, atomics: bool, local: bool) -> Self {
        let pages = vec![Box::default(); bytes.div_ceil(PAGE * granule as usize)].into();
        Self { pages, granule_shift: granule.ilog2(), marks_per_scalar: if atomics { 7 } else { 3 }, local }
    }

    /// Records an access to `bytes` bytes from `start` on, unless it races.
    pub fn touch(&mut self, start: usize, bytes: usize, touch: Touch, stamp: Stamp, item: usize) -> Option<Race> {
        // The positions of this kind's first mark and, as bits, of the marks that it conflicts with.
        let (own, conflicts) = match touch {
            Touch::Write => (0, 0b111_1111),
            Touch::Read => (1, 0b001_1001),
            Touch::AtomicWrite => (3, 0b000_0111),
            Touch::AtomicRead => (5, 0b000_0001),
        };
        let (width, item) = (self.marks_per_scalar, item as u64);
        // Marks below this are empty, or about another group's local memory.
        let oldest = if self.local { stamp.group_start } else { 1 };
        let (mut scalar, end) = (start >> self.granule_shift, (start + bytes) >> self.granule_shift);
        while scalar < end {
            let (page, first) = (&mut self.pages[scalar / PAGE], scalar % PAGE * width);
            if page.is_empty() {
                *page = vec![0; PAGE * width].into();
            }
            let mut position = 0;
            while position < width {
                let mark = page[first + position];
                if mark >= oldest
                    && conflicts >> position & 1 != 0
                    && (mark < stamp.group_start || (mark >= stamp.interval_start && mark & ITEM_MASK != item))
                {
                    return Some(Race { byte: scalar << self.granule_shift, touch: Touch::MARKS[position], mark });
                }
                position += 1;
            }
            // Another group's mark stays, since it is unordered with all that is to come.
            let mark = page[first + own];
            if own == 0 || mark < oldest || (mark >= stamp.group_start && mark < stamp.interval_start) {
                page[first + own] = stamp.here | item;
            } else if mark & ITEM_MASK != item {
                page[first + own + 1] = stamp.here | item;
            }
            scalar += 1;
        }
        None
    }
}
