//! Work-items on a stack of their own, which they can leave at a barrier or a fault.

use std::alloc::Layout;

use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::arguments::LocalMemory;
use super::stacks::{Stack, Stacks};
use crate::kernel::native::{Host, Meeting, Site};
use crate::{FaultKind, Result};

pub(super) struct Failure {
    pub(super) work_item: [usize; 3],
    pub(super) site: Site,
    pub(super) kind: FaultKind,
}

/// Why a fiber has stopped.
pub(super) enum Stop {
    Met(Meeting),
    Failed(Box<Failure>),
    Ended,
}

/// It is resumed with the result of its last meeting.
pub(super) struct Fiber(Option<Coroutine<u64, Stop, (), Stack>>);

impl Fiber {
    /// # Safety
    ///
    /// `local` and whatever `run` borrows outlive the fiber. While `run` is in a call of its host, nothing on its
    /// stack has a destructor.
    pub(super) unsafe fn new(
        stacks: &mut Stacks,
        local: &LocalMemory,
        run: impl FnOnce(*const dyn Host),
    ) -> Result<Self> {
        let local = &raw const *local;
        let body = move |yielder: &Yielder<u64, Stop>, _| run(&Link { yielder, local });
        // SAFETY: the caller keeps the borrows alive.
        Ok(Self(Some(unsafe { Coroutine::with_stack_unchecked(stacks.take()?, body) })))
    }

    #[inline]
    pub(super) fn resume(&mut self, reply: u64, stacks: &mut Stacks) -> Stop {
        match self.0.as_mut().map(|coroutine| coroutine.resume(reply)) {
            Some(CoroutineResult::Yield(stop)) => stop,
            _ => {
                self.retire(stacks);
                Stop::Ended
            }
        }
    }

    /// Ends it where it stands, and keeps its stack for another.
    pub(super) fn retire(&mut self, stacks: &mut Stacks) {
        self.abandon();
        if let Some(coroutine) = self.0.take() {
            stacks.give_back(coroutine.into_stack());
        }
    }

    /// Unwinding instead would abort a program that is built with `panic = "abort"`.
    fn abandon(&mut self) {
        if let Some(coroutine) = &mut self.0 {
            // SAFETY: its maker promised that nothing on its stack has a destructor.
            unsafe { coroutine.force_reset() }
        }
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        self.abandon();
    }
}

/// It lies at the bottom of its fiber's stack, so both pointers outlive it.
struct Link {
    yielder: *const Yielder<u64, Stop>,
    local: *const LocalMemory,
}

impl Link {
    #[inline]
    fn suspend(&self, stop: Stop) -> u64 {
        // SAFETY: see the type.
        unsafe { &*self.yielder }.suspend(stop)
    }
}

impl Host for Link {
    fn meet(&self, meeting: Meeting) -> u64 {
        self.suspend(Stop::Met(meeting))
    }

    fn local(&self, position: usize, layout: Layout) -> *mut u8 {
        // SAFETY: see the type.
        unsafe { &*self.local }.declared(position, layout)
    }

    fn stop(&self, work_item: [usize; 3], site: Site, kind: FaultKind) -> ! {
        self.suspend(Stop::Failed(Box::new(Failure { work_item, site, kind })));
        unreachable!("a work-item that has faulted is never resumed")
    }
}
