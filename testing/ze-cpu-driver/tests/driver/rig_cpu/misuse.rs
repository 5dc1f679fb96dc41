//! Calls that the specification leaves undefined are reported.

use crate::gpu::*;
use level_zero_sys::*;
use std::ptr::null_mut;

use crate::ze_cpu;
use std::sync::Barrier;
use std::time::Duration;

#[test]
#[ignore = "needs the cpu target of the rig"]
fn releasing_what_is_in_flight_is_reported() {
    with(&[], |gpu| {
        let (list, kernel, memory, event) = (gpu.in_order(), gpu.kernel(c"store"), gpu.device_memory(4), gpu.event());
        let (queue, fence) = gpu.queue_and_fence();
        store(list, kernel, memory, 0, 1);
        let mut closed = gpu.recorded(false, |closed| fill(closed, memory, 1, event, &[]));
        ok!(zeCommandQueueExecuteCommandLists(queue, 1, &mut closed, fence));
        let releases: [&dyn Fn() -> ze_result_t; 12] = [
            &|| ze!(zeContextEvictMemory(gpu.context, gpu.device, memory, 4)),
            &|| ze!(zeMemFree(gpu.context, memory)),
            &|| ze!(zeKernelDestroy(kernel)),
            &|| ze!(zeEventHostReset(event)),
            &|| ze!(zeEventDestroy(event)),
            &|| ze!(zeCommandListDestroy(list)),
            &|| ze!(zeCommandListReset(closed)),
            &|| ze!(zeCommandListDestroy(closed)),
            &|| ze!(zeFenceReset(fence)),
            &|| ze!(zeFenceDestroy(fence)),
            &|| ze!(zeCommandQueueDestroy(queue)),
            &|| ze!(zeContextDestroy(gpu.context)),
        ];
        releases.iter().for_each(|release| assert_reports("in flight", release));
        finish(list);
        ok!(zeFenceHostSynchronize(fence, FOREVER));
        assert_eq!(releases.map(|release| release()), [SUCCESS; 12]);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn stale_objects_and_parents_with_children_are_reported() {
    with(&[], |gpu| {
        let (list, module, memory, pool) = (gpu.in_order(), gpu.module(), gpu.device_memory(4), gpu.pool());
        let (kernel, (queue, fence)) = (kernel_of(module, c"store"), gpu.queue_and_fence());
        let mut closed = gpu.recorded(true, |closed| store(closed, kernel, memory, 0, 1));
        let desc = tagged!(ze_event_desc_t, ZE_STRUCTURE_TYPE_EVENT_DESC);
        made!(zeEventCreate(pool, &desc));
        assert_reports("another live event has the index 0", || ze!(zeEventCreate(pool, &desc, &mut null_mut())));
        assert_reports("still has events", || ze!(zeEventPoolDestroy(pool)));
        assert_reports("still has kernels", || ze!(zeModuleDestroy(module)));
        assert_reports("still has fences", || ze!(zeCommandQueueDestroy(queue)));
        ok!(zeCommandQueueExecuteCommandLists(queue, 1, &mut closed, fence));
        ok!(zeFenceHostSynchronize(fence, FOREVER));
        assert_reports("not reset", || ze!(zeCommandQueueExecuteCommandLists(queue, 1, &mut closed, fence)));

        ok!(zeMemFree(gpu.context, memory));
        assert_reports("memory that was freed", || ze!(zeMemFree(gpu.context, memory)));
        assert_reports("argument 0 of the kernel \"store\" was freed", || launch(list, kernel, 1, null_mut()));
        assert_reports("that is gone", || ze!(zeCommandQueueExecuteCommandLists(queue, 1, &mut closed, null_mut())));
        ok!(zeKernelDestroy(kernel));
        assert_reports("no live Kernel", || ze!(zeKernelDestroy(kernel)));
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn wrong_and_missing_arguments_are_reported() {
    with(&[], |gpu| {
        let (list, kernel, memory) = (gpu.in_order(), gpu.kernel(c"store"), gpu.device_memory(4));
        assert_reports("argument 0 of \"store\" has the wrong size: 4 bytes instead of 8", || set(kernel, 0, 0u32));
        assert_reports("argument 2 of \"store\" has the wrong size: 8 bytes instead of 4", || set(kernel, 2, 0u64));
        assert_reports("no argument 3", || set(kernel, 3, 0u32));
        assert_reports("the driver did not allocate", || set(kernel, 0, &raw const list));
        assert_reports("is local memory", || set(gpu.kernel(c"reverse"), 1, memory));
        assert_eq!([set(kernel, 0, memory), set(kernel, 2, 0u32)], [SUCCESS; 2]);
        assert_reports("argument 1 of the kernel \"store\" is not set", || launch(list, kernel, 1, null_mut()));
        assert_eq!(set(kernel, 1, 0u64), SUCCESS);
        assert_reports("copy-only", || launch(gpu.immediate(1, true), kernel, 1, null_mut()));
        assert_eq!(set(kernel, 0, Gpu::new(0).device_memory(4)), SUCCESS);
        assert_reports("another context", || launch(list, kernel, 1, null_mut()));
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn bad_transfers_and_descriptors_are_reported() {
    // The validation layer would refuse some of these before the driver sees them.
    with(&[("ZE_ENABLE_VALIDATION_LAYER", "0")], |gpu| {
        let (list, memory, pattern) = (gpu.in_order(), gpu.device_memory(16), [0u8; 4]);
        let fill = |list, pattern_size, size| {
            ze!(zeCommandListAppendMemoryFill(
                list,
                memory,
                pattern.as_ptr().cast(),
                pattern_size,
                size,
                null_mut(),
                0,
                null_mut()
            ))
        };
        assert_reports("no power of two up to 128", || fill(list, 3, 12));
        assert_reports("no power of two up to 1", || fill(gpu.immediate(1, true), 4, 12));
        assert_reports("no multiple of the pattern", || fill(list, 4, 10));
        assert_reports("the list is closed", || fill(gpu.recorded(false, |_| {}), 4, 4));
        assert_reports("overlap", || copy(list, memory, memory.wrapping_byte_add(4), 8));
        assert_reports("stype", || ze!(zeDeviceGetProperties(gpu.device, &mut ze_device_properties_t::default())));
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn two_threads_on_one_handle_are_reported() {
    with(&[], |gpu| {
        let (kernel, list, pool) = (gpu.kernel(c"store") as usize, gpu.in_order() as usize, gpu.pool() as usize);
        let calls: [&(dyn Fn(u32) -> ze_result_t + Sync); 3] = [
            &|thread| set(kernel as Kernel, 2, thread),
            &|_| ze!(zeCommandListAppendBarrier(list as List, null_mut(), 0, null_mut())),
            &|thread| {
                ze!(zeEventCreate(
                    pool as _,
                    &tagged!(ze_event_desc_t, ZE_STRUCTURE_TYPE_EVENT_DESC, index: thread),
                    &mut null_mut()
                ))
            },
        ];
        ze_cpu::linger(Duration::from_secs(1));
        for call in calls {
            let start = &Barrier::new(2);
            assert_reports("two threads use the handle", || {
                std::thread::scope(|scope| {
                    for thread in 0..2 {
                        scope.spawn(move || (start.wait(), call(thread)));
                    }
                });
            });
        }
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_violation_cannot_go_unnoticed() {
    let misuse = |gpu: Gpu| assert_ne!(ze!(zeMemFree(gpu.context, gpu.host_memory(8).wrapping_byte_add(4))), SUCCESS);
    assert_fatal(&[], "violation: zeMemFree: ", misuse);
    assert_fatal(&[("ZE_CPU_VIOLATIONS", "collect")], "collected but never taken: zeMemFree", misuse);
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn an_event_that_is_first_seen_after_its_list_is_gone_is_reported() {
    with(&[], |gpu| {
        let (list, memory) = (gpu.in_order(), gpu.device_memory(4));
        let [seen, waited, reset] = [(); 3].map(|()| gpu.event());
        [seen, waited, reset].into_iter().for_each(|event| fill(list, memory, 1, event, &[]));
        ok!(zeEventHostSynchronize(seen, FOREVER));
        finish(list);
        ok!(zeCommandListDestroy(list));
        ok!(zeEventHostReset(seen));
        assert_reports("was destroyed before", || ze!(zeEventHostSynchronize(waited, FOREVER)));
        assert_reports("was destroyed before", || ze!(zeEventHostReset(reset)));
    });
}
