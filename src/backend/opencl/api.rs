//! The OpenCL loader, opened at run time, and ownership of the objects that it hands out.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;

use opencl_sys::cl_function_types::*;
use opencl_sys::{CL_SUCCESS, cl_int};

use super::status::{Failed, check};
use crate::exit_gate::{self, Inside};
use crate::{Error, ErrorKind};

const LOADER_NAME: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

/// Names the function type inside one of `opencl_sys`'s nullable pointers.
pub(super) trait Nullable {
    type Function;
}

impl<F> Nullable for Option<F> {
    type Function = F;
}

macro_rules! functions {
    ($($name:ident: $type:ty,)*) => {
        /// The functions of OpenCL 1.2 that the backend calls, and one of 2.1.
        #[allow(non_snake_case)]
        pub(super) struct Api {
            $(pub(super) $name: <$type as Nullable>::Function,)*
            pub(super) clCreateProgramWithIL: clCreateProgramWithIL_t,
        }

        impl Api {
            /// # Safety
            ///
            /// `library` is an OpenCL loader and is never closed.
            unsafe fn from_library(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: each type is the one that the OpenCL headers give the symbol.
                unsafe {
                    Ok(Self {
                        $($name: *library.get(stringify!($name).as_bytes())?,)*
                        clCreateProgramWithIL: library.get(b"clCreateProgramWithIL").ok().map(|symbol| *symbol),
                    })
                }
            }
        }
    };
}

functions! {
    clGetPlatformIDs: clGetPlatformIDs_t,
    clGetPlatformInfo: clGetPlatformInfo_t,
    clGetDeviceIDs: clGetDeviceIDs_t,
    clGetDeviceInfo: clGetDeviceInfo_t,
    clCreateContext: clCreateContext_t,
    clReleaseContext: clReleaseContext_t,
    clCreateCommandQueue: clCreateCommandQueue_t,
    clReleaseCommandQueue: clReleaseCommandQueue_t,
    clCreateBuffer: clCreateBuffer_t,
    clReleaseMemObject: clReleaseMemObject_t,
    clCreateProgramWithSource: clCreateProgramWithSource_t,
    clBuildProgram: clBuildProgram_t,
    clGetProgramInfo: clGetProgramInfo_t,
    clGetProgramBuildInfo: clGetProgramBuildInfo_t,
    clReleaseProgram: clReleaseProgram_t,
    clCreateKernel: clCreateKernel_t,
    clGetKernelInfo: clGetKernelInfo_t,
    clGetKernelWorkGroupInfo: clGetKernelWorkGroupInfo_t,
    clSetKernelArg: clSetKernelArg_t,
    clReleaseKernel: clReleaseKernel_t,
    clEnqueueNDRangeKernel: clEnqueueNDRangeKernel_t,
    clEnqueueReadBuffer: clEnqueueReadBuffer_t,
    clEnqueueWriteBuffer: clEnqueueWriteBuffer_t,
    clEnqueueCopyBuffer: clEnqueueCopyBuffer_t,
    clEnqueueFillBuffer: clEnqueueFillBuffer_t,
    clEnqueueMapBuffer: clEnqueueMapBuffer_t,
    clEnqueueUnmapMemObject: clEnqueueUnmapMemObject_t,
    clEnqueueMarkerWithWaitList: clEnqueueMarkerWithWaitList_t,
    clEnqueueBarrierWithWaitList: clEnqueueBarrierWithWaitList_t,
    clFlush: clFlush_t,
    clFinish: clFinish_t,
    clGetEventInfo: clGetEventInfo_t,
    clGetEventProfilingInfo: clGetEventProfilingInfo_t,
    clWaitForEvents: clWaitForEvents_t,
    clRetainEvent: clRetainEvent_t,
    clReleaseEvent: clReleaseEvent_t,
}

/// Opens the loader on first use. The error says why it cannot be had, and what to do.
pub(super) fn load() -> Result<&'static Api, &'static str> {
    static API: OnceLock<Result<Api, String>> = OnceLock::new();
    let open = || {
        // SAFETY: the library with this name is the system's OpenCL loader. It is leaked, because drivers run threads
        // and exit hooks of their own.
        unsafe {
            let library = libloading::Library::new(LOADER_NAME).map_err(|error| {
                let cause = crate::load_failure::describe(LOADER_NAME.as_ref(), &error);
                let how =
                    if cfg!(windows) { "with the GPU's driver" } else { "(Debian and Ubuntu: ocl-icd-libopencl1)" };
                format!("the OpenCL loader is missing ({cause}); install it {how}")
            })?;
            Api::from_library(Box::leak(Box::new(library)))
                .map_err(|error| format!("the OpenCL loader is older than version 1.2 ({error}); update it"))
        }
    };
    API.get_or_init(open).as_ref().map_err(String::as_str)
}

/// Comes before the calls of each operation, so that the driver is not torn down under them.
#[inline]
pub(super) fn enter() -> crate::Result<Inside> {
    exit_gate::enter().ok_or_else(|| Error::new(ErrorKind::DeviceLost, exit_gate::refusal()))
}

type Release = unsafe extern "C" fn(*mut c_void) -> cl_int;

/// One reference to a context, queue, buffer, program or kernel.
pub(super) struct Object {
    raw: *mut c_void,
    release: Release,
}

// SAFETY: every OpenCL call is thread-safe except setting a kernel's arguments, which `Kernel` does under a lock.
unsafe impl Send for Object {}
// SAFETY: as for `Send`.
unsafe impl Sync for Object {}

impl Object {
    /// Runs `create`, giving it a place for its status.
    ///
    /// # Safety
    ///
    /// When it succeeds, `create` returns a reference that `release` gives up.
    pub(super) unsafe fn new(
        call: &'static str,
        release: Release,
        create: impl FnOnce(*mut cl_int) -> *mut c_void,
    ) -> Result<Self, Failed> {
        let mut status = CL_SUCCESS;
        let raw = create(&mut status);
        check(call, status).map(|()| Self { raw, release })
    }

    pub(super) fn raw(&self) -> *mut c_void {
        self.raw
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        let Some(_inside) = exit_gate::try_enter() else { return };
        // SAFETY: promised to `new`. OpenCL keeps an object for as long as queued commands or children need it.
        if let Err(failed) = check("releasing an object", unsafe { (self.release)(self.raw) }) {
            log::warn!("{failed}");
        }
    }
}

/// The last three arguments of a `clGet*Info` call: the room, the place for the value, and the place for its size.
pub(super) trait Query: Fn(usize, *mut c_void, *mut usize) -> cl_int + Sized {
    fn value<T: bytemuck::Pod>(self, call: &'static str) -> Result<T, Failed> {
        let mut value = T::zeroed();
        check(call, self(size_of::<T>(), (&raw mut value).cast(), null_mut())).map(|()| value)
    }

    fn values<T: bytemuck::Pod>(self, call: &'static str) -> Result<Vec<T>, Failed> {
        let mut bytes = 0;
        check(call, self(0, null_mut(), &mut bytes))?;
        let mut values = vec![T::zeroed(); bytes.div_ceil(size_of::<T>())];
        if bytes > 0 {
            check(call, self(bytes, values.as_mut_ptr().cast(), null_mut()))?;
        }
        Ok(values)
    }

    fn text(self, call: &'static str) -> Result<String, Failed> {
        let bytes = self.values::<u8>(call)?;
        Ok(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned())
    }
}

impl<F: Fn(usize, *mut c_void, *mut usize) -> cl_int> Query for F {}
