//! Builds and runs kernels on Intel's OpenCL CPU runtime.
//!
//! The runtime is opened directly and not through the OpenCL loader, so a test that hides or mocks OpenCL platforms
//! leaves this driver alone. Nor is any code shared with zehat's OpenCL backend, since this driver judges zehat.

use opencl_sys::cl_function_types::*;
use opencl_sys::*;
use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

macro_rules! functions {
    ($($name:ident: $type:ty,)*) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: <$type as Nullable>::Function,)*
        }

        impl Functions {
            /// # Safety
            /// `library` is an OpenCL implementation and is never closed.
            unsafe fn load(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: each type is the one that the OpenCL headers give the symbol.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* }) }
            }
        }
    };
}

trait Nullable {
    type Function;
}

impl<F> Nullable for Option<F> {
    type Function = F;
}

functions! {
    clGetPlatformIDs: clGetPlatformIDs_t,
    clGetDeviceIDs: clGetDeviceIDs_t,
    clGetDeviceInfo: clGetDeviceInfo_t,
    clCreateContext: clCreateContext_t,
    clCreateCommandQueue: clCreateCommandQueue_t,
    clCreateProgramWithIL: clCreateProgramWithIL_t,
    clCreateProgramWithBinary: clCreateProgramWithBinary_t,
    clBuildProgram: clBuildProgram_t,
    clGetProgramInfo: clGetProgramInfo_t,
    clGetProgramBuildInfo: clGetProgramBuildInfo_t,
    clReleaseProgram: clReleaseProgram_t,
    clCreateKernel: clCreateKernel_t,
    clGetKernelWorkGroupInfo: clGetKernelWorkGroupInfo_t,
    clGetKernelSubGroupInfo: clGetKernelSubGroupInfo_t,
    clSetKernelArg: clSetKernelArg_t,
    clSetKernelArgSVMPointer: clSetKernelArgSVMPointer_t,
    clEnqueueNDRangeKernel: clEnqueueNDRangeKernel_t,
    clFinish: clFinish_t,
    clReleaseKernel: clReleaseKernel_t,
}

/// An OpenCL object.
#[derive(Clone, Copy)]
struct Id(*mut c_void);
// SAFETY: OpenCL calls are thread-safe, except setting a kernel's arguments, which `Kernel::run` is unsafe for.
unsafe impl Send for Id {}
// SAFETY: as above.
unsafe impl Sync for Id {}

pub struct Runtime {
    cl: Functions,
    device: Id,
    context: Id,
    queue: Id,
    pub local_memory: u32,
    pub rounds_correctly: bool,
}

fn check(call: &str, status: cl_int) -> Result<(), String> {
    if status == CL_SUCCESS { Ok(()) } else { Err(format!("{call} failed with {status}")) }
}

fn created(call: &str, create: impl FnOnce(*mut cl_int) -> *mut c_void) -> Result<Id, String> {
    let mut status = CL_SUCCESS;
    let id = Id(create(&mut status));
    check(call, status).map(|()| id)
}

/// A query whose answer is 64 bits wide; zero if it fails.
fn number(query: impl FnOnce(usize, *mut c_void) -> cl_int) -> u64 {
    let mut value = 0u64;
    query(8, (&raw mut value).cast());
    value
}

/// Starts the runtime on first use. If that fails it says why, once.
pub fn runtime() -> Option<&'static Runtime> {
    static RUNTIME: OnceLock<Option<Runtime>> = OnceLock::new();
    let explain =
        |error: &String| eprintln!("ze-cpu-driver: no OpenCL CPU runtime; use `scripts/rig run cpu`: {error}");
    RUNTIME.get_or_init(|| Runtime::start().inspect_err(explain).ok()).as_ref()
}

