use super::driver;
use crate::ffi::{self, Array, Tagged};
use crate::objects::Handle;
use crate::settings::{MAX_GROUP_SIZE, SETTINGS};
use crate::{Outcome, clock};
use level_zero_sys::*;

pub const SUB_GROUP_SIZES: [u32; 3] = [8, 16, 32];
pub const MAX_ARGUMENT_BYTES: u32 = 2048;

/// The queues in each group. The first computes and copies; the others only copy, as a main and a link engine do.
pub const QUEUES: [u32; 3] = [2, 1, 1];

pub fn is_copy_only(ordinal: u32) -> Outcome<bool> {
    require!((ordinal as usize) < QUEUES.len(), "there is no queue group {ordinal}");
    Ok(ordinal > 0)
}

pub fn max_fill_pattern(copy_only: bool) -> usize {
    if copy_only { 1 } else { 128 }
}

pub fn get(driver: Handle, count: &mut u32, devices: Array<ze_device_handle_t>) -> Outcome {
    driver::check(driver)?;
    devices.fill(count, &Handle::devices().map(Handle::raw).collect::<Vec<_>>())
}

pub fn sub_devices(device: Handle, count: &mut u32, devices: Array<ze_device_handle_t>) -> Outcome {
    device.device_index()?;
    devices.fill(count, &[])
}

pub fn properties(device: Handle, properties: &mut ze_device_properties_t) -> Outcome {
    let index = device.device_index()?;
    let in_ticks = properties.stype == ze_structure_type_t::ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    if !in_ticks {
        properties.check_tag()?;
    }
    let (pose, flags) = match SETTINGS.integrated {
        true => ("integrated", ze_device_property_flag_t::ZE_DEVICE_PROPERTY_FLAG_INTEGRATED.0),
        false => ("discrete", 0),
    };
    let mut id = *b"ze-cpu-driver\0\0\0";
    id[15] = index as u8;
    *properties = ze_device_properties_t {
        type_: ze_device_type_t::ZE_DEVICE_TYPE_GPU,
        vendorId: 0x8086,
        deviceId: 0,
        flags,
        subdeviceId: 0,
        coreClockRate: 1000,
        maxMemAllocSize: SETTINGS.max_allocation,
        maxHardwareContexts: 1024,
        maxCommandQueuePriority: 0,
        numThreadsPerEU: 1,
        physicalEUSimdWidth: 8,
        numEUsPerSubslice: 1,
        numSubslicesPerSlice: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
        numSlices: 1,
        timerResolution: if in_ticks { clock::TICKS_PER_SECOND } else { 1_000_000_000 / clock::TICKS_PER_SECOND },
        timestampValidBits: clock::GLOBAL_BITS,
        kernelTimestampValidBits: clock::KERNEL_BITS,
        uuid: ze_device_uuid_t { id },
        name: ffi::name(format!("ze-cpu-driver {index} ({pose})").as_bytes()),
        ..*properties
    };
    if !SETTINGS.release.is_oldest() {
        // It is no generation of Intel's GPUs.
        properties.fill_extension(|extension: &mut ze_device_ip_version_ext_t| extension.ipVersion = 0);
    }
    Ok(())
}

pub fn compute_properties(device: Handle, properties: &mut ze_device_compute_properties_t) -> Outcome {
    device.device_index()?;
    properties.check_tag()?;
    *properties = ze_device_compute_properties_t {
        maxTotalGroupSize: MAX_GROUP_SIZE,
        maxGroupSizeX: MAX_GROUP_SIZE,
        maxGroupSizeY: MAX_GROUP_SIZE,
        maxGroupSizeZ: MAX_GROUP_SIZE,
        maxGroupCountX: u32::MAX,
        maxGroupCountY: u32::MAX,
        maxGroupCountZ: u32::MAX,
        maxSharedLocalMemory: driver::runtime()?.local_memory,
        numSubGroupSizes: SUB_GROUP_SIZES.len() as u32,
        subGroupSizes: std::array::from_fn(|index| SUB_GROUP_SIZES.get(index).copied().unwrap_or(0)),
        ..*properties
    };
    Ok(())
}

