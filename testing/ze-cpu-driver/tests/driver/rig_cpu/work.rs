//! What a correct program asks of the driver works.

use crate::gpu::*;
use level_zero_sys::*;
use std::ptr::null_mut;

use crate::ze_cpu;

#[test]
#[ignore = "needs the cpu target of the rig"]
fn kernels_compute_in_each_kind_of_memory_and_leave_nothing_behind() {
    with(&[], |gpu| {
        let (list, module) = (gpu.in_order(), gpu.module());
        let kernel = kernel_of(module, c"reverse");
        for memory in [gpu.device_memory(32), gpu.host_memory(32), gpu.shared_memory(32)] {
            let mut input = [0u32, 1, 2, 3, 4, 5, 6, 7];
            assert_eq!(copy(list, memory, (&raw mut input).cast(), 32), SUCCESS);
            assert_eq!(set(kernel, 0, memory), SUCCESS);
            ok!(zeKernelSetArgumentValue(kernel, 1, 16, null_mut()));
            assert_eq!(launch(list, kernel, 2, null_mut()), SUCCESS);
            finish(list);
            assert_eq!(gpu.words(memory), [3, 2, 1, 0, 7, 6, 5, 4]);
            ok!(zeMemFree(gpu.context, memory));
        }
        ok!(zeKernelDestroy(kernel));
        ok!(zeModuleDestroy(module));
        ok!(zeCommandListDestroy(list));
        ok!(zeContextDestroy(gpu.context));
        let report = ze_cpu::report();
        assert_eq!(report.all_live(), [].into());
        assert_eq!(["launches", "uploads", "downloads", "other_copies"].map(|kind| report.work(kind)), [3, 1, 1, 4]);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn closed_lists_keep_their_arguments_and_replay_on_queues_and_immediate_lists() {
    with(&[], |gpu| {
        let (kernel, memory) = (gpu.kernel(c"store"), gpu.host_memory(8));
        let mut list = gpu.recorded(true, |list| {
            [(0, 1), (1, 2), (0, 3)].into_iter().for_each(|(at, value)| store(list, kernel, memory, at, value))
        });
        let ((queue, fence), immediate, done) = (gpu.queue_and_fence(), gpu.immediate(0, false), gpu.event());
        for on_queue in [true, false, true] {
            poke(memory, 0, 0);
            if on_queue {
                ok!(zeCommandQueueExecuteCommandLists(queue, 1, &mut list, fence));
                ok!(zeFenceHostSynchronize(fence, FOREVER));
                ok!(zeFenceReset(fence));
            } else {
                ok!(zeCommandListImmediateAppendCommandListsExp?(immediate, 1, &mut list, done, 0, null_mut()));
                ok!(zeEventHostSynchronize(done, FOREVER));
            }
            assert_eq!([peek(memory, 0), peek(memory, 1)], [3, 2]);
        }
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn modules_give_logs_native_binaries_and_kernel_properties() {
    with(&[("ZE_CPU_KERNEL_GROUP_LIMIT", "64")], |gpu| {
        let (il, native) = (ze_module_format_t::ZE_MODULE_FORMAT_IL_SPIRV, ze_module_format_t::ZE_MODULE_FORMAT_NATIVE);
        let valid = spirv("1.2");
        for (input, reason) in
            [(&b"not a module"[..], "not SPIR-V"), (&valid[..valid.len() - 4], "incomplete"), (&spirv("1.6"), "1.6")]
        {
            let (code, log) = gpu.build(il, input).unwrap_err();
            assert!(
                code == ze_result_t::ZE_RESULT_ERROR_MODULE_BUILD_FAILURE && log.contains(reason),
                "{code:?}: {log}"
            );
        }
        assert_eq!(gpu.build(native, &valid).unwrap_err().0, ze_result_t::ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);

        let (module, mut size) = (gpu.module(), 0);
        ok!(zeModuleGetNativeBinary(module, &mut size, null_mut()));
        let mut binary = vec![0; size];
        ok!(zeModuleGetNativeBinary(module, &mut size, binary.as_mut_ptr()));
        let (list, memory) = (gpu.in_order(), gpu.device_memory(4));
        let kernel = kernel_of(gpu.build(native, &binary).unwrap(), c"store");
        store(list, kernel, memory, 0, 9);
        finish(list);
        assert_eq!(gpu.words(memory), [9]);
        ok!(zeKernelSetGroupSize(kernel, 8, 8, 1));
        assert_eq!(
            ze!(zeKernelSetGroupSize(kernel, 65, 1, 1)),
            ze_result_t::ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION
        );

        let mut limit =
            tagged!(ze_kernel_max_group_size_properties_ext_t, ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES);
        let mut properties =
            tagged!(ze_kernel_properties_t, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES, pNext: (&raw mut limit).cast());
        ok!(zeKernelGetProperties(kernel_of(module, c"reverse"), &mut properties));
        assert_eq!((properties.numKernelArgs, properties.requiredGroupSizeX, limit.maxGroupSize), (2, 4, 64));
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn the_kernel_timer_wraps_during_the_first_timed_command() {
    with(&[], |gpu| {
        let (event, mut stamps) = (gpu.event(), ze_kernel_timestamp_result_t::default());
        fill(gpu.in_order(), gpu.device_memory(4), 1, event, &[]);
        assert_eq!(ze!(zeEventQueryKernelTimestamp(event, &mut stamps)), NOT_READY);
        ok!(zeEventHostSynchronize(event, FOREVER));
        ok!(zeEventQueryKernelTimestamp(event, &mut stamps));
        assert_eq!(stamps.global.kernelStart, u32::MAX.into());
        assert!(stamps.global.kernelEnd < stamps.global.kernelStart);
    });
}
