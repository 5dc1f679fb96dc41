//! What the backends that run on the host share: memory, queues, events, copies and fills.

mod event;
mod launch;
mod memory;
mod queue;

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use event::Event;
pub(crate) use launch::{HostArgument, HostLaunch};
use memory::Memories;
use parking_lot::RwLock;
use queue::HostQueue;
use zehat_compiler::Refusal;

use super::slots::Slots;
use super::*;
use crate::{Error, ErrorKind, Result};

/// Of each thread that runs kernels.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// How a host backend runs kernels.
pub(crate) trait Executor: Send + Sync + 'static {
    type Kernel: Send + Sync + 'static;

    fn compile(&self, program: &HostProgram) -> Result<Self::Kernel>;

    /// The most work-items in a group of `kernel`.
    fn max_group_size(&self, _kernel: &Self::Kernel) -> u32 {
        1024
    }

    /// Runs a whole launch, on its queue's thread. It is not called while the launch's fault slot is raised, and an
    /// error raises it.
    ///
    /// # Safety
    ///
    /// The launch's buffers are valid for their bytes, and until this returns nothing else writes to them, or reads
    /// those that the kernel may write.
    unsafe fn run(&self, kernel: &Self::Kernel, launch: &HostLaunch) -> Result<()>;

    /// See [`Driver::__stop_kernels`].
    fn stop(&self) -> bool {
        false
    }
}

/// Writes what a kernel prints. A closed stream must not fail the kernel.
pub(crate) fn print(text: &str, stderr: bool) {
    let _ = if stderr { io::stderr().write_all(text.as_bytes()) } else { io::stdout().write_all(text.as_bytes()) };
}

pub(crate) fn refused(refusal: Refusal) -> Error {
    match refusal {
        Refusal::Unsupported(message) => Error::new(ErrorKind::Unsupported, message),
        Refusal::Invalid(message) => Error::new(ErrorKind::Compile, message),
    }
}

/// A [`Driver`] for any [`Executor`]. Every kind of memory is host memory.
pub(crate) struct HostDriver<E: Executor> {
    shared: Arc<Shared<E>>,
    memories: Memories,
}

/// What the driver and the threads of its queues both use.
struct Shared<E: Executor> {
    executor: E,
    /// A kernel's handle is its index.
    kernels: RwLock<Slots<Arc<E::Kernel>>>,
    /// The zero of event times.
    opened: Instant,
}

impl<E: Executor> HostDriver<E> {
    pub(crate) fn new(executor: E) -> Self {
        let shared = Shared { executor, kernels: RwLock::default(), opened: Instant::now() };
        Self { shared: Arc::new(shared), memories: Memories::default() }
    }
}

/// A host device with every optional feature of the kernel language.
pub(crate) fn device_info(name: impl Into<String>) -> DeviceInfo {
    let mut info = DeviceInfo::new(name, DeviceKind::Cpu, Format::Host);
    info.driver_version = env!("CARGO_PKG_VERSION").to_owned();
    info.memory_bytes = memory::installed_bytes();
    info.max_buffer_bytes = info.memory_bytes;
    info.local_memory_bytes = 1 << 20;
    info.max_group_size = 1024;
    info.max_group_dimensions = [1024; 3];
    info.max_argument_bytes = 1 << 16;
    info.shared_memory = true;
    info.target.f64 = true;
    info.target.f16 = true;
    info.target.atomics64 = true;
    info.target.exact_divide_sqrt = true;
    info.target.sub_group_sizes = vec![16, 8, 4, 2, 1, 32, 64];
    info
}

// SAFETY: memory lives until it is freed, each queue's thread runs its commands in order, and an event happens only
// when that thread reaches it.
unsafe impl<E: Executor> Driver for HostDriver<E> {
    fn allocate(&self, bytes: usize, _kind: MemoryKind) -> Result<Allocation> {
        self.memories.allocate(bytes)
    }

    unsafe fn free(&self, memory: MemoryHandle) -> Result<()> {
        self.memories.free(memory);
        Ok(())
    }

    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel> {
        let message = "this device runs only kernels made by `#[kernel]`; pass on the program that zehat gave";
        let program = program.host.ok_or_else(|| Error::new(ErrorKind::Unsupported, message))?;
        let kernel = self.shared.executor.compile(program)?;
        let max_group_size = self.shared.executor.max_group_size(&kernel);
        let place = self.shared.kernels.write().insert(|_| Arc::new(kernel)).0;
        Ok(CompiledKernel::new(KernelHandle::from_raw(place as u64), max_group_size))
    }

    unsafe fn release_kernel(&self, kernel: KernelHandle) -> Result<()> {
        self.shared.kernels.write().remove(kernel.raw() as usize);
        Ok(())
    }

    fn __stop_kernels(&self) -> bool {
        self.shared.executor.stop()
    }

    fn create_queue(&self, _options: &QueueOptions) -> Result<Box<dyn Queue>> {
        Ok(Box::new(HostQueue::start(self.shared.clone())?))
    }

    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool> {
        // SAFETY: the caller gives a live event.
        unsafe { Event::get(event) }.wait(timeout).transpose().map(|time| time.is_some())
    }

    unsafe fn elapsed(&self, event: EventHandle) -> Result<Option<Range<u64>>> {
        // SAFETY: the caller gives a live event.
        unsafe { Event::get(event) }.wait(Duration::ZERO).transpose()
    }

    unsafe fn release_event(&self, event: EventHandle) -> Result<()> {
        // SAFETY: the caller gives up a live event.
        unsafe { Event::release(event) };
        Ok(())
    }
}
