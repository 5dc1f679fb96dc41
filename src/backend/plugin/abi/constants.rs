//! Versions, codes, flags and handles.

/// A host refuses a plugin of another major version.
pub const ZEHAT_ABI_MAJOR: u16 = 1;
/// Hosts and plugins of any two minor versions work together.
pub const ZEHAT_ABI_MINOR: u16 = 1;

/// How a call ended. Errors are negative. A host treats one that it does not know as `ZEHAT_ERROR_DRIVER`.
pub type zehat_status_t = i32;
/// It succeeded.
pub const ZEHAT_OK: zehat_status_t = 0;
/// The work is not over. Only `host_wait` and `queue_stopped` return it.
pub const ZEHAT_NOT_READY: zehat_status_t = 1;
/// A null pointer, or a value that does not fit the call.
pub const ZEHAT_ERROR_INVALID_ARGUMENT: zehat_status_t = -1;
/// A handle that was released, was never given out, is of another type or belongs to another device.
pub const ZEHAT_ERROR_INVALID_HANDLE: zehat_status_t = -2;
/// There is no such device.
pub const ZEHAT_ERROR_NO_DEVICE: zehat_status_t = -3;
/// The plugin or the device lacks what the call needs.
pub const ZEHAT_ERROR_UNSUPPORTED: zehat_status_t = -4;
/// The device or the host has too little memory.
pub const ZEHAT_ERROR_OUT_OF_MEMORY: zehat_status_t = -5;
/// A kernel was refused. The error text has the compiler's log.
pub const ZEHAT_ERROR_COMPILE: zehat_status_t = -6;
/// A check in a kernel from model text failed. The device is unharmed.
pub const ZEHAT_ERROR_FAULT: zehat_status_t = -7;
/// The device hung or was reset. This is final for its handle; the device can be opened again.
pub const ZEHAT_ERROR_DEVICE_LOST: zehat_status_t = -8;
/// The driver failed for another reason.
pub const ZEHAT_ERROR_DRIVER: zehat_status_t = -9;
/// A defect of the plugin's own, such as a panic or an exception that it caught.
pub const ZEHAT_ERROR_INTERNAL: zehat_status_t = -10;

/// An open device. Like every handle, it means something to the plugin alone and is never 0.
pub type zehat_device_t = u64;
/// An allocation.
pub type zehat_memory_t = u64;
/// A compiled kernel.
pub type zehat_kernel_t = u64;
/// Runs commands in order, each seeing what the earlier ones wrote. Queues run independently of each other.
pub type zehat_queue_t = u64;
/// A point in a queue.
pub type zehat_event_t = u64;
/// Recorded commands.
pub type zehat_list_t = u64;

/// A device that is none of the following.
pub const ZEHAT_DEVICE_OTHER: u32 = 0;
/// A GPU with memory of its own.
pub const ZEHAT_DEVICE_DISCRETE_GPU: u32 = 1;
/// A GPU that shares the host's memory.
pub const ZEHAT_DEVICE_INTEGRATED_GPU: u32 = 2;
/// The host's processors.
pub const ZEHAT_DEVICE_CPU: u32 = 3;

/// A SPIR-V module for the OpenCL environment, in the host's byte order.
pub const ZEHAT_FORMAT_SPIRV: u32 = 1 << 0;
/// OpenCL C 1.2.
pub const ZEHAT_FORMAT_OPENCL_C: u32 = 1 << 1;
/// zehat's model text. What zehat itself sends has its checks spelled out, and so never faults.
pub const ZEHAT_FORMAT_MODEL_TEXT: u32 = 1 << 2;

