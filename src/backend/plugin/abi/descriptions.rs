//! What the calls read and fill in.

use std::ffi::{c_char, c_void};

use super::constants::*;

/// A device's identity, limits and features. No limit is 0.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_device_info_t {
    /// The host's `sizeof` this struct.
    pub size: u32,
    /// A `ZEHAT_DEVICE_*`.
    pub kind: u32,
    /// The device's own name.
    pub name: [c_char; 256],
    /// The version of its driver.
    pub driver_version: [c_char; 64],
    /// Its Intel GPU family, such as `dg2`, or nothing.
    pub family: [c_char; 16],
    /// An identity that is the same through every API, or zeros.
    pub uuid: [u8; 16],
    /// The PCI vendor, or 0.
    pub vendor_id: u32,
    /// How many groups it can run side by side.
    pub compute_units: u32,
    /// The one `ZEHAT_FORMAT_*` in which a host that has the choice gives kernels.
    pub format: u32,
    /// Any further `ZEHAT_FORMAT_*` that `compile` takes.
    pub other_formats: u32,
    /// `ZEHAT_FEATURE_*` flags.
    pub features: u64,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// The size of the largest allocation.
    pub max_buffer_bytes: u64,
    /// The local memory that one group may use.
    pub local_memory_bytes: u64,
    /// The most work-items in a group.
    pub max_group_size: u32,
    /// The most work-items of a group along x, y and z.
    pub max_group_dimensions: [u32; 3],
    /// The most groups along x, y and z.
    pub max_group_count: [u32; 3],
    /// The most bytes of arguments that a kernel can take.
    pub max_argument_bytes: u32,
    /// The sizes at which it takes `SPV_INTEL_subgroups` or `cl_intel_subgroups`, the preferred one first, then zeros.
    pub sub_group_sizes: [u32; 8],
    /// `ZEHAT_ATOMIC_*` flags for 32-bit floats.
    pub f32_atomics: u32,
    /// `ZEHAT_ATOMIC_*` flags for 64-bit floats.
    pub f64_atomics: u32,
    /// The sub-group size at which it takes Intel's matrix instructions, or 0.
    pub matrix_engine_width: u32,
    /// The newest SPIR-V that it takes, as in a module's header: 0x10200 is 1.2.
    pub spirv_version: u32,
}

/// What a kernel takes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_parameter_t {
    /// A `ZEHAT_ARGUMENT_*`.
    pub kind: u32,
    /// The size of a scalar: 1, 2, 4 or 8. Otherwise 0.
    pub bytes: u32,
}

/// One kernel to compile. Model text states its own entry, parameters and flags, so a host may leave those 0.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_program_t {
    /// The host's `sizeof` this struct.
    pub size: u32,
    /// One `ZEHAT_FORMAT_*` that the device takes.
    pub format: u32,
    /// SPIR-V words, or text that need not end in a zero.
    pub code: *const c_void,
    /// The size of the code.
    pub code_bytes: u64,
    /// The name of the kernel in the code.
    pub entry: *const c_char,
    /// What each launch will give.
    pub parameters: *const zehat_parameter_t,
    /// How many parameters there are.
    pub parameter_count: u32,
    /// `ZEHAT_PROGRAM_*` flags.
    pub flags: u32,
}

/// A compiled kernel. A plugin leaves alone the last four figures that it does not know, so a host that reads them
/// first sets them to `ZEHAT_UNKNOWN`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_kernel_info_t {
    /// The host's `sizeof` this struct.
    pub size: u32,
    /// The most work-items in a group, which can be fewer than the device allows.
    pub max_group_size: u32,
    /// The handle.
    pub kernel: zehat_kernel_t,
    /// The work-items that one hardware thread runs.
    pub simd_width: i64,
    /// The bytes of registers spilled to memory.
    pub spill_bytes: i64,
    /// The bytes of local memory, apart from what is sized at launch.
    pub local_bytes: i64,
    /// The bytes of private arrays that are kept in memory.
    pub private_bytes: i64,
}

/// The value of one parameter. Fields that its kind does not use are 0.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_argument_t {
    /// A `ZEHAT_ARGUMENT_*`.
    pub kind: u32,
    /// Always 0.
    pub reserved: u32,
    /// A buffer's allocation, even if it is empty, or the bits of a scalar in the low end.
    pub value: u64,
    /// Where a buffer starts in its allocation, in bytes.
    pub offset: u64,
    /// The size of a buffer or of local memory, which may be 0.
    pub bytes: u64,
}

/// A kernel with its arguments and its range.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_launch_t {
    /// The host's `sizeof` this struct.
    pub size: u32,
    /// How many arguments there are.
    pub argument_count: u32,
    /// One for each parameter.
    pub arguments: *const zehat_argument_t,
    /// The kernel.
    pub kernel: zehat_kernel_t,
    /// The work-items along x, y and z. None is 0. Except for model text, each is a multiple of the group's.
    pub global_size: [u64; 3],
    /// The work-items of a group along x, y and z. None is 0, except that for model text three zeros leave the choice
    /// to the plugin.
    pub group_size: [u32; 3],
    /// Always 0.
    pub reserved: u32,
}

/// A copy between two places that do not overlap.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_copy_t {
    /// The host's `sizeof` this struct.
    pub size: u32,
    /// Always 0.
    pub reserved: u32,
    /// The allocation to write.
    pub to: zehat_memory_t,
    /// The first byte to write.
    pub to_offset: u64,
    /// The allocation to read.
    pub from: zehat_memory_t,
    /// The first byte to read.
    pub from_offset: u64,
    /// How much to copy. Not 0.
    pub bytes: u64,
}

/// A pattern to repeat.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_fill_t {
    /// The host's `sizeof` this struct.
    pub size: u32,
    /// The size of the pattern: 1, 2, 4, 8 or 16.
    pub pattern_bytes: u32,
    /// The pattern, at the start.
    pub pattern: [u8; 16],
    /// The allocation to write.
    pub to: zehat_memory_t,
    /// The first byte to write: a multiple of the pattern's size.
    pub to_offset: u64,
    /// How much to write: a multiple of the pattern's size, and not 0.
    pub bytes: u64,
}

/// A launch, a copy or a fill. Since 1.1.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_command_t {
    /// A `ZEHAT_COMMAND_*`.
    pub kind: u32,
    /// Always 0.
    pub reserved: u32,
    /// The struct that the kind names.
    pub description: *const c_void,
}

/// Where and why a kernel faulted. Since 1.1.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_fault_t {
    /// The host's `sizeof` this struct.
    pub size: u32,
    /// A `ZEHAT_FAULT_*`.
    pub kind: u32,
    /// The kernel's name. It lasts as long as the error text.
    pub kernel: *const c_char,
    /// The source file that the text names, or `<model text>`. It lasts as long as the error text.
    pub file: *const c_char,
    /// The line in that file.
    pub line: u64,
    /// The global id of a work-item that faulted.
    pub work_item: [u64; 3],
    /// The index, or the start of the range.
    pub start: u64,
    /// The end of the range.
    pub end: u64,
    /// The length, in elements, of what was indexed.
    pub length: u64,
}
