//! An open device: its context, and waiting for its events.

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::{Duration, Instant};

use opencl_sys::*;
use parking_lot::Mutex;

use super::api::{Api, Object, Query, enter};
use super::device::Device;
use super::kernel::Kernel;
use super::memory::Memory;
use super::queue::OpenClQueue;
use super::status::{Failed, check};
use super::watcher::Watcher;
use crate::backend::*;
use crate::exit_gate::{self, Step};
use crate::{Error, ErrorKind, Result};

/// How long a wait for a GPU polls without sleeping. A sleep would add a large share to a short kernel's time.
const SPIN: Duration = Duration::from_millis(5);
/// How long a wait for an Intel GPU lasts before it suspects a hang.
const SUSPICION: Duration = Duration::from_millis(500);

pub(super) struct Context {
    pub(super) cl: &'static Api,
    pub(super) device: &'static Device,
    /// For allocating and mapping, so that neither waits behind kernels.
    pub(super) service: Object,
    pub(super) context: Object,
}

impl Context {
    pub(super) fn buffer(&self, flags: cl_mem_flags, bytes: usize) -> Result<Object, Failed> {
        let (cl, context) = (self.cl, self.context.raw());
        // SAFETY: a live context, and no host pointer.
        unsafe {
            Object::new("clCreateBuffer", cl.clReleaseMemObject, |status| {
                (cl.clCreateBuffer)(context, flags, bytes, null_mut(), status)
            })
        }
    }
}

fn create_queue(device: &Device, context: &Object, properties: cl_command_queue_properties) -> Result<Object, Failed> {
    let cl = device.cl;
    // SAFETY: a live context of this device.
    unsafe {
        Object::new("clCreateCommandQueue", cl.clReleaseCommandQueue, |status| {
            (cl.clCreateCommandQueue)(context.raw(), device.id, properties, status)
        })
    }
}

pub(super) fn event_of(handle: EventHandle) -> cl_event {
    std::ptr::with_exposed_provenance_mut(handle.raw() as usize)
}

/// It is valid until it is released, or its driver is dropped.
pub(super) fn kernel_of(handle: KernelHandle) -> *const Kernel {
    std::ptr::with_exposed_provenance(handle.raw() as usize)
}

pub(super) struct OpenClDriver {
    kernels: Mutex<Vec<Arc<Kernel>>>,
    context: Arc<Context>,
    watcher: Watcher,
}

impl OpenClDriver {
    pub(super) fn open(device: &'static Device) -> Result<Self> {
        let _inside = enter()?;
        let cl = device.cl;
        let properties = [CL_CONTEXT_PLATFORM as cl_context_properties, device.platform as cl_context_properties, 0];
        // SAFETY: a terminated property list, and one device of that platform.
        let context = unsafe {
            Object::new("clCreateContext", cl.clReleaseContext, |status| {
                (cl.clCreateContext)(properties.as_ptr(), 1, &device.id, None, null_mut(), status)
            })
        }?;
        let service = create_queue(device, &context, 0)?;
        static STEP: Step = Step::new();
        STEP.done();
        let context = Arc::new(Context { cl, device, service, context });
        Ok(Self { kernels: Mutex::default(), context, watcher: Watcher::default() })
    }

    /// # Safety
    ///
    /// `event` is live.
    unsafe fn has_happened(&self, event: cl_event) -> Result<bool, Failed> {
        let cl = self.context.cl;
        // SAFETY: the caller's promise, and `Query` passes valid places.
        let status = |room, value, size| unsafe {
            (cl.clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, room, value, size)
        };
        match status.value::<cl_int>("clGetEventInfo")? {
            // A query is no synchronisation point, so only this wait makes the results visible.
            // SAFETY: the caller's promise.
            CL_COMPLETE => check("clWaitForEvents", unsafe { (cl.clWaitForEvents)(1, &event) }).map(|()| true),
            status @ ..0 => Err(Failed { call: "a queued command", status }),
            _ => Ok(false),
        }
    }
}

