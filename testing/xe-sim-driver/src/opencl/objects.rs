//! What the simulator keeps about OpenCL's buffers and kernels.

use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use opencl_sys::*;
use parking_lot::Mutex;
use xe_sim::{Launch, Module};

use super::driver;
use crate::gpu::{self, GPU};
use crate::{OrStop, stop};

pub static OBJECTS: LazyLock<Mutex<Objects>> = LazyLock::new(Mutex::default);

/// All by the addresses of the driver's objects, which a new object replaces.
#[derive(Default)]
pub struct Objects {
    /// Where each buffer is in the simulator's memory.
    pub buffers: HashMap<usize, u64>,
    /// For each mapped address: where it is in the simulator's memory, and how many bytes the host may write.
    pub mappings: HashMap<usize, (u64, usize)>,
    pub programs: HashMap<usize, Module>,
    pub kernels: HashMap<usize, Launch>,
}

pub fn buffer(buffer: cl_mem, offset: usize) -> u64 {
    let Some(&start) = OBJECTS.lock().buffers.get(&buffer.addr()) else {
        stop("a buffer was not made by `clCreateBuffer`")
    };
    start + offset as u64
}

/// # Safety
///
/// `buffer` must be live.
pub unsafe fn create_buffer(buffer: cl_mem, size: usize) -> u64 {
    unsafe extern "C" fn destroyed(buffer: cl_mem, _: *mut c_void) {
        let start = OBJECTS.lock().buffers.remove(&buffer.addr());
        start.into_iter().for_each(|start| GPU.lock().memory.free(start));
    }
    let start = GPU.lock().memory.allocate(size);
    OBJECTS.lock().buffers.insert(buffer.addr(), start);
    // SAFETY: a live buffer, and the loader never unloads a layer before its drivers.
    unsafe { driver!(clSetMemObjectDestructorCallback)(buffer, Some(destroyed), null_mut()) };
    start
}

/// Forgets what an earlier program at this address was.
pub fn create_program(program: cl_program) {
    let earlier = OBJECTS.lock().programs.remove(&program.addr());
    earlier.into_iter().for_each(|module| module.unload(&mut GPU.lock().memory));
}

/// # Safety
///
/// `program` must be live and built, for one device.
pub unsafe fn create_kernel(kernel: cl_kernel, program: cl_program, name: &CStr) {
    let mut objects = OBJECTS.lock();
    let module = objects.programs.entry(program.addr()).or_insert_with(|| {
        let mut size = 0usize;
        // SAFETY: each query gets room for one device's answer, and fails if there are more. Then loading fails.
        let binary = unsafe {
            let query = driver!(clGetProgramInfo);
            query(program, CL_PROGRAM_BINARY_SIZES, size_of::<usize>(), (&raw mut size).cast(), null_mut());
            let mut binary = vec![0u8; size];
            let mut start = binary.as_mut_ptr();
            query(program, CL_PROGRAM_BINARIES, size_of::<usize>(), (&raw mut start).cast(), null_mut());
            binary
        };
        GPU.lock().load(&binary).or_stop()
    });
    let launch = gpu::blank_launch(module, &name.to_string_lossy()).or_stop();
    objects.kernels.insert(kernel.addr(), launch);
}

pub fn set_argument(kernel: cl_kernel, index: u32, size: usize, value: &[u8]) {
    let Objects { kernels, buffers, .. } = &mut *OBJECTS.lock();
    let Some(launch) = kernels.get_mut(&kernel.addr()) else { stop("a kernel was not made by `clCreateKernel`") };
    let handle = value.try_into().ok().filter(|_| launch.kernel.takes_buffer(index as usize)).map(usize::from_ne_bytes);
    let address = handle.map(|handle| buffers.get(&handle).copied().unwrap_or(0).to_le_bytes());
    gpu::set_argument(launch, index, size, address.as_ref().map_or(value, |address| address));
}

/// Each slice has a number for each axis, or is empty.
pub fn launch(kernel: cl_kernel, offset: &[usize], global: &[usize], local: &[usize]) {
    let Some(mut launch) = OBJECTS.lock().kernels.get(&kernel.addr()).cloned() else {
        stop("a kernel was not made by `clCreateKernel`")
    };
    for (axis, &items) in global.iter().enumerate() {
        // Where the program leaves the size open, any divisor is right.
        let chosen = || if axis == 0 { 1 << items.trailing_zeros().min(6) } else { 1 };
        let side = local.get(axis).copied().unwrap_or_else(chosen);
        if !items.is_multiple_of(side) {
            stop("groups of unequal sizes are not simulated");
        }
        let number = |value: usize| u32::try_from(value).or_stop();
        (launch.groups[axis], launch.group_size[axis]) = (number(items / side), number(side));
        launch.offset[axis] = number(offset.get(axis).copied().unwrap_or(0));
    }
    GPU.lock().launch(&launch);
}
