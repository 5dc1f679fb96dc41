//! Commands in their C form, and a plugin's queue.

use std::sync::Arc;

use super::abi::*;
use super::driver::OpenDevice;
use super::library::call;
use crate::Result;
use crate::backend::{Argument, Command, Dispatch, EventHandle, ListHandle, Queue, QueueKind, QueueOptions};

/// A command, which may point into the arguments that it was made with.
pub(super) enum Description {
    Launch(zehat_launch_t),
    Copy(zehat_copy_t),
    Fill(zehat_fill_t),
}

impl Description {
    #[inline]
    pub(super) fn new(command: &Command<'_>, arguments: &mut Vec<zehat_argument_t>) -> Self {
        match *command {
            Command::Launch(dispatch) => Self::Launch(launch(&dispatch, arguments)),
            Command::Copy { from, to } => Self::Copy(zehat_copy_t {
                to: to.memory.raw(),
                to_offset: to.offset as u64,
                from: from.memory.raw(),
                from_offset: from.offset as u64,
                bytes: to.bytes as u64,
                ..Growing::blank()
            }),
            Command::Fill { to, pattern } => Self::Fill(zehat_fill_t {
                pattern_bytes: pattern.len() as u32,
                pattern: std::array::from_fn(|at| pattern.get(at).copied().unwrap_or(0)),
                to: to.memory.raw(),
                to_offset: to.offset as u64,
                bytes: to.bytes as u64,
                ..Growing::blank()
            }),
        }
    }

    /// It points into `self`.
    pub(super) fn tagged(&self) -> zehat_command_t {
        let (kind, description) = match self {
            Self::Launch(launch) => (ZEHAT_COMMAND_LAUNCH, std::ptr::from_ref(launch).cast()),
            Self::Copy(copy) => (ZEHAT_COMMAND_COPY, std::ptr::from_ref(copy).cast()),
            Self::Fill(fill) => (ZEHAT_COMMAND_FILL, std::ptr::from_ref(fill).cast()),
        };
        zehat_command_t { kind, reserved: 0, description }
    }
}

#[inline]
fn launch(dispatch: &Dispatch<'_>, arguments: &mut Vec<zehat_argument_t>) -> zehat_launch_t {
    arguments.clear();
    arguments.extend(dispatch.arguments.iter().map(|argument| {
        let (kind, value, offset, bytes) = match *argument {
            Argument::Buffer(span) => (ZEHAT_ARGUMENT_BUFFER, span.memory.raw(), span.offset, span.bytes),
            Argument::Scalar(bits) => (ZEHAT_ARGUMENT_SCALAR, bits, 0, 0),
            Argument::Local(bytes) => (ZEHAT_ARGUMENT_LOCAL, 0, 0, bytes),
        };
        zehat_argument_t { kind, reserved: 0, value, offset: offset as u64, bytes: bytes as u64 }
    }));
    let Dispatch { group_size, group_count, .. } = *dispatch;
    zehat_launch_t {
        argument_count: arguments.len() as u32,
        arguments: arguments.as_ptr(),
        kernel: dispatch.kernel.raw(),
        global_size: std::array::from_fn(|axis| u64::from(group_size[axis]) * u64::from(group_count[axis])),
        group_size,
        ..Growing::blank()
    }
}

pub(super) struct PluginQueue {
    device: Arc<OpenDevice>,
    handle: zehat_queue_t,
    /// Kept so that a launch allocates nothing.
    arguments: Vec<zehat_argument_t>,
}

impl PluginQueue {
    pub(super) fn new(device: Arc<OpenDevice>, options: &QueueOptions) -> Result<Self> {
        let timing = options.timing && device.library.table.submit_timed.is_some();
        let copy = if options.kind == QueueKind::Copy { ZEHAT_QUEUE_COPY } else { 0 };
        let (flags, mut handle) = (if timing { copy | ZEHAT_QUEUE_TIMING } else { copy }, 0);
        // SAFETY: an open device and a valid place.
        unsafe { call!(device.library, create_queue(device.handle, flags, &mut handle)) }?;
        Ok(Self { device, handle, arguments: Vec::new() })
    }
}

impl Queue for PluginQueue {
    unsafe fn submit(&mut self, command: &Command<'_>) -> Result<()> {
        let library = &self.device.library;
        // SAFETY: the interface asks what the caller promises, and `&mut self` keeps other threads off the queue.
        unsafe {
            match &Description::new(command, &mut self.arguments) {
                Description::Launch(launch) => call!(library, launch(self.handle, launch)),
                Description::Copy(copy) => call!(library, copy(self.handle, copy)),
                Description::Fill(fill) => call!(library, fill(self.handle, fill)),
            }
        }
    }

    unsafe fn submit_timed(&mut self, command: &Command<'_>) -> Result<EventHandle> {
        if self.device.library.table.submit_timed.is_none() {
            // SAFETY: the caller's promise is the same.
            unsafe { self.submit(command) }?;
            return self.signal();
        }
        let (description, mut event) = (Description::new(command, &mut self.arguments), 0);
        // SAFETY: as in `submit`.
        unsafe { call!(self.device.library, submit_timed(self.handle, &description.tagged(), &mut event)) }?;
        Ok(EventHandle::from_raw(event))
    }

    fn signal(&mut self) -> Result<EventHandle> {
        let mut event = 0;
        // SAFETY: a live queue and a valid place.
        unsafe { call!(self.device.library, signal_event(self.handle, &mut event)) }?;
        Ok(EventHandle::from_raw(event))
    }

    unsafe fn wait_for(&mut self, event: EventHandle) -> Result<()> {
        // SAFETY: the interface asks what the caller promises.
        unsafe { call!(self.device.library, queue_wait(self.handle, event.raw())) }
    }

    unsafe fn replay(&mut self, list: ListHandle) -> Result<()> {
        // SAFETY: the interface asks what the caller promises. A table that made a list has this entry.
        unsafe { call!(self.device.library, replay(self.handle, list.raw())) }
    }

    fn has_stopped(&mut self) -> bool {
        // SAFETY: a live queue.
        self.device.library.table.queue_stopped.is_some_and(|stopped| unsafe { stopped(self.handle) } == ZEHAT_OK)
    }
}

impl Drop for PluginQueue {
    fn drop(&mut self) {
        // SAFETY: a queue is dropped only when it is idle.
        if let Err(error) = unsafe { call!(self.device.library, destroy_queue(self.handle)) } {
            log::warn!("{error}");
        }
    }
}