pub fn module_properties(device: Handle, properties: &mut ze_device_module_properties_t) -> Outcome {
    use {ze_device_fp_atomic_ext_flag_t as Atomic, ze_device_fp_flag_t as Float, ze_device_module_flag_t as Module};
    device.device_index()?;
    properties.check_tag()?;
    let ieee = Float::ZE_DEVICE_FP_FLAG_DENORM.0
        | Float::ZE_DEVICE_FP_FLAG_INF_NAN.0
        | Float::ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST.0
        | Float::ZE_DEVICE_FP_FLAG_FMA.0;
    let rounded = if driver::runtime()?.rounds_correctly { Float::ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT.0 } else { 0 };
    *properties = ze_device_module_properties_t {
        spirvVersionSupported: make_version(1, SETTINGS.release.spirv_minor),
        flags: Module::ZE_DEVICE_MODULE_FLAG_FP16.0
            | Module::ZE_DEVICE_MODULE_FLAG_FP64.0
            | Module::ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS.0,
        fp16flags: ieee,
        fp32flags: ieee | rounded,
        fp64flags: ieee,
        maxArgumentsSize: MAX_ARGUMENT_BYTES,
        printfBufferSize: 1 << 20,
        nativeKernelSupported: ze_native_kernel_uuid_t::default(),
        ..*properties
    };
    let all = Atomic::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE.0
        | Atomic::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD.0
        | Atomic::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX.0
        | Atomic::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE.0
        | Atomic::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD.0
        | Atomic::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX.0;
    properties.fill_extension(|atomics: &mut ze_float_atomic_ext_properties_t| {
        (atomics.fp16Flags, atomics.fp32Flags, atomics.fp64Flags) = (0, all, all);
    });
    Ok(())
}

pub fn queue_groups(
    device: Handle,
    count: &mut u32,
    mut groups: Array<ze_command_queue_group_properties_t>,
) -> Outcome {
    use ze_command_queue_group_property_flag_t as Flag;
    device.device_index()?;
    for (ordinal, group) in groups.slots(count, QUEUES.len()).iter_mut().enumerate() {
        group.check_tag()?;
        let copy_only = ordinal > 0;
        let compute = if copy_only { 0 } else { Flag::ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE.0 };
        group.flags = compute | Flag::ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY.0;
        (group.maxMemoryFillPatternSize, group.numQueues) = (max_fill_pattern(copy_only), QUEUES[ordinal]);
    }
    Ok(())
}

pub fn memories(device: Handle, count: &mut u32, mut memories: Array<ze_device_memory_properties_t>) -> Outcome {
    device.device_index()?;
    for memory in memories.slots(count, 1) {
        memory.check_tag()?;
        (memory.flags, memory.maxClockRate, memory.maxBusWidth) = (0, 0, 64);
        (memory.totalSize, memory.name) = (SETTINGS.memory, ffi::name(b"DDR"));
    }
    Ok(())
}

pub fn caches(device: Handle, count: &mut u32, mut caches: Array<ze_device_cache_properties_t>) -> Outcome {
    device.device_index()?;
    for cache in caches.slots(count, 1) {
        cache.check_tag()?;
        (cache.flags, cache.cacheSize) = (0, 1 << 20);
    }
    Ok(())
}

pub fn memory_access(device: Handle, access: &mut ze_device_memory_access_properties_t) -> Outcome {
    use ze_memory_access_cap_flag_t as Capability;
    device.device_index()?;
    access.check_tag()?;
    let plain = Capability::ZE_MEMORY_ACCESS_CAP_FLAG_RW.0;
    let atomic = plain | Capability::ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC.0;
    *access = ze_device_memory_access_properties_t {
        hostAllocCapabilities: if SETTINGS.integrated { atomic } else { plain },
        deviceAllocCapabilities: atomic,
        sharedSingleDeviceAllocCapabilities: atomic,
        sharedCrossDeviceAllocCapabilities: 0,
        sharedSystemAllocCapabilities: 0,
        ..*access
    };
    Ok(())
}

pub fn can_access_peer(device: Handle, peer: Handle, answer: &mut ze_bool_t) -> Outcome {
    *answer = (device.device_index()? == peer.device_index()?).into();
    Ok(())
}

pub fn status(device: Handle) -> Outcome {
    device.device_index()?;
    let state = crate::objects::STATE.lock();
    match state.hung || state.lost {
        true if SETTINGS.release.is_oldest() => Err(ze_result_t::ZE_RESULT_ERROR_UNSUPPORTED_FEATURE),
        true => Err(ze_result_t::ZE_RESULT_ERROR_DEVICE_LOST),
        false => Ok(()),
    }
}

pub fn global_timestamps(device: Handle, host: &mut u64, own: &mut u64) -> Outcome {
    device.device_index()?;
    (*host, *own) = clock::global();
    Ok(())
}
