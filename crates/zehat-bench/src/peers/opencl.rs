//! A queue and buffers in plain OpenCL.
//!
//! It opens the loader by itself on purpose: a baseline that shared zehat's code would share its costs and its faults.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use opencl_sys::cl_function_types::*;
use opencl_sys::*;
use zehat::{Device, Error, ErrorKind, Pod, Result};

/// Names the function type inside one of `opencl_sys`'s nullable pointers.
pub trait Nullable {
    type Function;
}

impl<F> Nullable for Option<F> {
    type Function = F;
}

macro_rules! functions {
    ($($name:ident: $type:ty),* $(,)?) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: <$type as Nullable>::Function,)*
        }

        fn load() -> Option<Api> {
            // SAFETY: this is the system's OpenCL loader, and each type is the one that its headers give the symbol.
            unsafe {
                let library = super::open("libOpenCL.so.1", "OpenCL.dll")?;
                Some(Api { $($name: *library.get(stringify!($name).as_bytes()).ok()?,)* })
            }
        }
    };
}

functions! {
    clGetPlatformIDs: clGetPlatformIDs_t, clGetDeviceIDs: clGetDeviceIDs_t, clGetDeviceInfo: clGetDeviceInfo_t,
    clCreateContext: clCreateContext_t, clReleaseContext: clReleaseContext_t,
    clCreateCommandQueue: clCreateCommandQueue_t, clReleaseCommandQueue: clReleaseCommandQueue_t, clFinish: clFinish_t,
    clCreateBuffer: clCreateBuffer_t, clReleaseMemObject: clReleaseMemObject_t,
    clEnqueueReadBuffer: clEnqueueReadBuffer_t,
    clCreateProgramWithSource: clCreateProgramWithSource_t, clBuildProgram: clBuildProgram_t,
    clReleaseProgram: clReleaseProgram_t, clCreateKernel: clCreateKernel_t, clReleaseKernel: clReleaseKernel_t,
    clSetKernelArg: clSetKernelArg_t, clEnqueueNDRangeKernel: clEnqueueNDRangeKernel_t,
}

pub fn check(call: &str, status: cl_int) -> Result<()> {
    if status == CL_SUCCESS {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Driver, format!("the baseline's {call} failed with the OpenCL status {status}")))
}

/// An OpenCL object that is released on drop.
pub struct Object {
    pub raw: *mut c_void,
    release: unsafe extern "C" fn(*mut c_void) -> cl_int,
}

impl Object {
    /// # Safety
    ///
    /// If `create` succeeds, it returns a new object of the kind that `release` takes.
    pub unsafe fn new(
        call: &str,
        release: unsafe extern "C" fn(*mut c_void) -> cl_int,
        create: impl FnOnce(&mut cl_int) -> *mut c_void,
    ) -> Result<Self> {
        let mut status = CL_SUCCESS;
        let raw = create(&mut status);
        check(call, status).map(|()| Self { raw, release })
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: we own one reference, and OpenCL keeps alive what is still in use.
        unsafe { (self.release)(self.raw) };
    }
}

pub struct OpenCl {
    pub(super) cl: &'static Api,
    pub(super) device: cl_device_id,
    pub(super) queue: Object,
    pub(super) context: Object,
}

impl Api {
    fn devices(&self) -> Vec<cl_device_id> {
        let (mut platforms, mut all) = ([null_mut(); 16], Vec::new());
        // SAFETY: each array has the stated room, and the calls leave null in what they do not fill.
        unsafe {
            (self.clGetPlatformIDs)(16, platforms.as_mut_ptr(), null_mut());
            for platform in platforms.into_iter().filter(|platform| !platform.is_null()) {
                let mut devices = [null_mut(); 16];
                (self.clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 16, devices.as_mut_ptr(), null_mut());
                all.extend(devices.into_iter().filter(|device| !device.is_null()));
            }
        }
        all
    }

