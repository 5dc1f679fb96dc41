//! How backends that run on the host report a fault.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::Error;

/// The first error of one `compute`. While it is raised, launches that name it do nothing.
#[derive(Debug, Default)]
pub(crate) struct FaultSlot {
    raised: AtomicBool,
    error: Mutex<Option<Error>>,
}

impl FaultSlot {
    pub(crate) fn raise(&self, error: Error) {
        self.error.lock().get_or_insert(error);
        self.raised.store(true, Ordering::Release);
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.raised.load(Ordering::Acquire)
    }

    pub(crate) fn error(&self) -> Option<Error> {
        self.error.lock().clone()
    }

    pub(crate) fn clear(&self) {
        *self.error.lock() = None;
        self.raised.store(false, Ordering::Release);
    }
}
