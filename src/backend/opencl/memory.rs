//! Buffers on the device, and pinned memory on the host.

use std::alloc::Layout;
use std::ptr::{NonNull, null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};

use opencl_sys::*;

use super::api::Object;
use super::driver::Context;
use super::status::{Failed, check};
use crate::backend::{Allocation, MemoryHandle};
use crate::{Error, ErrorKind, Result};

const ALIGNMENT: usize = 64;

/// What a [`MemoryHandle`] points to.
pub(super) enum Memory {
    /// `serial` is never used twice, unlike the buffer's address.
    Device { buffer: Object, serial: u64 },
    /// A buffer that stays mapped, which is how OpenCL pins memory. Commands are given only its address.
    Pinned { buffer: Object, address: NonNull<u8> },
    /// For when the driver will not pin that much.
    Heap { address: NonNull<u8>, layout: Layout },
}

/// Where a command finds a byte.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Device(cl_mem, usize),
    Host(*mut std::ffi::c_void),
}

impl Memory {
    pub(super) fn on_device(context: &Context, bytes: usize) -> Result<Self, Failed> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let buffer = context.buffer(CL_MEM_READ_WRITE, bytes)?;
        // Most drivers allocate at first use. Writing a byte makes them fail here, where the caller can free memory.
        static BYTE: u8 = 0;
        let (cl, queue, mut written) = (context.cl, context.service.raw(), null_mut());
        // SAFETY: live objects, a source that lives for ever, and an event that is released once.
        unsafe {
            let source = (&raw const BYTE).cast();
            let status = (cl.clEnqueueWriteBuffer)(queue, buffer.raw(), CL_TRUE, 0, 1, source, 0, null(), &mut written);
            check("clEnqueueWriteBuffer", status)?;
            // A blocking write promises only to have read its source, and could still land on another queue's results.
            let status = (cl.clWaitForEvents)(1, &written);
            (cl.clReleaseEvent)(written);
            check("clWaitForEvents", status)?;
        }
        Ok(Self::Device { buffer, serial: SERIAL.fetch_add(1, Ordering::Relaxed) })
    }

    pub(super) fn on_host(context: &Context, bytes: usize) -> Result<Self> {
        match Self::pinned(context, bytes) {
            Ok(Some(pinned)) => return Ok(pinned),
            Ok(None) => {}
            Err(failed) => log::debug!("{bytes} bytes of host memory stay unpinned: {failed}"),
        }
        let heap = Layout::from_size_align(bytes.max(1), ALIGNMENT).ok().and_then(|layout| {
            // SAFETY: the size is not zero.
            Some(Self::Heap { address: NonNull::new(unsafe { std::alloc::alloc(layout) })?, layout })
        });
        heap.ok_or_else(|| {
            Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {bytes} bytes; free some memory"))
        })
    }

    fn pinned(context: &Context, bytes: usize) -> Result<Option<Self>, Failed> {
        let on_host = if context.device.quirks.ignores_host_flag {
            CL_MEM_FORCE_HOST_MEMORY_INTEL
        } else {
            CL_MEM_ALLOC_HOST_PTR
        };
        let buffer = context.buffer(CL_MEM_READ_WRITE | on_host, bytes)?;
        let (queue, access, mut status) = (context.service.raw(), CL_MAP_READ | CL_MAP_WRITE, CL_SUCCESS);
        // SAFETY: live objects, and the range is the whole buffer.
        let address = unsafe {
            (context.cl.clEnqueueMapBuffer)(
                queue,
                buffer.raw(),
                CL_TRUE,
                access,
                0,
                bytes,
                0,
                null(),
                null_mut(),
                &mut status,
            )
        };
        check("clEnqueueMapBuffer", status)?;
        match NonNull::new(address.cast()).map(|address| Self::Pinned { buffer, address }) {
            Some(pinned) if !address.addr().is_multiple_of(ALIGNMENT) => pinned.release(context).map(|()| None),
            pinned => Ok(pinned),
        }
    }

    pub(super) fn into_allocation(self) -> Allocation {
        let host = match self {
            Self::Device { .. } => None,
            Self::Pinned { address, .. } | Self::Heap { address, .. } => Some(address),
        };
        Allocation::new(MemoryHandle::from_raw(Box::into_raw(Box::new(self)).expose_provenance() as u64), host)
    }

    /// The memory of a handle from [`Self::into_allocation`]. It is boxed.
    pub(super) fn behind(handle: MemoryHandle) -> *mut Self {
        std::ptr::with_exposed_provenance_mut(handle.raw() as usize)
    }

    pub(super) fn place(&self, offset: usize) -> Place {
        match self {
            Self::Device { buffer, .. } => Place::Device(buffer.raw(), offset),
            Self::Pinned { address, .. } | Self::Heap { address, .. } => {
                Place::Host(address.as_ptr().wrapping_add(offset).cast())
            }
        }
    }

    pub(super) fn release(self, context: &Context) -> Result<(), Failed> {
        let (cl, queue) = (context.cl, context.service.raw());
        match self {
            Self::Device { .. } => Ok(()),
            // SAFETY: the address is this buffer's mapping.
            Self::Pinned { buffer, address } => unsafe {
                let status =
                    (cl.clEnqueueUnmapMemObject)(queue, buffer.raw(), address.as_ptr().cast(), 0, null(), null_mut());
                check("clEnqueueUnmapMemObject", status)?;
                check("clFinish", (cl.clFinish)(queue))
            },
            Self::Heap { address, layout } => {
                // SAFETY: it was allocated with this layout.
                unsafe { std::alloc::dealloc(address.as_ptr(), layout) };
                Ok(())
            }
        }
    }
}
