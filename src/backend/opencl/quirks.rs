//! Where a driver departs from OpenCL, or has to be asked in its own way. Each is named and switched here, and no other
//! file asks whose driver it is.

use crate::backend::DeviceKind;

/// Whose compiler builds the kernels. It is the platform's vendor: PoCL on an Intel processor is not Intel's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Vendor(Maker);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Maker {
    Intel,
    Nvidia,
    Pocl,
    Other,
}

impl Vendor {
    pub(super) fn of_platform(name: &str, vendor: &str) -> Self {
        Self(match vendor {
            _ if vendor.starts_with("Intel") => Maker::Intel,
            _ if vendor.starts_with("NVIDIA") => Maker::Nvidia,
            _ if name == "Portable Computing Language" => Maker::Pocl,
            _ => Maker::Other,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Quirks {
    /// Its compiler has PoCL's faults.
    pub pocl_compiler: bool,
    /// It aborts the process on some correct kernels, and on any SPIR-V that it has no translator for.
    pub aborts: bool,
    /// It offers SPIR-V even when the program that translates it is not installed, and its log does not say so.
    pub spirv_needs_translator: bool,
    /// With AVX-512, it can build a large kernel into an illegal instruction.
    pub illegal_avx512: bool,
    /// A group's private arrays are on a thread's stack of the default size. Intel's runtime makes a larger one.
    pub default_stack: bool,
    /// Sub-groups are known to work through Intel's extensions, if it lists them.
    pub intel_sub_groups: bool,
    /// It lists no sub-groups, but takes inline PTX.
    pub inline_ptx: bool,
    /// Intel's queries tell the GPU's family, the execution units of a core and what a kernel spills.
    pub intel_gpu_queries: bool,
    /// Only the log of a verbose build tells what a kernel spills.
    pub spills_in_log: bool,
    /// It says of any kernel that a group can have 256 work-items, and refuses a launch only when the registers run out.
    pub claims_groups_of_256: bool,
    /// A kernel that may get a buffer of over 4 GiB must be built for that.
    pub narrow_addresses: bool,
    /// It ignores `CL_MEM_ALLOC_HOST_PTR`, and would put the buffer in video memory and map a copy.
    pub ignores_host_flag: bool,
    /// Polling an event is not enough: see [`Watcher`](super::watcher::Watcher).
    pub needs_blocking_wait: bool,
}

impl Quirks {
    pub(super) fn of(Vendor(maker): Vendor, kind: DeviceKind, driver_version: &str) -> Self {
        let release = driver_version.split('.').next().and_then(|number| number.parse().ok()).unwrap_or(0u32);
        let [intel, nvidia, pocl] = [Maker::Intel, Maker::Nvidia, Maker::Pocl].map(|known| maker == known);
        let is_cpu = kind == DeviceKind::Cpu;
        Self {
            pocl_compiler: pocl,
            aborts: pocl && release < 7,
            spirv_needs_translator: pocl,
            illegal_avx512: intel && is_cpu && release >= 2026,
            default_stack: is_cpu && !intel,
            intel_sub_groups: intel,
            inline_ptx: nvidia,
            intel_gpu_queries: intel && !is_cpu,
            spills_in_log: nvidia,
            claims_groups_of_256: nvidia,
            narrow_addresses: intel && !is_cpu,
            ignores_host_flag: intel && !is_cpu,
            needs_blocking_wait: intel,
        }
    }
}
