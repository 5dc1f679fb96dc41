//! A hand-written kernel with its arguments and range.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use opencl_sys::cl_mem;
use zehat::{Error, Result};

use super::opencl::{Memory, Object, OpenCl, check};

pub struct Launch<'a> {
    peer: &'a OpenCl,
    kernel: Object,
    buffers: Vec<Memory<'a>>,
    global: [usize; 2],
    local: [usize; 2],
}

impl<'a> Launch<'a> {
    /// # Safety
    ///
    /// The kernel takes the buffers and then the 32-bit scalars, and stays within the buffers on this range.
    pub unsafe fn new(
        peer: &'a OpenCl,
        source: &str,
        name: &str,
        buffers: Vec<Memory<'a>>,
        scalars: &[u32],
        global: [usize; 2],
        local: [usize; 2],
    ) -> Result<Self> {
        let (cl, name) = (peer.cl, CString::new(name).map_err(Error::other)?);
        // SAFETY: live objects, each with its own release function, and pointers to values of the stated sizes.
        unsafe {
            let program = Object::new("clCreateProgramWithSource", cl.clReleaseProgram, |status| {
                (cl.clCreateProgramWithSource)(peer.context.raw, 1, &mut source.as_ptr().cast(), &source.len(), status)
            })?;
            check("clBuildProgram", (cl.clBuildProgram)(program.raw, 1, &peer.device, null(), None, null_mut()))?;
            let kernel = Object::new("clCreateKernel", cl.clReleaseKernel, |status| {
                (cl.clCreateKernel)(program.raw, name.as_ptr(), status)
            })?;
            let handles = buffers.iter().map(|memory| (size_of::<cl_mem>(), (&raw const memory.buffer.raw).cast()));
            let words = scalars.iter().map(|scalar| (size_of::<u32>(), (&raw const *scalar).cast()));
            for (index, (size, value)) in (0..).zip(handles.chain(words)) {
                check("clSetKernelArg", (cl.clSetKernelArg)(kernel.raw, index, size, value))?;
            }
            Ok(Self { peer, kernel, buffers, global, local })
        }
    }

    pub fn buffers(&self) -> &[Memory<'a>] {
        &self.buffers
    }

    pub fn repeat(&self, times: usize) -> Result<()> {
        let (enqueue, queue) = (self.peer.cl.clEnqueueNDRangeKernel, self.peer.queue.raw);
        let (global, local) = (self.global.as_ptr(), self.local.as_ptr());
        for _ in 0..times {
            // SAFETY: live objects, two sizes of each kind, and the promise made to `new`.
            let status = unsafe { enqueue(queue, self.kernel.raw, 2, null(), global, local, 0, null(), null_mut()) };
            check("clEnqueueNDRangeKernel", status)?;
        }
        self.peer.finish()
    }
}
