//! Command lists that co-own what their commands use.

use super::encoder::Encoder;
use super::{Arg, ClosedList, Context, Engine, Error, ErrorKind, Event, Kernel, Memory, Result};
use bytemuck::NoUninit;
use level_zero_sys::ze_command_list_handle_t;
use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// Marks a [`CommandList`] whose commands start as they are appended.
#[derive(Debug)]
pub enum Immediate {}

/// Marks a [`CommandList`] that is recorded once and then run many times.
#[derive(Debug)]
pub enum Recording {}

/// Commands that run one after another, each seeing what the earlier ones wrote.
///
/// Dropping a list waits for it. If it has not finished after ten seconds, it is leaked with all that it uses.
pub struct CommandList<Mode = Immediate> {
    pub(super) encoder: Encoder,
    /// By address, so that a list that is never synchronised grows only with the objects it has used.
    retained: HashMap<usize, Arc<dyn Send + Sync>>,
    /// The event for the next command, inside [`CommandList::timed`].
    timer: Option<Event>,
    mode: PhantomData<Mode>,
}

impl<Mode> CommandList<Mode> {
    fn wrap(encoder: Encoder) -> Self {
        Self { encoder, retained: HashMap::new(), timer: None, mode: PhantomData }
    }

    /// Runs `groups` groups of `kernel`. With no group along some axis, nothing runs.
    ///
    /// The arguments' number and contexts are checked, and for a module built from SPIR-V, their kinds and sizes.
    ///
    /// # Safety
    /// Given these arguments and this many work-items, the kernel stays inside the memory among its arguments, and
    /// does nothing that SPIR-V leaves undefined. Any other memory that it reaches outlives its execution, and the
    /// host leaves that alone meanwhile.
    pub unsafe fn launch(&mut self, kernel: &mut Kernel, groups: [u32; 3], arguments: &[Arg<'_>]) -> Result<()> {
        self.context().require_own(kernel.context(), "kernel")?;
        kernel.prepare(groups, arguments)?;
        if groups.contains(&0) {
            return Ok(());
        }
        self.retain(&kernel.object);
        arguments.iter().filter_map(Arg::as_memory).for_each(|memory| self.retain(&memory.0));
        let inside = self.context().enter()?;
        // SAFETY: the kernel is prepared, and it and its memory are retained. The caller vouches for what it does.
        unsafe { self.encoder.launch(&inside, kernel, groups, unused(&mut self.timer)) }
    }

    /// Copies the bytes `range` of `from` to `to`, starting at `offset`. The two ranges must not overlap.
    pub fn copy(&mut self, from: &Memory, range: Range<usize>, to: &Memory, offset: usize) -> Result<()> {
        let source = self.locate(from, &range)?;
        let len = range.len();
        let target = self.locate(to, &(offset..offset.saturating_add(len)))?;
        if len == 0 {
            return Ok(());
        }
        if source.addr().abs_diff(target.addr()) < len {
            return Err(Error::invalid("the two ranges of a copy overlap. Copy through other memory"));
        }
        self.retain(&from.0);
        self.retain(&to.0);
        // SAFETY: the ranges are checked, and their memory is retained, which also keeps the host off it.
        unsafe { self.encoder.copy(target, source, len, unused(&mut self.timer)) }
    }

    /// Repeats `pattern` over the bytes `range` of `memory`.
    ///
    /// The pattern's size is a power of two within the engine's [limit](super::QueueGroup::max_fill_pattern), and both
    /// ends of the range are multiples of it.
    pub fn fill<T: NoUninit>(&mut self, memory: &Memory, range: Range<usize>, pattern: T) -> Result<()> {
        let target = self.locate(memory, &range)?;
        if range.is_empty() {
            return Ok(());
        }
        self.retain(&memory.0);
        // SAFETY: the range is checked, and its memory is retained, which also keeps the host off it.
        unsafe { self.encoder.fill(target, range.len(), bytemuck::bytes_of(&pattern), unused(&mut self.timer)) }
    }

    /// The list's context.
    pub fn context(&self) -> &Context {
        self.encoder.context()
    }

    /// The handle, valid while the list lives. One command appended through it is ordered like any other and is covered
    /// by the next synchronisation, but what it uses is not kept alive.
    pub fn as_raw(&mut self) -> Result<ze_command_list_handle_t> {
        let inside = self.context().enter()?;
        self.encoder.begin(&inside)?;
        Ok(self.encoder.handle())
    }

    fn locate(&self, memory: &Memory, range: &Range<usize>) -> Result<*mut std::ffi::c_void> {
        self.context().require_own(memory.context(), "memory")?;
        if range.start > range.end {
            return Err(Error::invalid(format!("the range {range:?} ends before it starts")));
        }
        if self.encoder.cuts_transfers_short(memory) {
            let message = "this driver cannot copy or fill in an allocation of 4 GiB or more on a compute engine. Update \
                           it to 24.22, or use a kernel";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        memory.address(range.start, range.len())
    }

    /// Comes before the append, since a failed one may still have queued the command.
    fn retain<T: Send + Sync + 'static>(&mut self, object: &Arc<T>) {
        self.retained.entry(Arc::as_ptr(object).addr()).or_insert_with(|| object.clone());
    }
}

fn unused(timer: &mut Option<Event>) -> Option<&mut Event> {
    timer.as_mut().filter(|event| !event.queued)
}

impl CommandList<Immediate> {
    /// Makes a list whose commands start as they are appended.
    pub fn immediate(context: &Context, engine: Engine) -> Result<Self> {
        Encoder::immediate(context, context.device().queue_group(engine)?, 0).map(Self::wrap)
    }

