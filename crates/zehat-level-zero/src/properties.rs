//! What a driver reports about a device or a kernel.

use super::call::{enumerate, text};
use super::{Driver, Result};
use level_zero_sys::*;

/// A struct of read-only values, each with its getter. Those after `..` get theirs by hand.
macro_rules! properties {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $type:ty,)* $(.. $($other:ident: $other_type:ty,)*)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($field: $type,)*
            $($($other: $other_type,)*)?
        }

        impl $name {
            $($(#[$field_doc])* #[inline] pub fn $field(&self) -> $type { self.$field })*
        }
    };
}

properties! {
    /// A device's identity, limits and features.
    DeviceProperties {
        /// What identifies the device; its place in the list does not.
        uuid: [u8; 16],
        /// The PCI vendor id.
        vendor_id: u32,
        /// The PCI device id.
        device_id: u32,
        /// The vendor's number for the architecture, if the driver reports one.
        ip_version: Option<u32>,
        /// Whether the device shares the host's memory.
        is_integrated: bool,
        /// Sub-slices, which later families call Xe cores.
        sub_slices: u32,
        /// Execution units on the whole device.
        execution_units: u32,
        /// The core clock in MHz.
        clock_mhz: u32,
        /// Bytes of device memory.
        total_memory: u64,
        /// The largest allocation, in bytes, that needs no relaxed limits.
        max_allocation: u64,
        /// Whether the host may touch a shared allocation while the device uses it.
        has_concurrent_shared_access: bool,
        /// Whether kernels may use atomics on host allocations.
        has_host_memory_atomics: bool,
        /// The most work-items in a group. A kernel's own limit may be lower.
        max_group_size: u32,
        /// The largest group along each axis.
        max_group_shape: [u32; 3],
        /// The most groups along each axis of a launch.
        max_group_count: [u32; 3],
        /// Bytes of local memory for a group.
        max_local_memory: u32,
        /// The most bytes of arguments for a kernel.
        max_arguments_size: u32,
        /// The newest SPIR-V that the driver takes, as major and minor, if it takes any.
        spirv_version: Option<(u16, u16)>,
        /// Whether kernels may compute in 16-bit floats.
        has_f16: bool,
        /// Whether kernels may use 64-bit floats.
        has_f64: bool,
        /// Whether kernels may use atomics on 64-bit integers.
        has_i64_atomics: bool,
        /// Whether the device has the 8-bit dot product instruction.
        has_dp4a: bool,
        /// Whether `f32` division and square root can be correctly rounded.
        has_rounded_divide_sqrt: bool,
        /// The atomics on `f32`.
        f32_atomics: FloatAtomics,
        /// The atomics on `f64`.
        f64_atomics: FloatAtomics,
        /// Ticks of the timestamp counters in a second.
        timer_frequency: u64,
        /// The width of kernel timestamps, after which they wrap.
        kernel_timestamp_bits: u32,
        ..
        name: String,
        sub_group_sizes: Vec<u32>,
        queue_groups: Vec<QueueGroup>,
    }
}

properties! {
    /// The atomic operations that a device has for one float type.
    #[derive(Copy)]
    FloatAtomics {
        /// Addition in global memory.
        global_add: bool,
        /// Minimum and maximum in global memory.
        global_min_max: bool,
        /// Addition in local memory.
        local_add: bool,
        /// Minimum and maximum in local memory.
        local_min_max: bool,
    }
}

properties! {
    /// A set of like engines of a device.
    QueueGroup {
        /// The group's number in Level Zero's descriptors.
        ordinal: u32,
        /// Whether it launches kernels.
        computes: bool,
        /// Whether it copies and fills.
        copies: bool,
        /// How many engines it has.
        engines: u32,
        /// The longest fill pattern in bytes.
        max_fill_pattern: usize,
    }
}

