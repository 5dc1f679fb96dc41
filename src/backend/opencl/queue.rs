//! An in-order command queue.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use opencl_sys::*;

use super::api::{Object, enter};
use super::driver::{Context, event_of, kernel_of};
use super::memory::{Memory, Place};
use super::status::{Failed, check};
use crate::Result;
use crate::backend::{Command, Dispatch, EventHandle, Queue, Span};

pub(super) struct OpenClQueue {
    pub(super) queue: Object,
    pub(super) context: Arc<Context>,
}

/// In each method, `event` is null or receives the event of the command, and the rest is as for [`Queue::submit`].
impl OpenClQueue {
    unsafe fn enqueue(&self, command: &Command<'_>, event: *mut cl_event) -> Result<()> {
        // SAFETY: the spans name live memory, and the caller's promises are passed on.
        unsafe {
            let place = |span: Span| (*Memory::behind(span.memory)).place(span.offset);
            match *command {
                Command::Launch(ref dispatch) => self.launch(dispatch, event),
                Command::Copy { from, to } => self.copy(place(from), place(to), to.bytes, event),
                Command::Fill { to, pattern } => self.fill(place(to), to.bytes, pattern, event),
            }
        }
    }

    unsafe fn launch(&self, dispatch: &Dispatch<'_>, event: *mut cl_event) -> Result<()> {
        let cl = self.context.cl;
        let local = dispatch.group_size.map(|size| size as usize);
        let global = [0, 1, 2].map(|axis| local[axis].saturating_mul(dispatch.group_count[axis] as usize));
        // SAFETY: the caller's promises, and both sizes have three entries.
        let status = unsafe {
            let kernel = &*kernel_of(dispatch.kernel);
            let _bound = kernel.bind(cl, dispatch.arguments)?;
            (cl.clEnqueueNDRangeKernel)(
                self.queue.raw(),
                kernel.kernel.raw(),
                3,
                null(),
                global.as_ptr(),
                local.as_ptr(),
                0,
                null(),
                event,
            )
        };
        Ok(check("clEnqueueNDRangeKernel", status)?)
    }

    unsafe fn copy(&self, from: Place, to: Place, bytes: usize, event: *mut cl_event) -> Result<()> {
        let (cl, queue) = (self.context.cl, self.queue.raw());
        // SAFETY: the caller's promises; host memory stays valid and untouched until the command has run.
        let result = unsafe {
            match (from, to) {
                (Place::Device(from, start), Place::Device(to, offset)) => check(
                    "clEnqueueCopyBuffer",
                    (cl.clEnqueueCopyBuffer)(queue, from, to, start, offset, bytes, 0, null(), event),
                ),
                (Place::Host(from), Place::Device(to, offset)) => check(
                    "clEnqueueWriteBuffer",
                    (cl.clEnqueueWriteBuffer)(queue, to, CL_FALSE, offset, bytes, from, 0, null(), event),
                ),
                (Place::Device(from, start), Place::Host(to)) => check(
                    "clEnqueueReadBuffer",
                    (cl.clEnqueueReadBuffer)(queue, from, CL_FALSE, start, bytes, to, 0, null(), event),
                ),
                (Place::Host(_), Place::Host(_)) => {
                    return self
                        .through_device(to, bytes, event, |scratch| self.copy(from, scratch, bytes, null_mut()));
                }
            }
        };
        Ok(result?)
    }

    unsafe fn fill(&self, to: Place, bytes: usize, pattern: &[u8], event: *mut cl_event) -> Result<()> {
        let (cl, queue) = (self.context.cl, self.queue.raw());
        // SAFETY: the caller's promises; OpenCL copies the pattern before it returns.
        unsafe {
            let Place::Device(buffer, offset) = to else {
                return self.through_device(to, bytes, event, |scratch| self.fill(scratch, bytes, pattern, null_mut()));
            };
            let status = (cl.clEnqueueFillBuffer)(
                queue,
                buffer,
                pattern.as_ptr().cast(),
                pattern.len(),
                offset,
                bytes,
                0,
                null(),
                event,
            );
            Ok(check("clEnqueueFillBuffer", status)?)
        }
    }

    /// Only a read of a buffer can write host memory in queue order, so `produce` writes a scratch buffer first.
    unsafe fn through_device(
        &self,
        to: Place,
        bytes: usize,
        event: *mut cl_event,
        produce: impl FnOnce(Place) -> Result<()>,
    ) -> Result<()> {
        let scratch = self.context.buffer(CL_MEM_READ_WRITE, bytes)?;
        let place = Place::Device(scratch.raw(), 0);
        produce(place)?;
        // SAFETY: the caller's promises, and OpenCL keeps the scratch buffer until both commands have run.
        unsafe {
            self.copy(place, to, bytes, event).or_else(|error| {
                // A failed call must leave nothing queued.
                check("clFinish", (self.context.cl.clFinish)(self.queue.raw())).map_err(Failed::lost)?;
                Err(error)
            })
        }
    }

    /// Starts the queued commands, without which `event` might never happen.
    fn publish(&self, event: cl_event) -> Result<EventHandle> {
        // SAFETY: a live queue.
        check("clFlush", unsafe { (self.context.cl.clFlush)(self.queue.raw()) }).map_err(Failed::lost)?;
        Ok(EventHandle::from_raw(event.expose_provenance() as u64))
    }
}

impl Queue for OpenClQueue {
    unsafe fn submit(&mut self, command: &Command<'_>) -> Result<()> {
        let _inside = enter()?;
        // SAFETY: the caller's promise is the same.
        unsafe { self.enqueue(command, null_mut()) }
    }

    unsafe fn submit_timed(&mut self, command: &Command<'_>) -> Result<EventHandle> {
        let _inside = enter()?;
        let mut event = null_mut();
        // SAFETY: the caller's promise is the same.
        unsafe { self.enqueue(command, &mut event) }?;
        self.publish(event)
    }

    fn signal(&mut self) -> Result<EventHandle> {
        let _inside = enter()?;
        let mut event = null_mut();
        // SAFETY: a live queue and a place for the event.
        check("clEnqueueMarkerWithWaitList", unsafe {
            (self.context.cl.clEnqueueMarkerWithWaitList)(self.queue.raw(), 0, null(), &mut event)
        })?;
        self.publish(event)
    }

    unsafe fn wait_for(&mut self, event: EventHandle) -> Result<()> {
        let _inside = enter()?;
        // SAFETY: a live queue, and the caller promises a live event.
        let status = unsafe {
            (self.context.cl.clEnqueueBarrierWithWaitList)(self.queue.raw(), 1, &event_of(event), null_mut())
        };
        Ok(check("clEnqueueBarrierWithWaitList", status)?)
    }
}