/// The device has `ZEHAT_MEMORY_SHARED`, and its kernels reach `ZEHAT_MEMORY_HOST`.
pub const ZEHAT_FEATURE_SHARED_MEMORY: u64 = 1 << 0;
/// Kernels may use atomics on `ZEHAT_MEMORY_HOST`.
pub const ZEHAT_FEATURE_HOST_ATOMICS: u64 = 1 << 1;
/// An engine copies while kernels run.
pub const ZEHAT_FEATURE_COPY_ENGINE: u64 = 1 << 2;
/// 64-bit floats.
pub const ZEHAT_FEATURE_F64: u64 = 1 << 3;
/// Native 16-bit floats.
pub const ZEHAT_FEATURE_F16: u64 = 1 << 4;
/// 64-bit atomics.
pub const ZEHAT_FEATURE_ATOMICS64: u64 = 1 << 5;
/// Correctly rounded division and square root of 32-bit floats.
pub const ZEHAT_FEATURE_EXACT_DIVIDE_SQRT: u64 = 1 << 6;
/// The dot product of four bytes (`SPV_KHR_integer_dot_product`).
pub const ZEHAT_FEATURE_DOT4: u64 = 1 << 7;
/// `ZEHAT_PROGRAM_LARGE_REGISTERS` has an effect.
pub const ZEHAT_FEATURE_LARGE_REGISTERS: u64 = 1 << 8;
/// The matrix engines come with 2D block loads and stores.
pub const ZEHAT_FEATURE_BLOCK_IO: u64 = 1 << 9;
/// In SPIR-V and OpenCL C, a 64-bit byte offset must follow each buffer parameter. The plugin sets it from the
/// buffer's argument; it has no `zehat_parameter_t` or `zehat_argument_t` of its own.
pub const ZEHAT_FEATURE_EXPLICIT_OFFSETS: u64 = 1 << 10;

/// Native atomic addition of floats in global memory.
pub const ZEHAT_ATOMIC_GLOBAL_ADD: u32 = 1 << 0;
/// Native atomic minimum and maximum of floats in global memory.
pub const ZEHAT_ATOMIC_GLOBAL_MIN_MAX: u32 = 1 << 1;
/// Native atomic addition of floats in local memory.
pub const ZEHAT_ATOMIC_LOCAL_ADD: u32 = 1 << 2;
/// Native atomic minimum and maximum of floats in local memory.
pub const ZEHAT_ATOMIC_LOCAL_MIN_MAX: u32 = 1 << 3;

/// On the device. The host reaches it by copies. Every device has it.
pub const ZEHAT_MEMORY_DEVICE: u32 = 1;
/// On the host, for copies. Every device has it.
pub const ZEHAT_MEMORY_HOST: u32 = 2;
/// Reached by the host and by kernels, in turns.
pub const ZEHAT_MEMORY_SHARED: u32 = 3;

/// A pointer to global memory.
pub const ZEHAT_ARGUMENT_BUFFER: u32 = 1;
/// A number.
pub const ZEHAT_ARGUMENT_SCALAR: u32 = 2;
/// A pointer to local memory that is sized at launch.
pub const ZEHAT_ARGUMENT_LOCAL: u32 = 3;

/// Floats may be approximated. Without it, division and square root are correctly rounded where the device can.
pub const ZEHAT_PROGRAM_FAST_MATH: u32 = 1 << 0;
/// Asks for a large register file.
pub const ZEHAT_PROGRAM_LARGE_REGISTERS: u32 = 1 << 1;
/// A buffer argument may be larger than 4 GiB.
pub const ZEHAT_PROGRAM_LARGE_BUFFERS: u32 = 1 << 2;

/// The queue is given only copies, and runs on a copy engine if there is one.
pub const ZEHAT_QUEUE_COPY: u32 = 1 << 0;
/// The queue will be given to `submit_timed`. Since 1.1.
pub const ZEHAT_QUEUE_TIMING: u32 = 1 << 1;

/// A `zehat_launch_t`.
pub const ZEHAT_COMMAND_LAUNCH: u32 = 1;
/// A `zehat_copy_t`.
pub const ZEHAT_COMMAND_COPY: u32 = 2;
/// A `zehat_fill_t`.
pub const ZEHAT_COMMAND_FILL: u32 = 3;

/// A fault that only the error text describes.
pub const ZEHAT_FAULT_OTHER: u32 = 0;
/// The index `start` was not below `length`.
pub const ZEHAT_FAULT_INDEX: u32 = 1;
/// The range from `start` to `end` did not lie within `length`.
pub const ZEHAT_FAULT_RANGE: u32 = 2;
/// An integer division or remainder by zero.
pub const ZEHAT_FAULT_DIVISION_BY_ZERO: u32 = 3;
/// The least integer divided by -1.
pub const ZEHAT_FAULT_DIVISION_OVERFLOW: u32 = 4;
/// A `check` of the kernel's own. The error text ends with its message.
pub const ZEHAT_FAULT_CHECK: u32 = 5;

/// A figure of `zehat_kernel_info_t` that the driver does not tell.
pub const ZEHAT_UNKNOWN: i64 = -1;