    /// The bytes of a property, then zeros.
    fn property(&self, device: cl_device_id, name: cl_device_info) -> [u8; 512] {
        let mut value = [0; 512];
        // SAFETY: a device from the loader, and the stated room.
        unsafe { (self.clGetDeviceInfo)(device, name, value.len(), value.as_mut_ptr().cast(), null_mut()) };
        value
    }

    fn text(&self, device: cl_device_id, name: cl_device_info) -> String {
        String::from_utf8_lossy(&self.property(device, name)).trim_end_matches('\0').trim().into()
    }

    fn is_cpu(&self, device: cl_device_id) -> bool {
        bytemuck::pod_read_unaligned::<u64>(&self.property(device, CL_DEVICE_TYPE)[..8]) & CL_DEVICE_TYPE_CPU != 0
    }
}

impl OpenCl {
    /// The OpenCL device that is the same hardware as `ours`, if there is one.
    pub fn beside(ours: &Device) -> Result<Option<Self>> {
        static API: OnceLock<Option<Api>> = OnceLock::new();
        if ["cpu", "check"].contains(&ours.backend()) {
            return Ok(None);
        }
        let Some(cl) = API.get_or_init(load) else { return Ok(None) };
        let tests: [&dyn Fn(cl_device_id) -> bool; 3] = [
            &|id| ours.uuid().is_some_and(|uuid| cl.property(id, CL_DEVICE_UUID_KHR).starts_with(&uuid)),
            &|id| cl.text(id, CL_DEVICE_NAME) == ours.name().trim(),
            // The project's test driver runs its kernels on Intel's CPU runtime.
            &|id| ours.name().starts_with("ze-cpu-driver") && cl.is_cpu(id),
        ];
        let devices = cl.devices();
        let Some(device) = tests.iter().find_map(|test| devices.iter().copied().find(|&id| test(id))) else {
            return Ok(None);
        };
        // SAFETY: a device from the loader, and each object goes with its own release function.
        unsafe {
            let context = Object::new("clCreateContext", cl.clReleaseContext, |status| {
                (cl.clCreateContext)(null(), 1, &device, None, null_mut(), status)
            })?;
            let queue = Object::new("clCreateCommandQueue", cl.clReleaseCommandQueue, |status| {
                (cl.clCreateCommandQueue)(context.raw, device, 0, status)
            })?;
            Ok(Some(Self { cl, device, queue, context }))
        }
    }

    pub fn is_cpu(&self) -> bool {
        self.cl.is_cpu(self.device)
    }

    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Memory<'_>> {
        let (bytes, flags) = (size_of_val(values), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR);
        // SAFETY: a live context, and the call only reads the values before it returns.
        let buffer = unsafe {
            Object::new("clCreateBuffer", self.cl.clReleaseMemObject, |status| {
                (self.cl.clCreateBuffer)(self.context.raw, flags, bytes, values.as_ptr().cast_mut().cast(), status)
            })?
        };
        Ok(Memory { peer: self, buffer, bytes })
    }

    pub(super) fn finish(&self) -> Result<()> {
        // SAFETY: a live queue.
        check("clFinish", unsafe { (self.cl.clFinish)(self.queue.raw) })
    }
}

pub struct Memory<'a> {
    peer: &'a OpenCl,
    pub(super) buffer: Object,
    bytes: usize,
}

impl Memory<'_> {
    pub fn to_vec(&self) -> Result<Vec<f32>> {
        let mut values = vec![0.0f32; self.bytes / 4];
        let (OpenCl { cl, queue, .. }, bytes, to) = (self.peer, values.len() * 4, values.as_mut_ptr().cast());
        // SAFETY: live objects, and a blocking read into enough room.
        let status = unsafe {
            (cl.clEnqueueReadBuffer)(queue.raw, self.buffer.raw, CL_TRUE, 0, bytes, to, 0, null(), null_mut())
        };
        check("clEnqueueReadBuffer", status).map(|()| values)
    }
}