    /// Signals `event` once all earlier commands have run. The event is new or has been reset.
    pub fn signal(&mut self, event: &mut Event) -> Result<()> {
        self.claim(event)?;
        // SAFETY: the event is retained.
        unsafe { self.encoder.signal(event) }
    }

    /// Holds back later commands until `event`, which a list has been told to signal, has happened.
    pub fn wait_for(&mut self, event: &Event) -> Result<()> {
        self.context().require_own(event.context(), "event")?;
        self.retain(&event.object);
        // SAFETY: the event is retained.
        unsafe { self.encoder.wait_for(event) }
    }

    /// Makes the first launch, copy or fill in `append` signal `event`, and leave its
    /// [`timestamps`](Event::timestamps) there. A fill of over 1 GiB goes in pieces of that size, and the last is timed.
    pub fn timed(&mut self, event: &mut Event, append: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        event.require_timestamps()?;
        self.claim(event)?;
        let object = event.object.clone();
        self.timer = Some(Event { object, queued: false });
        let result = append(self);
        // `append` may have timed another command, or swapped the list for another.
        if let Some(timer) = self.timer.take().filter(|timer| Arc::ptr_eq(&timer.object, &event.object)) {
            event.queued = timer.queued;
        }
        result
    }

    /// Blocks until all commands have run, the device is lost or `limit` has passed. On success the list lets go of the
    /// memory, kernels and events that it held.
    pub fn synchronize(&mut self, limit: Option<Duration>) -> Result<()> {
        self.encoder.synchronize(limit)?;
        let timer = self.timer.as_ref().map(|timer| Arc::as_ptr(&timer.object).addr());
        self.retained.retain(|&address, _| Some(address) == timer);
        Ok(())
    }

    fn claim(&mut self, event: &Event) -> Result<()> {
        self.context().require_own(event.context(), "event")?;
        if event.queued {
            return Err(Error::invalid("the event has been used. Reset it, or take a new one"));
        }
        self.retain(&event.object);
        Ok(())
    }
}

impl CommandList<Recording> {
    /// Makes a list that runs nothing until it is [closed](Self::close). Each launch keeps the arguments it was given.
    pub fn recording(context: &Context, engine: Engine) -> Result<Self> {
        Encoder::recording(context, engine).map(Self::wrap)
    }

    /// Ends the recording.
    pub fn close(mut self) -> Result<ClosedList> {
        self.encoder.close()?;
        ClosedList::new(self)
    }
}

impl<Mode> Drop for CommandList<Mode> {
    fn drop(&mut self) {
        if !self.encoder.finish() {
            std::mem::forget(std::mem::take(&mut self.retained));
        }
    }
}

impl<Mode> fmt::Debug for CommandList<Mode> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CommandList").field(&self.encoder.handle()).finish()
    }
}
