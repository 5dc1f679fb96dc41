//! A point in a host queue.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::Result;
use crate::backend::EventHandle;

/// When the command before an event ran, in nanoseconds, or an error that had nowhere else to go.
pub(super) type Outcome = Result<Range<u64>>;

#[derive(Default)]
pub(super) struct Event {
    outcome: Mutex<Option<Outcome>>,
    happened: Condvar,
}

impl Event {
    /// A handle that keeps the event alive until [`Self::release`].
    pub(super) fn into_handle(self: Arc<Self>) -> EventHandle {
        EventHandle::from_raw(Arc::into_raw(self).expose_provenance() as u64)
    }

    /// # Safety
    ///
    /// `handle` came from [`Self::into_handle`] and has not been released.
    pub(super) unsafe fn get(handle: EventHandle) -> Arc<Self> {
        let event = ptr::with_exposed_provenance(handle.raw() as usize);
        // SAFETY: the handle holds one count, and this adds another for the result.
        unsafe {
            Arc::increment_strong_count(event);
            Arc::from_raw(event)
        }
    }

    /// # Safety
    ///
    /// As for [`Self::get`].
    pub(super) unsafe fn release(handle: EventHandle) {
        // SAFETY: this is the count that the handle holds.
        unsafe { Arc::<Self>::decrement_strong_count(ptr::with_exposed_provenance(handle.raw() as usize)) }
    }

    pub(super) fn complete(&self, outcome: Outcome) {
        *self.outcome.lock() = Some(outcome);
        self.happened.notify_all();
    }

    pub(super) fn wait(&self, timeout: Duration) -> Option<Outcome> {
        let mut outcome = self.outcome.lock();
        if !timeout.is_zero() {
            self.happened.wait_while_for(&mut outcome, |outcome| outcome.is_none(), timeout);
        }
        outcome.clone()
    }
}
