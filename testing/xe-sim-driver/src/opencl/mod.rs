//! The OpenCL layer. With no user events, each command is ready when it is enqueued, and is done at once.

mod objects;

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use opencl_sys::*;

use self::objects::OBJECTS;
use crate::gpu::GPU;
use crate::{array, refuse};

struct Table(cl_icd_dispatch);

// SAFETY: it holds only the addresses of functions, and is never changed.
unsafe impl Send for Table {}
// SAFETY: as for `Send`.
unsafe impl Sync for Table {}

/// What the loader would have called.
static NEXT: OnceLock<Table> = OnceLock::new();
static OURS: OnceLock<Table> = OnceLock::new();

macro_rules! driver {
    ($function:ident) => {
        $crate::opencl::NEXT
            .wait()
            .0
            .$function
            .unwrap_or_else(|| $crate::stop(concat!("no `", stringify!($function), "`")))
    };
}
use driver;

/// Wraps each function, so that its body runs after the driver's if `$accepted`.
macro_rules! wrap {
    ($table:ident, $($function:ident($($argument:ident: $type:ty),*) -> $result:ident: $output:ty, $accepted:expr, $body:block)*) => {$({
        #[allow(unused_unsafe, reason = "some bodies follow no pointer")]
        unsafe extern "C" fn wrapper($($argument: $type),*) -> $output {
            // SAFETY: the application passes what the specification demands, as the driver has checked where it can.
            unsafe {
                let $result = driver!($function)($($argument),*);
                if $accepted $body
                $result
            }
        }
        $table.$function = Some(wrapper);
    })*};
}

fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

type Notify = Option<unsafe extern "C" fn(cl_program, *mut c_void)>;

fn wrapped(mut table: cl_icd_dispatch) -> cl_icd_dispatch {
    wrap! { table,
        clCreateBuffer(context: cl_context, flags: cl_mem_flags, size: usize, host: *mut c_void, status: *mut cl_int)
        -> buffer: cl_mem, !buffer.is_null(), {
            let start = objects::create_buffer(buffer, size);
            if !host.is_null() {
                GPU.lock().copy(start, address(host), size);
            }
        }
        clBuildProgram(
            program: cl_program, count: cl_uint, devices: *const cl_device_id, options: *const c_char, notify: Notify,
            data: *mut c_void
        ) -> status: cl_int, status == CL_SUCCESS, { objects::create_program(program) }
        clCreateKernel(program: cl_program, name: *const c_char, status: *mut cl_int)
        -> kernel: cl_kernel, !kernel.is_null(), { objects::create_kernel(kernel, program, CStr::from_ptr(name)) }
        clSetKernelArg(kernel: cl_kernel, index: cl_uint, size: usize, value: *const c_void)
        -> status: cl_int, status == CL_SUCCESS, { objects::set_argument(kernel, index, size, array(value.cast(), size)) }
        clEnqueueNDRangeKernel(
            queue: cl_command_queue, kernel: cl_kernel, axes: cl_uint, offset: *const usize, global: *const usize,
            local: *const usize, count: cl_uint, waits: *const cl_event, event: *mut cl_event
        ) -> status: cl_int, status == CL_SUCCESS, {
            let [offset, global, local] = [offset, global, local].map(|sides| array(sides, axes as usize));
            objects::launch(kernel, offset, global, local);
        }
        clEnqueueReadBuffer(
            queue: cl_command_queue, buffer: cl_mem, blocking: cl_bool, offset: usize, size: usize, to: *mut c_void,
            count: cl_uint, waits: *const cl_event, event: *mut cl_event
        ) -> status: cl_int, status == CL_SUCCESS, { copy(address(to), objects::buffer(buffer, offset), size) }
        clEnqueueWriteBuffer(
            queue: cl_command_queue, buffer: cl_mem, blocking: cl_bool, offset: usize, size: usize, from: *const c_void,
            count: cl_uint, waits: *const cl_event, event: *mut cl_event
        ) -> status: cl_int, status == CL_SUCCESS, { copy(objects::buffer(buffer, offset), address(from), size) }
        clEnqueueCopyBuffer(
            queue: cl_command_queue, from: cl_mem, to: cl_mem, from_offset: usize, to_offset: usize, size: usize,
            count: cl_uint, waits: *const cl_event, event: *mut cl_event
        ) -> status: cl_int, status == CL_SUCCESS, {
            copy(objects::buffer(to, to_offset), objects::buffer(from, from_offset), size);
        }
        clEnqueueFillBuffer(
            queue: cl_command_queue, buffer: cl_mem, pattern: *const c_void, pattern_size: usize, offset: usize,
            size: usize, count: cl_uint, waits: *const cl_event, event: *mut cl_event
        ) -> status: cl_int, status == CL_SUCCESS, {
            let to = objects::buffer(buffer, offset);
            GPU.lock().fill(to, array(pattern.cast(), pattern_size), size);
        }
        clEnqueueMapBuffer(
            queue: cl_command_queue, buffer: cl_mem, blocking: cl_bool, flags: cl_map_flags, offset: usize, size: usize,
            count: cl_uint, waits: *const cl_event, event: *mut cl_event, status: *mut cl_int
        ) -> mapped: *mut c_void, !mapped.is_null(), {
            let start = objects::buffer(buffer, offset);
            copy(address(mapped), start, size);
            OBJECTS.lock().mappings.insert(mapped.addr(), (start, if flags == CL_MAP_READ { 0 } else { size }));
        }
    }
    table.clEnqueueUnmapMemObject = Some(unmap);
    refuse!(
        table,
        clCreateUserEvent clCreateSubBuffer clCreateImage clCreateImageWithProperties clCreateBufferWithProperties
        clSVMAlloc clLinkProgram clEnqueueTask clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
    );
    table
}

