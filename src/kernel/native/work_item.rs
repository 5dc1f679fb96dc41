//! A running work-item, and what it asks of the backend.

use std::alloc::Layout;
use std::marker::PhantomData;
use std::ptr;

use zehat_ir::{Combine, Constant, Scope};

use super::transfer::Mode;
use crate::FaultKind;

/// Where in the source something happens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Site {
    pub(crate) file: &'static &'static str,
    pub(crate) line: u32,
}

/// What work-items do with their values once all of them have arrived.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exchange {
    Barrier,
    Shuffle,
    Ballot,
    Reduce(Scope, Combine),
    Scan { scope: Scope, combine: Combine, inclusive: bool },
}

/// One work-item's part in an exchange.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    pub(crate) exchange: Exchange,
    pub(crate) value: Constant,
    /// The lane that a shuffle reads.
    pub(crate) lane: usize,
    pub(crate) site: Site,
}

/// The backend, as a work-item sees it.
pub(crate) trait Host {
    /// Waits for the others, and gives the bits of the result.
    fn meet(&self, meeting: Meeting) -> u64;

    /// The group's memory for a work-item's `position`th call of `kc.local()`.
    fn local(&self, position: usize, layout: Layout) -> *mut u8;

    /// Abandons the work-item's stack. Nothing on it has a destructor.
    fn stop(&self, work_item: [usize; 3], site: Site, kind: FaultKind) -> !;
}

#[derive(Clone, Copy)]
pub(crate) struct WorkItem {
    pub(crate) id: [usize; 3],
    pub(crate) global_size: [usize; 3],
    pub(crate) local_size: [usize; 3],
    pub(crate) sub_group_size: usize,
    /// How often it has called `kc.local()`.
    pub(crate) locals: usize,
    /// Whether the processor has a fused multiply-add.
    pub(crate) can_fuse: bool,
    pub(crate) host: *const dyn Host,
}

/// What every native function is given: the work-item, and the line that is being run.
#[derive(Clone, Copy)]
pub struct Cx<M> {
    pub(super) item: *mut WorkItem,
    pub(super) site: Site,
    mode: PhantomData<M>,
}

impl<M: Mode> Cx<M> {
    #[inline(always)]
    pub(super) fn new(item: *mut WorkItem) -> Self {
        Self { item, site: Site { file: &"", line: 0 }, mode: PhantomData }
    }

    /// For a function that is asked only to describe itself.
    pub(super) fn idle() -> Self {
        Self::new(ptr::null_mut())
    }

    #[inline(always)]
    pub fn within(self, file: &'static &'static str) -> Self {
        Self { site: Site { file, ..self.site }, ..self }
    }

    /// The line of the call, in a function that has just been entered.
    #[inline(always)]
    pub fn line(&self) -> u32 {
        self.site.line
    }

    #[inline(always)]
    pub(super) fn at(&self, line: u32) -> Self {
        Self { site: Site { line, ..self.site }, ..*self }
    }

    #[inline(always)]
    pub(super) fn in_mode<N>(self) -> Cx<N> {
        Cx { item: self.item, site: self.site, mode: PhantomData }
    }

    /// The address of the work-item does not escape, so its id can stay in registers.
    #[inline(always)]
    pub(super) unsafe fn fault(self, kind: FaultKind) -> ! {
        (*(*self.item).host).stop((*self.item).id, self.site, kind)
    }

    #[inline(always)]
    pub(super) unsafe fn fail(self, message: &'static str) -> ! {
        self.fault(panic_with(message))
    }

    /// The op model has each of these checks too, and so may have proved it.
    #[inline(always)]
    pub(super) unsafe fn require_index(self, index: usize, len: usize) {
        if const { !M::PROVEN } && index >= len {
            self.fault(FaultKind::index(index, len))
        }
    }

    #[inline(always)]
    pub(super) unsafe fn require_range(self, start: usize, end: usize, len: usize) {
        if const { !M::PROVEN } && (start > end || end > len) {
            self.fault(FaultKind::range(start, end, len))
        }
    }
}

#[cold]
fn panic_with(message: &str) -> FaultKind {
    FaultKind::Panic(message.to_owned())
}
