//! An open Level Zero device.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use zehat_level_zero::__private::Encoder;

use super::events::{Events, Slot};
use super::hardware_queues::HardwareQueues;
use super::list::List;
use super::program::Compiled;
use super::queue::LevelZeroQueue;
use super::slabs::Slabs;
use super::{from_handle, into_handle};
use crate::Result;
use crate::backend::slots::Slots;
use crate::backend::{
    Allocation, Command, CompiledKernel, Driver, EventHandle, KernelHandle, ListHandle, MemoryHandle, MemoryKind,
    Program, Queue, QueueOptions,
};
use crate::level_zero::{self as ze, Context, Engine, Memory};

pub(crate) struct LevelZeroDriver {
    context: Context,
    events: Arc<Events>,
    queues: HardwareQueues,
    kernels: Mutex<Slots<Arc<Compiled>>>,
    slabs: Mutex<Slabs>,
    replays_lists: bool,
}

impl LevelZeroDriver {
    pub(super) fn new(context: Context) -> Result<Self> {
        let wanted = crate::settings::choice("ZEHAT_LEVEL_ZERO_REPLAY", &[("lists", true), ("commands", false)])?;
        let replays_lists = wanted.unwrap_or(true) && Encoder::can_append_lists(&context);
        let (events, (kernels, slabs)) = (Arc::new(Events::new(context.clone())), Default::default());
        Ok(Self { events, queues: HardwareQueues::of(context.device())?, context, kernels, slabs, replays_lists })
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    /// Takes over memory of this driver's context, until [`Driver::free`] drops it.
    pub(crate) fn adopt(&self, memory: Memory) -> Allocation {
        let host = NonNull::new(memory.as_raw().cast()).filter(|_| memory.kind() != ze::MemoryKind::Device);
        Allocation::new(MemoryHandle::from_raw(into_handle(Box::new(memory))), host)
    }

    /// # Safety
    /// `handle` is a live allocation of this driver, and stays so while the result is used.
    pub(crate) unsafe fn memory(&self, handle: MemoryHandle) -> &Memory {
        // SAFETY: passed on to the caller.
        unsafe { &*from_handle(handle.raw()) }
    }
}

// SAFETY: host and shared allocations are mapped until they are freed, lists run in order, and a wait succeeds only
// when the driver says that the event is signalled.
unsafe impl Driver for LevelZeroDriver {
    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<Allocation> {
        let kind = match kind {
            MemoryKind::Device => ze::MemoryKind::Device,
            MemoryKind::Shared => ze::MemoryKind::Shared,
            MemoryKind::Host => ze::MemoryKind::Host,
        };
        Ok(self.adopt(match Slabs::takes(kind, bytes) {
            // SAFETY: `free` releases it, and a handle is not used after its driver is dropped.
            true => unsafe { self.slabs.lock().allocate(&self.context, bytes) }?,
            // SAFETY: the backend hands out its address, and never takes a slice of it.
            false => unsafe { Memory::uninitialised(&self.context, kind, bytes) }?,
        }))
    }

    unsafe fn free(&self, memory: MemoryHandle) -> Result<()> {
        // SAFETY: the handle is a box from `adopt` that nothing refers to.
        let memory = *unsafe { Box::<Memory>::from_raw(from_handle(memory.raw())) };
        if Slabs::takes(memory.kind(), memory.size()) {
            self.slabs.lock().release(memory);
        }
        Ok(())
    }

    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel> {
        let mut compiled = Compiled::new(&self.context, program)?;
        let place = |index| {
            compiled.index = index;
            Arc::new(compiled)
        };
        let compiled = self.kernels.lock().insert(place).1.clone();
        let handle = KernelHandle::from_raw(Arc::as_ptr(&compiled).expose_provenance() as u64);
        Ok(CompiledKernel::new(handle, compiled.max_group_size).with_statistics(compiled.statistics))
    }

    unsafe fn release_kernel(&self, kernel: KernelHandle) -> Result<()> {
        // SAFETY: the kernel is live until it is removed.
        let index = unsafe { &*from_handle::<Compiled>(kernel.raw()) }.index;
        self.kernels.lock().remove(index);
        Ok(())
    }

    unsafe fn machine_code(&self, kernel: KernelHandle) -> Result<Option<Vec<u8>>> {
        // SAFETY: this driver holds a kernel until it is released.
        let compiled = unsafe { &*from_handle::<Compiled>(kernel.raw()) };
        match compiled.module.native_binary() {
            Err(error) if error.kind() == ze::ErrorKind::Unsupported => Ok(None),
            binary => Ok(Some(binary?)),
        }
    }

    fn create_queue(&self, options: &QueueOptions) -> Result<Box<dyn Queue>> {
        let hardware = self.queues.least_used(options.kind());
        Ok(Box::new(LevelZeroQueue::new(&self.context, hardware, self.events.clone(), options.time_limit)?))
    }

    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool> {
        // SAFETY: the event is live.
        Ok(unsafe { &*from_handle::<Slot>(event.raw()) }.event.happens_within(timeout)?)
    }

    unsafe fn elapsed(&self, event: EventHandle) -> Result<Option<Range<u64>>> {
        // SAFETY: the event is live.
        self.events.elapsed(unsafe { &*from_handle(event.raw()) })
    }

    unsafe fn release_event(&self, event: EventHandle) -> Result<()> {
        // SAFETY: the handle is a box from a queue, and nothing refers to it.
        self.events.recycle(unsafe { Box::from_raw(from_handle(event.raw())) })
    }

    unsafe fn record(&self, commands: &[Command<'_>]) -> Result<Option<ListHandle>> {
        // An older driver runs closed lists out of order, or only on a queue of their own, and ordering that against the
        // immediate list would block the host.
        if commands.is_empty() || !self.replays_lists {
            return Ok(None);
        }
        let mut list = List::new(Encoder::recording(&self.context, Engine::Compute)?);
        for command in commands {
            // SAFETY: the caller's promise is the same.
            unsafe { list.append(command, None)? };
        }
        list.encoder.close()?;
        Ok(Some(ListHandle::from_raw(into_handle(Box::new(list)))))
    }

    unsafe fn release_list(&self, list: ListHandle) -> Result<()> {
        // SAFETY: the handle is a box from `record`, and the list is not running.
        drop(unsafe { Box::<List>::from_raw(from_handle(list.raw())) });
        Ok(())
    }
}
