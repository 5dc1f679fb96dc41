//! Recorded command lists, and the queue that runs one.

use super::call::Handle;
use super::encoder::queue_description;
use super::{CommandList, Recording, Result};
use level_zero_sys::*;
use std::fmt;
use std::ptr::null_mut;
use std::time::Duration;

/// A finished recording, which one call runs however long it is.
///
/// It runs on a queue of its own, so synchronise any other list whose results it needs. It holds its memory until it
/// is dropped, so the host exchanges data with it by copies on an immediate list.
pub struct ClosedList {
    list: CommandList<Recording>,
    queue: Handle<_ze_command_queue_handle_t>,
    running: bool,
}

impl ClosedList {
    pub(super) fn new(list: CommandList<Recording>) -> Result<Self> {
        let context = list.context();
        let (description, mut queue) = (queue_description(list.encoder.group(), 0, 0), null_mut());
        let (raw, device) = (context.as_raw(), context.device().as_raw());
        // SAFETY: the handles are alive, and the ordinal is the device's.
        unsafe { call!(context, zeCommandQueueCreate(raw, device, &description, &mut queue))? };
        Ok(Self { list, queue: Handle(queue), running: false })
    }

    /// Starts the commands. A list cannot run twice at once, so this first waits for its previous run.
    pub fn execute(&mut self) -> Result<()> {
        self.synchronize(None)?;
        self.running = true;
        // SAFETY: the list is closed and idle, holds all that it uses, and is of the queue's group.
        unsafe {
            call!(
                self.list.context(),
                zeCommandQueueExecuteCommandLists(self.queue.0, 1, &mut self.as_raw(), null_mut())
            )
        }
    }

    /// Blocks until the commands have run, the device is lost or `limit` has passed.
    pub fn synchronize(&mut self, limit: Option<Duration>) -> Result<()> {
        if self.running {
            self.list.context().wait("zeCommandQueueSynchronize", limit, |nanoseconds| self.wait_once(nanoseconds))?;
            self.running = false;
        }
        Ok(())
    }

    /// The handle of the list, valid while it lives.
    pub fn as_raw(&self) -> ze_command_list_handle_t {
        self.list.encoder.handle()
    }

    fn wait_once(&self, nanoseconds: u64) -> ze_result_t {
        // SAFETY: the queue is alive, and the callers have `&mut self`.
        unsafe { (self.list.context().api().zeCommandQueueSynchronize)(self.queue.0, nanoseconds) }
    }
}

impl Drop for ClosedList {
    fn drop(&mut self) {
        if self.running && !self.list.context().drain(|nanoseconds| self.wait_once(nanoseconds)) {
            return self.list.encoder.abandon();
        }
        // SAFETY: the queue is idle.
        unsafe { destroy!(self.list.context().driver(), zeCommandQueueDestroy(self.queue.0)) }
    }
}

impl fmt::Debug for ClosedList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClosedList").field("handle", &self.as_raw()).field("running", &self.running).finish()
    }
}