// SAFETY: host memory stays mapped or allocated until it is freed, the queues are in order and pass on each span as it
// is, and a wait ends only on the status `CL_COMPLETE`.
unsafe impl Driver for OpenClDriver {
    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<Allocation> {
        let _inside = enter()?;
        let name = self.context.device.name();
        let memory = match kind {
            MemoryKind::Device => Memory::on_device(&self.context, bytes).map_err(|failed| {
                let error = Error::from(failed);
                Error::new(error.kind(), format!("cannot allocate {bytes} bytes on {name}. {error}"))
            })?,
            MemoryKind::Host => Memory::on_host(&self.context, bytes)?,
            MemoryKind::Shared => {
                let message = format!("{name} has no shared memory through OpenCL; place the buffer on the device");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        };
        Ok(memory.into_allocation())
    }

    unsafe fn free(&self, memory: MemoryHandle) -> Result<()> {
        let Some(_inside) = exit_gate::try_enter() else { return Ok(()) };
        // SAFETY: the handle is live, so it is a box that nobody uses any more.
        Ok(unsafe { Box::from_raw(Memory::behind(memory)) }.release(&self.context)?)
    }

    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel> {
        let _inside = enter()?;
        let built = Kernel::build(&self.context, program);
        static STEP: Step = Step::new();
        STEP.done();
        let kernel = Arc::new(built?);
        let handle = KernelHandle::from_raw(Arc::as_ptr(&kernel).expose_provenance() as u64);
        let compiled = CompiledKernel::new(handle, kernel.max_group_size).with_statistics(kernel.statistics);
        self.kernels.lock().push(kernel);
        Ok(compiled)
    }

    unsafe fn release_kernel(&self, kernel: KernelHandle) -> Result<()> {
        self.kernels.lock().retain(|own| Arc::as_ptr(own) != kernel_of(kernel));
        Ok(())
    }

    unsafe fn machine_code(&self, kernel: KernelHandle) -> Result<Option<Vec<u8>>> {
        let _inside = enter()?;
        // SAFETY: the kernel is this driver's.
        Ok(unsafe { &*kernel_of(kernel) }.binary(self.context.cl)?)
    }

    fn create_queue(&self, options: &QueueOptions) -> Result<Box<dyn Queue>> {
        let _inside = enter()?;
        let properties = if options.timing { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let queue = create_queue(self.context.device, &self.context.context, properties)?;
        Ok(Box::new(OpenClQueue { queue, context: self.context.clone() }))
    }

    // OpenCL has no wait with a time limit, so this polls.
    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool> {
        let began = Instant::now();
        let Context { cl, device, .. } = *self.context;
        let [spin, unwatched] =
            if device.base.kind == DeviceKind::Cpu { [Duration::ZERO; 2] } else { [SPIN, SUSPICION] };
        // SAFETY: the caller's promise.
        while !enter().and_then(|_inside| unsafe { self.has_happened(event_of(event)) }.map_err(Failed::lost))? {
            let waited = began.elapsed();
            if waited >= timeout {
                return Ok(false);
            }
            if device.quirks.needs_blocking_wait && waited >= unwatched {
                // SAFETY: the caller's promise.
                enter().map(|_inside| unsafe { self.watcher.offer(cl, event_of(event)) })?;
            }
            match waited < spin {
                true => std::thread::yield_now(),
                false => std::thread::sleep((waited / 64).clamp(Duration::from_micros(20), Duration::from_millis(1))),
            }
        }
        Ok(true)
    }

    unsafe fn elapsed(&self, event: EventHandle) -> Result<Option<Range<u64>>> {
        let _inside = enter()?;
        let time = |name| {
            // SAFETY: the caller's promise, and `Query` passes valid places.
            let query = |room, value, size| unsafe {
                (self.context.cl.clGetEventProfilingInfo)(event_of(event), name, room, value, size)
            };
            query.value::<u64>("clGetEventProfilingInfo")
        };
        match (time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END)) {
            (Ok(start), Ok(end)) => Ok(Some(start..end.max(start))),
            (Err(Failed { status: CL_PROFILING_INFO_NOT_AVAILABLE, .. }), _) => Ok(None),
            (Err(failed), _) | (_, Err(failed)) => Err(failed.into()),
        }
    }

    unsafe fn release_event(&self, event: EventHandle) -> Result<()> {
        let Some(_inside) = exit_gate::try_enter() else { return Ok(()) };
        // SAFETY: the caller gives up a live event.
        Ok(check("clReleaseEvent", unsafe { (self.context.cl.clReleaseEvent)(event_of(event)) })?)
    }
}
