//! Failures, stalls and counters on request.

use crate::gpu::*;
use level_zero_sys::*;
use std::ptr::null_mut;

use crate::rig;
use crate::ze_cpu::{self, Code};
use std::ptr::null;

const OUT_OF_MEMORY: ze_result_t = ze_result_t::ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
const LOST: ze_result_t = ze_result_t::ZE_RESULT_ERROR_DEVICE_LOST;

#[test]
#[ignore = "needs the cpu target of the rig"]
fn the_nth_call_fails_with_the_given_code() {
    with(&[("ZE_CPU_FAIL", "zeMemAllocDevice:2:OUT_OF_DEVICE_MEMORY")], |gpu| {
        let three_calls = || [(); 3].map(|()| gpu.try_device_memory(4, null()).err());
        assert_eq!(three_calls(), [None, Some(OUT_OF_MEMORY), None]);
        ze_cpu::fail("zeMemAllocDevice", 1, Code::UNKNOWN);
        assert_eq!(three_calls(), [Some(ze_result_t::ZE_RESULT_ERROR_UNKNOWN), None, None]);
        ze_cpu::fail_from("zeMemAllocDevice", 2, Code::OUT_OF_DEVICE_MEMORY);
        assert_eq!(three_calls(), [None, Some(OUT_OF_MEMORY), Some(OUT_OF_MEMORY)]);
        ze_cpu::stop_failing();
        assert_eq!(three_calls(), [None; 3]);
        let report = ze_cpu::report();
        assert_eq!(
            (report.calls("zeMemAllocDevice"), report.injected_failures(), report.live("device_allocation")),
            (12, 4, 8)
        );
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn trying_a_failed_free_again_is_a_double_free() {
    with(&[("ZE_CPU_FAIL", "zeMemFree:1:0x70000003")], |gpu| {
        let memory = gpu.device_memory(4);
        assert_eq!(ze!(zeMemFree(gpu.context, memory)), OUT_OF_MEMORY);
        assert_reports("freed", || ze!(zeMemFree(gpu.context, memory)));
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_lost_device_drops_its_work_and_stays_lost_in_a_new_context() {
    with(&[], |gpu| {
        let (list, word) = (gpu.in_order(), gpu.shared_memory(4));
        fill(list, word, 1, null_mut(), &[]);
        ze_cpu::fail("zeCommandListHostSynchronize", 1, Code::DEVICE_LOST);
        assert_eq!([(); 2].map(|()| ze!(zeCommandListHostSynchronize?(list, FOREVER))), [LOST; 2]);
        assert_eq!((ze!(zeContextGetStatus(gpu.context)), peek(word, 0)), (LOST, POISON));
        ok!(zeMemFree(gpu.context, word));
        ok!(zeCommandListDestroy(list));
        ok!(zeContextDestroy(gpu.context));
        assert_eq!([ze!(zeDeviceGetStatus(gpu.device)), ze!(zeContextGetStatus(Gpu::new(0).context))], [LOST; 2]);
        ze_cpu::forget_loss();
        let gpu = Gpu::new(0);
        assert_eq!(gpu.words(gpu.device_memory(4)), [POISON]);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_stalled_device_lets_waits_time_out() {
    with(&[("ZE_CPU_STALL", "1")], |gpu| {
        let (list, word) = (gpu.in_order(), gpu.host_memory(4));
        fill(list, word, 1, null_mut(), &[]);
        assert_eq!(ze!(zeCommandListHostSynchronize?(list, 10_000_000)), NOT_READY);
        assert_eq!(ze_cpu::report().work("pending"), 1);
        ze_cpu::stall(false);
        finish(list);
        assert_eq!(peek(word, 0), 1);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn the_counters_are_written_at_exit() {
    let path = format!("{}/report-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    if let Some(child) = rig::isolated(&[("ZE_CPU_REPORT", &path)], || assert!(!Gpu::new(0).host_memory(24).is_null()))
    {
        child.assert_success();
        let report = ze_cpu::Report::read(&path);
        std::fs::remove_file(path).unwrap();
        assert_eq!((report.allocation_calls(), report.live("bytes"), report.calls("zeMemFree")), (1, 24, 0));
    }
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_bad_setting_ends_the_process() {
    assert_fatal(&[("ZE_CPU_POSE", "sideways")], "expected discrete or integrated", drop);
    assert_fatal(&[("ZE_CPU_FAIL", "zeMisspelt:1:DEVICE_LOST")], "ZE_CPU_FAIL", drop);
}
