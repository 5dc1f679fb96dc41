//! The way of what model text prints to the host's output.
//!
//! A queue that has printed has a log on the device. The next event copies it to host memory, and the first wait for
//! that event writes it out.

use std::sync::{Arc, Once};

use zehat::backend::{Allocation, Command, MemoryKind, Queue, Span};
use zehat::hosted::write_print_log;
use zehat::model::passes::{PRINT_LOG_WORDS, Prints};

use crate::device::Device;

type Log = [u32; PRINT_LOG_WORDS];

fn span(log: Allocation) -> Span {
    Span::new(log.handle(), 0, size_of::<Log>())
}

#[derive(Default)]
pub struct PrintState {
    log: Option<Allocation>,
    /// Where the next event's copy goes.
    copy: Option<Allocation>,
    /// Those since the last event.
    dispatches: Vec<Arc<Prints>>,
}

impl PrintState {
    /// The log for a launch, and the list that the launch must join.
    pub fn open(&mut self, device: &Device, queue: &mut dyn Queue) -> zehat::Result<(Span, &mut Vec<Arc<Prints>>)> {
        let log = device.reports.fill::<Log>(&mut self.log, &*device.driver, MemoryKind::Device)?;
        if self.dispatches.is_empty() {
            // SAFETY: the log is this queue's alone.
            unsafe { queue.submit(&Command::Fill { to: Span::new(log.handle(), 0, 4), pattern: &[0; 4] }) }?;
        }
        Ok((span(log), &mut self.dispatches))
    }

    /// Comes before an event.
    pub fn queue_copy(&mut self, device: &Device, queue: &mut dyn Queue) -> zehat::Result<()> {
        let Some(log) = self.log.filter(|_| !self.dispatches.is_empty()) else { return Ok(()) };
        let copy = device.reports.fill::<Log>(&mut self.copy, &*device.driver, MemoryKind::Host)?;
        // SAFETY: both are this queue's alone, until the event has happened.
        unsafe { queue.submit(&Command::Copy { from: span(log), to: span(copy) }) }
    }

    /// Comes after that event.
    pub fn take_copy(&mut self) -> Option<Printed> {
        let copy = self.copy.take()?;
        Some(Printed { copy, dispatches: std::mem::take(&mut self.dispatches), written: Once::new() })
    }

    /// Its queue is gone.
    pub fn retire(&mut self, device: &Device) {
        self.log.take().into_iter().chain(self.copy.take()).for_each(|memory| device.reports.recycle::<Log>(memory));
    }
}

pub struct Printed {
    copy: Allocation,
    dispatches: Vec<Arc<Prints>>,
    written: Once,
}

impl Printed {
    /// # Safety
    /// Its event has happened.
    pub unsafe fn write_once(&self) {
        let Some(log) = self.copy.host() else { return };
        // SAFETY: it is host memory of that size, which the copy has filled and no command uses any more.
        self.written.call_once(|| write_print_log(unsafe { log.cast::<Log>().as_ref() }, &self.dispatches));
    }

    pub fn release(&self, device: &Device) {
        device.reports.recycle::<Log>(self.copy);
    }
}