impl Runtime {
    fn start() -> Result<Self, String> {
        // SAFETY: the library is Intel's OpenCL runtime and is leaked; each call gets live objects and valid pointers.
        unsafe {
            let library = libloading::Library::new(crate::system::CPU_RUNTIME).map_err(|error| error.to_string())?;
            let cl = Functions::load(Box::leak(Box::new(library))).map_err(|error| error.to_string())?;
            let (mut platform, mut device) = (null_mut(), null_mut());
            check("clGetPlatformIDs", (cl.clGetPlatformIDs)(1, &mut platform, null_mut()))?;
            check("clGetDeviceIDs", (cl.clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &mut device, null_mut()))?;
            let context = created("clCreateContext", |status| {
                (cl.clCreateContext)(null(), 1, &device, None, null_mut(), status)
            })?;
            let queue =
                created("clCreateCommandQueue", |status| (cl.clCreateCommandQueue)(context.0, device, 0, status))?;
            let info = |name| number(|size, value| (cl.clGetDeviceInfo)(device, name, size, value, null_mut()));
            let local_memory = info(CL_DEVICE_LOCAL_MEM_SIZE).min(64 << 10) as u32;
            let rounds_correctly = info(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
            Ok(Self { cl, device: Id(device), context, queue, local_memory, rounds_correctly })
        }
    }

    /// Builds SPIR-V, or else what [`Program::binary`] returned. The error is a build log.
    pub fn build(&'static self, input: &[u8], is_spirv: bool, options: &str) -> Result<Program, String> {
        let Self { cl, device, context, .. } = self;
        let options = CString::new(options).expect("options that came from a C string");
        // SAFETY: each call gets live objects and buffers of the stated sizes.
        unsafe {
            let id = created("reading the module", |status| match is_spirv {
                true => (cl.clCreateProgramWithIL)(context.0, input.as_ptr().cast(), input.len(), status),
                false => (cl.clCreateProgramWithBinary)(
                    context.0,
                    1,
                    &device.0,
                    &input.len(),
                    &mut input.as_ptr(),
                    null_mut(),
                    status,
                ),
            })?;
            let mut program = Program { runtime: self, id, log: String::new() };
            let status = (cl.clBuildProgram)(id.0, 1, &device.0, options.as_ptr(), None, null_mut());
            let query =
                |room, log, size| (cl.clGetProgramBuildInfo)(id.0, device.0, CL_PROGRAM_BUILD_LOG, room, log, size);
            let mut log = vec![0u8; number(|_, size| query(0, null_mut(), size.cast())) as usize];
            query(log.len(), log.as_mut_ptr().cast(), null_mut());
            program.log = String::from_utf8_lossy(&log).replace('\0', "");
            check("clBuildProgram", status).map_err(|error| format!("{error}\n{}", program.log))?;
            Ok(program)
        }
    }
}

pub struct Program {
    runtime: &'static Runtime,
    id: Id,
    pub log: String,
}

impl Program {
    pub fn binary(&self) -> Result<Vec<u8>, String> {
        // SAFETY: the program has one device, so each answer is one size or one pointer to that many bytes.
        let query =
            |name, size, value| unsafe { (self.runtime.cl.clGetProgramInfo)(self.id.0, name, size, value, null_mut()) };
        let mut binary = vec![0u8; number(|size, value| query(CL_PROGRAM_BINARY_SIZES, size, value)) as usize];
        let mut into = binary.as_mut_ptr();
        check("clGetProgramInfo", query(CL_PROGRAM_BINARIES, 8, (&raw mut into).cast())).map(|()| binary)
    }

    pub fn kernel(&self, name: &CStr) -> Result<Kernel, String> {
        // SAFETY: a live program and a C string.
        let create = |status| unsafe { (self.runtime.cl.clCreateKernel)(self.id.0, name.as_ptr(), status) };
        let mut kernel = Kernel { runtime: self.runtime, id: created("clCreateKernel", create)?, local_memory: 0 };
        kernel.local_memory = kernel.info(CL_KERNEL_LOCAL_MEM_SIZE);
        Ok(kernel)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: gives up the one reference that this value holds.
        unsafe { (self.runtime.cl.clReleaseProgram)(self.id.0) };
    }
}

pub struct Kernel {
    runtime: &'static Runtime,
    id: Id,
    /// Bytes of local memory that the code declares, without its arguments.
    pub local_memory: u64,
}

#[derive(Clone)]
pub enum Argument {
    Value(Vec<u8>),
    Pointer(usize),
    Local(usize),
}

impl Kernel {
    pub fn info(&self, name: cl_kernel_work_group_info) -> u64 {
        let Runtime { cl, device, .. } = self.runtime;
        // SAFETY: live objects and room for `size` bytes.
        number(|size, value| unsafe {
            (cl.clGetKernelWorkGroupInfo)(self.id.0, device.0, name, size, value, null_mut())
        })
    }

    pub fn sub_group_size(&self, group: [usize; 3]) -> u32 {
        let Runtime { cl, device, .. } = self.runtime;
        let (name, input) = (CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, group.as_ptr().cast());
        // SAFETY: live objects and buffers of the stated sizes.
        number(|size, value| unsafe {
            (cl.clGetKernelSubGroupInfo)(self.id.0, device.0, name, size_of_val(&group), input, size, value, null_mut())
        }) as u32
    }

    /// Runs the kernel to its end.
    ///
    /// # Safety
    /// No other thread runs this kernel, and the memory that it touches is valid or protected.
    pub unsafe fn run(&self, arguments: &[Argument], group: [usize; 3], groups: [usize; 3]) -> Result<(), String> {
        let (Runtime { cl, queue, .. }, kernel) = (self.runtime, self.id.0);
        let global: [usize; 3] = std::array::from_fn(|axis| group[axis] * groups[axis]);
        // SAFETY: live objects, buffers of the stated sizes, and the caller's promise.
        unsafe {
            for (index, argument) in (0..).zip(arguments) {
                let status = match argument {
                    Argument::Value(bytes) => (cl.clSetKernelArg)(kernel, index, bytes.len(), bytes.as_ptr().cast()),
                    Argument::Pointer(address) => {
                        (cl.clSetKernelArgSVMPointer)(kernel, index, *address as *const c_void)
                    }
                    Argument::Local(size) => (cl.clSetKernelArg)(kernel, index, *size, null()),
                };
                check("clSetKernelArg", status)?;
            }
            let status = (cl.clEnqueueNDRangeKernel)(
                queue.0,
                kernel,
                3,
                null(),
                global.as_ptr(),
                group.as_ptr(),
                0,
                null(),
                null_mut(),
            );
            check("clEnqueueNDRangeKernel", status)?;
            check("clFinish", (cl.clFinish)(queue.0))
        }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        // SAFETY: gives up the one reference that this value holds.
        unsafe { (self.runtime.cl.clReleaseKernel)(self.id.0) };
    }
}
