//! The devices that the driver can pose as.

use crate::gpu::*;
use level_zero_sys::*;
use std::ptr::null_mut;

use std::ptr::null;

fn properties(gpu: Gpu) -> ze_device_properties_t {
    let mut properties = tagged!(ze_device_properties_t, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
    ok!(zeDeviceGetProperties(gpu.device, &mut properties));
    properties
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn it_is_an_integrated_or_a_discrete_gpu_with_float_atomics() {
    for pose in crate::ze_cpu::POSES {
        with(&[("ZE_CPU_POSE", pose)], |gpu| {
            let integrated =
                properties(gpu).flags & ze_device_property_flag_t::ZE_DEVICE_PROPERTY_FLAG_INTEGRATED.0 != 0;
            assert_eq!(
                (properties(gpu).type_, integrated),
                (ze_device_type_t::ZE_DEVICE_TYPE_GPU, pose == "integrated")
            );
            let mut atomics = tagged!(ze_float_atomic_ext_properties_t, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
            let mut module = tagged!(ze_device_module_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES, pNext: (&raw mut atomics).cast());
            ok!(zeDeviceGetModuleProperties(gpu.device, &mut module));
            assert_ne!(
                atomics.fp32Flags & ze_device_fp_atomic_ext_flag_t::ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD.0,
                0
            );
        });
    }
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn it_is_found_by_init_drivers_unless_it_is_old() {
    for (release, drivers) in [("26.27", 1), ("25.18", 1), ("24.39", 0), ("22.43", 0)] {
        crate::rig::isolate(&[("ZE_CPU_RELEASE", release)], || {
            let gpu = ze_init_driver_type_flag_t::ZE_INIT_DRIVER_TYPE_FLAG_GPU.0;
            let (mut count, mut desc) =
                (0, tagged!(ze_init_driver_type_desc_t, ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC, flags: gpu));
            let code = ze!(zeInitDrivers?(&mut count, null_mut(), &mut desc));
            assert_eq!(if code == SUCCESS { count } else { 0 }, drivers);
            Gpu::new(0).host_memory(4);
        });
    }
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn as_api_1_3_it_lacks_what_came_later_and_still_computes() {
    with(&[("ZE_CPU_RELEASE", "22.43")], |gpu| {
        let mut version = ze_api_version_t(0);
        ok!(zeDriverGetApiVersion(gpu.driver, &mut version));
        assert_eq!(split_version(version.0), (1, 3));
        assert!(gpu.build(ze_module_format_t::ZE_MODULE_FORMAT_IL_SPIRV, &spirv("1.3")).is_err());
        let (list, word, done) = (gpu.immediate(0, false), gpu.host_memory(4), gpu.event());
        assert_ne!(ze!(zeCommandListHostSynchronize?(list, FOREVER)), SUCCESS);
        store(list, gpu.kernel(c"store"), word, 0, 3);
        ok!(zeCommandListAppendBarrier(list, done, 0, null_mut()));
        ok!(zeEventHostSynchronize(done, FOREVER));
        assert_eq!(peek(word, 0), 3);
        let in_order = Gpu::queue_desc(0, true);
        assert_reports("no in-order flag", || {
            ze!(zeCommandListCreateImmediate(gpu.context, gpu.device, &in_order, &mut null_mut()))
        });
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn two_devices_have_their_own_identity_and_memory() {
    with(&[("ZE_CPU_DEVICES", "2"), ("ZE_CPU_MEMORY", "4K")], |first| {
        let second = Gpu { context: first.context, ..Gpu::new(1) };
        assert_ne!(properties(first).uuid.id, properties(second).uuid.id);
        let (near, far) = (first.device_memory(4096), second.device_memory(4096));
        assert_reports("another device", || copy(first.in_order(), near, far, 4));
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn memory_and_allocations_have_limits() {
    with(&[("ZE_CPU_MEMORY", "3M"), ("ZE_CPU_MAX_ALLOCATION", "1M")], |gpu| {
        let flags = ze_relaxed_allocation_limits_exp_flag_t::ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE.0;
        let relaxed = tagged!(ze_relaxed_allocation_limits_exp_desc_t, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, flags: flags);
        assert_eq!(properties(gpu).maxMemAllocSize, 1 << 20);
        assert_eq!(gpu.try_device_memory(2 << 20, null()), Err(ze_result_t::ZE_RESULT_ERROR_UNSUPPORTED_SIZE));
        let large = gpu.try_device_memory(2 << 20, (&raw const relaxed).cast()).unwrap();
        gpu.shared_memory(1 << 20);
        assert_eq!(gpu.try_device_memory(1, null()), Err(ze_result_t::ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY));
        ok!(zeMemFree(gpu.context, large));
        gpu.device_memory(1 << 20);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn an_argument_over_4_gib_needs_wide_addressing() {
    with(&[("ZE_CPU_MAX_ALLOCATION", "8G")], |gpu| {
        let kernel = gpu.kernel(c"store");
        assert_eq!(
            [set(kernel, 0, gpu.device_memory(5 << 30)), set(kernel, 1, 0u64), set(kernel, 2, 0u32)],
            [SUCCESS; 3]
        );
        assert_reports("over 4 GiB", || launch(gpu.in_order(), kernel, 1, null_mut()));
    });
}