/// # Safety
///
/// An address of the host must be valid for `size` bytes.
unsafe fn copy(to: u64, from: u64, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { GPU.lock().copy(to, from, size) }
}

/// Reads the mapping before the driver may take it away.
unsafe extern "C" fn unmap(
    queue: cl_command_queue,
    buffer: cl_mem,
    mapped: *mut c_void,
    count: cl_uint,
    waits: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let mapping = OBJECTS.lock().mappings.remove(&mapped.addr());
    // SAFETY: the driver mapped so many bytes there, and gets the application's own arguments.
    unsafe {
        if let Some((start, size)) = mapping {
            copy(start, address(mapped), size);
        }
        driver!(clEnqueueUnmapMemObject)(queue, buffer, mapped, count, waits, event)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(name: cl_uint, size: usize, value: *mut c_void, needed: *mut usize) -> cl_int {
    if name != CL_LAYER_API_VERSION || !value.is_null() && size < size_of::<cl_uint>() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: each is null, or has room for what it is given.
    unsafe {
        if let Some(value) = value.cast::<cl_uint>().as_mut() {
            *value = CL_LAYER_API_VERSION_100;
        }
        if let Some(needed) = needed.as_mut() {
            *needed = size_of::<cl_uint>();
        }
    }
    CL_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    entries: cl_uint,
    next: *const cl_icd_dispatch,
    our_entries: *mut cl_uint,
    ours: *mut *const cl_icd_dispatch,
) -> cl_int {
    let entries = (entries as usize).min(size_of::<cl_icd_dispatch>() / size_of::<usize>());
    // SAFETY: the loader's table has so many pointers, any of which may be null, and it passes places for the results.
    unsafe {
        let mut table: cl_icd_dispatch = std::mem::zeroed();
        next.cast::<usize>().copy_to_nonoverlapping((&raw mut table).cast(), entries);
        NEXT.get_or_init(|| Table(table));
        *ours = &OURS.get_or_init(|| Table(wrapped(table))).0;
        *our_entries = entries as cl_uint;
    }
    CL_SUCCESS
}