properties! {
    /// What the device's compiler made of a kernel.
    KernelProperties {
        /// How many arguments it takes.
        argument_count: u32,
        /// The group size that the module fixes, if it does.
        required_group_size: Option<[u32; 3]>,
        /// The most work-items in a group of this kernel.
        max_group_size: u32,
        /// The sub-group size that it was compiled for.
        simd_width: u32,
        /// Bytes of local memory for each group.
        local_memory: u32,
        /// Bytes of private memory outside registers.
        private_memory: u32,
        /// Bytes that the compiler spilled from registers.
        spill_memory: u32,
    }
}

impl DeviceProperties {
    /// The product's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The sub-group sizes that kernels can be compiled for.
    pub fn sub_group_sizes(&self) -> &[u32] {
        &self.sub_group_sizes
    }

    /// The device's engines.
    pub fn queue_groups(&self) -> &[QueueGroup] {
        &self.queue_groups
    }

    /// `None` for a device that is not a GPU.
    ///
    /// # Safety
    /// `device` belongs to `driver`.
    pub(super) unsafe fn query(driver: &Driver, device: ze_device_handle_t) -> Result<Option<Self>> {
        // The 1.2 tag makes `timerResolution` a frequency; with the older one it is rounded to whole nanoseconds.
        let mut core = tagged!(ze_device_properties_t, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
        let mut ip = tagged!(ze_device_ip_version_ext_t, ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT);
        if driver.has_extension("ZE_extension_device_ip_version") {
            core.pNext = (&raw mut ip).cast();
        }
        // SAFETY: the handle is valid and the chain outlives the call.
        unsafe { call!(driver, zeDeviceGetProperties(device, &mut core))? };
        if core.type_ != ze_device_type_t::ZE_DEVICE_TYPE_GPU {
            return Ok(None);
        }

        let mut compute = tagged!(ze_device_compute_properties_t, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
        let mut module = tagged!(ze_device_module_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
        let mut atomics = tagged!(ze_float_atomic_ext_properties_t, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
        if driver.has_extension("ZE_extension_float_atomics") {
            module.pNext = (&raw mut atomics).cast();
        }
        let mut access =
            tagged!(ze_device_memory_access_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
        let memory = tagged!(ze_device_memory_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
        let group = tagged!(ze_command_queue_group_properties_t, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
        // SAFETY: the handle is valid, the chain outlives its call, and `enumerate` gives room for `count` items.
        let (memories, groups) = unsafe {
            call!(driver, zeDeviceGetComputeProperties(device, &mut compute))?;
            call!(driver, zeDeviceGetModuleProperties(device, &mut module))?;
            call!(driver, zeDeviceGetMemoryAccessProperties(device, &mut access))?;
            (
                enumerate(memory, |count, out| call!(driver, zeDeviceGetMemoryProperties(device, count, out)))?,
                enumerate(group, |count, out| {
                    call!(driver, zeDeviceGetCommandQueueGroupProperties(device, count, out))
                })?,
            )
        };

        use {ze_device_module_flag_t as Feature, ze_memory_access_cap_flag_t as Access};
        let has = |feature: Feature| module.flags & feature.0 != 0;
        let has_f64 = has(Feature::ZE_DEVICE_MODULE_FLAG_FP64);
        let sub_slices = core.numSlices.saturating_mul(core.numSubslicesPerSlice);
        Ok(Some(Self {
            name: text(&core.name),
            uuid: core.uuid.id,
            vendor_id: core.vendorId,
            device_id: core.deviceId,
            ip_version: Some(ip.ipVersion).filter(|&version| version != 0),
            is_integrated: core.flags & ze_device_property_flag_t::ZE_DEVICE_PROPERTY_FLAG_INTEGRATED.0 != 0,
            sub_slices,
            execution_units: sub_slices.saturating_mul(core.numEUsPerSubslice),
            clock_mhz: core.coreClockRate,
            total_memory: memories.iter().fold(0, |sum, memory| sum.saturating_add(memory.totalSize)),
            max_allocation: core.maxMemAllocSize,
            has_concurrent_shared_access: access.sharedSingleDeviceAllocCapabilities
                & Access::ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT.0
                != 0,
            has_host_memory_atomics: access.hostAllocCapabilities & Access::ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC.0 != 0,
            max_group_size: compute.maxTotalGroupSize,
            max_group_shape: [compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ],
            max_group_count: [compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ],
            max_local_memory: compute.maxSharedLocalMemory,
            max_arguments_size: module.maxArgumentsSize,
            sub_group_sizes: compute.subGroupSizes.iter().copied().take(compute.numSubGroupSizes as usize).collect(),
            spirv_version: (module.spirvVersionSupported != 0).then(|| split_version(module.spirvVersionSupported)),
            has_f16: has(Feature::ZE_DEVICE_MODULE_FLAG_FP16),
            has_f64,
            has_i64_atomics: has(Feature::ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS),
            has_dp4a: has(Feature::ZE_DEVICE_MODULE_FLAG_DP4A),
            has_rounded_divide_sqrt: module.fp32flags & ze_device_fp_flag_t::ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT.0
                != 0,
            f32_atomics: FloatAtomics::from_flags(atomics.fp32Flags),
            // Intel's driver sets these bits even on devices without `f64`.
            f64_atomics: FloatAtomics::from_flags(if has_f64 { atomics.fp64Flags } else { 0 }),
            timer_frequency: core.timerResolution,
            kernel_timestamp_bits: core.kernelTimestampValidBits,
            queue_groups: (0..).zip(&groups).map(|(ordinal, group)| QueueGroup::new(ordinal, group)).collect(),
        }))
    }
}

impl FloatAtomics {
    fn from_flags(flags: ze_device_fp_atomic_ext_flags_t) -> Self {
        use ze_device_fp_atomic_ext_flag_t as Flag;
        Self {
            global_add: flags & Flag::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD.0 != 0,
            global_min_max: flags & Flag::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX.0 != 0,
            local_add: flags & Flag::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD.0 != 0,
            local_min_max: flags & Flag::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX.0 != 0,
        }
    }
}

impl QueueGroup {
    fn new(ordinal: u32, group: &ze_command_queue_group_properties_t) -> Self {
        use ze_command_queue_group_property_flag_t as Flag;
        Self {
            ordinal,
            computes: group.flags & Flag::ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE.0 != 0,
            copies: group.flags & Flag::ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY.0 != 0,
            engines: group.numQueues,
            max_fill_pattern: group.maxMemoryFillPatternSize,
        }
    }
}

impl KernelProperties {
    /// # Safety
    /// `kernel` is a live kernel of this driver and device that no other thread uses.
    pub(super) unsafe fn query(context: &super::Context, kernel: ze_kernel_handle_t) -> Result<Self> {
        let mut core = tagged!(ze_kernel_properties_t, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
        let mut limit =
            tagged!(ze_kernel_max_group_size_properties_ext_t, ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES);
        if context.driver().has_extension("ZE_extension_kernel_max_group_size_properties") {
            core.pNext = (&raw mut limit).cast();
        }
        // SAFETY: the handle is valid and the chain outlives the call.
        unsafe { call!(context, zeKernelGetProperties(kernel, &mut core))? };

        let device_limit = context.device().properties().max_group_size;
        let own_limit = [limit.maxGroupSize, core.maxSubgroupSize.saturating_mul(core.maxNumSubgroups)];
        let required = [core.requiredGroupSizeX, core.requiredGroupSizeY, core.requiredGroupSizeZ];
        Ok(Self {
            argument_count: core.numKernelArgs,
            required_group_size: (required[0] != 0).then(|| required.map(|size| size.max(1))),
            max_group_size: own_limit.into_iter().find(|&limit| limit != 0).unwrap_or(u32::MAX).min(device_limit),
            simd_width: core.maxSubgroupSize,
            local_memory: core.localMemSize,
            private_memory: core.privateMemSize,
            spill_memory: core.spillMemSize,
        })
    }
}
