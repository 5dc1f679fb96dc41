//! The runtime on a driver that fails, hangs or loses its device.

use std::time::{Duration, Instant};

use zehat::prelude::*;
use zehat::{ErrorKind, Result};

use crate::fixture::in_each_pose;
use crate::kernels::*;
use crate::rig;
use crate::sweep::{Failure, fail_each_call};
use crate::ze_cpu::{self, Code};

/// Large enough to be uploaded on the copy engine.
const LARGE: usize = 1 << 17;

/// Uses every kind of command, and checks every result.
fn scenario(acc: &Accelerator) -> Result<()> {
    let range = NdRange::d1(LEN);
    let mut table = acc.buffer_from(&vec![1u32; LARGE])?;
    let mut indices = acc.buffer_in::<u32>(LEN, Placement::Shared)?;
    let mut out = acc.buffer_in::<u32>(LEN, Placement::Device)?;
    indices.write()?[0] = 1;
    acc.compute(|cc| {
        cc.fill(&mut table.view_mut(1..2)?, 5)?;
        cc.dispatch(range, step(&mut table, 1))?;
        cc.dispatch(range, gather(&table, &indices, &mut out))
    })?;
    assert_eq!(out.read()?[..2], [16, 4]);

    let recording = acc.record(|cc| {
        cc.dispatch(range, step(&mut out, 2))?;
        cc.copy(&out, &mut indices)
    })?;
    recording.replay()?;
    recording.submit()?.wait()?;
    assert_eq!(indices.to_vec()?[..2], [152, 44]);

    indices.upload(0, &[u32::MAX])?;
    match acc.compute(|cc| cc.dispatch(range, gather(&table, &indices, &mut out))) {
        Err(error) if error.kind() == ErrorKind::Fault => {}
        Err(error) => return Err(error),
        Ok(()) => panic!("the fault was lost"),
    }
    // This is waited for only as everything is dropped.
    acc.submit(|cc| cc.dispatch(range, step(&mut table, 3))).map(drop)
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_each_call_may_fail() {
    in_each_pose(|| {
        // A recording that is timed uses no closed list, so the poses share the two ways out.
        let pose = std::env::var("ZE_CPU_POSE").unwrap_or_default();
        let profile = pose == "integrated";
        let failed = fail_each_call(|| {
            let run = || {
                let acc = accelerator().profile(profile).build()?;
                let result = scenario(&acc);
                match &result {
                    Err(error) if error.kind() == ErrorKind::DeviceLost => {
                        assert_fails(acc.buffer::<u8>(1), ErrorKind::DeviceLost, &error.to_string());
                    }
                    Err(_) => scenario(&acc).expect("the accelerator is unharmed"),
                    Ok(()) => {}
                }
                result
            };
            run().map_err(|error| Failure {
                out_of_memory: error.kind() == ErrorKind::OutOfMemory,
                device_lost: error.kind() == ErrorKind::DeviceLost,
                message: error.to_string(),
            })
        });
        assert_eq!(failed.contains("zeCommandListImmediateAppendCommandListsExp"), pose == "discrete");
        assert_eq!(failed.contains("zeEventQueryKernelTimestamp"), profile);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_lost_device_stays_lost_and_its_memory_is_freed() {
    // The second is how Intel's driver answers after a GPU fault.
    for code in [Code::DEVICE_LOST, Code::UNKNOWN] {
        rig::isolate(&[("ZE_CPU_MEMORY", "64M")], || {
            let acc = accelerator().build().unwrap();
            let mut data = acc.buffer::<u32>(10 << 20).unwrap();
            let recording = acc.record(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, 1))).unwrap();
            ze_cpu::fail("zeCommandListAppendLaunchKernel", 2, code);
            let lost = acc.compute(|cc| (0..2).try_for_each(|_| cc.dispatch(NdRange::d1(LEN), step(&mut data, 1))));
            let message = assert_fails(lost, ErrorKind::DeviceLost, "Restart the program").to_string();

            let before = ze_cpu::report();
            let later_calls = [
                acc.buffer::<u32>(1).map(drop),
                acc.compute(|_| Ok(())),
                acc.prepare(step(&mut data, 1)).map(drop),
                acc.wait_idle(),
                recording.replay(),
                data.read().map(drop),
                data.write().map(drop),
                data.upload(0, &[1]),
            ];
            later_calls.into_iter().for_each(|result| drop(assert_fails(result, ErrorKind::DeviceLost, &message)));
            assert_eq!(ze_cpu::report(), before);

            if code == Code::DEVICE_LOST {
                assert_fails(accelerator().build(), ErrorKind::DeviceLost, "Restart the program");
                ze_cpu::forget_loss();
            }
            let fresh = accelerator().build().unwrap();
            compute_on(&fresh).unwrap();
            drop((recording, data, acc));
            fresh.buffer::<u32>(10 << 20).expect("the lost accelerator's memory is free again");
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_an_unlimited_wait_notices_a_reset() {
    rig::isolate(&[("ZE_CPU_STALL", "1"), ("ZE_CPU_FAIL", "zeContextGetStatus:2:DEVICE_LOST")], || {
        let acc = Accelerator::builder().device("level-zero").build().unwrap();
        assert_fails(compute_on(&acc), ErrorKind::DeviceLost, "zeContextGetStatus");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_time_limit_ends_the_wait_but_not_the_work() {
    const LIMIT: Duration = Duration::from_millis(150);
    in_each_pose(|| {
        let acc = accelerator().time_limit(LIMIT).build().unwrap();
        let [mut kept, mut dropped] = [(); 2].map(|()| acc.buffer_from(&[1u32; LEN]).unwrap());
        ze_cpu::stall(true);
        let start = Instant::now();
        let result = acc.compute(|cc| {
            cc.dispatch(NdRange::d1(LEN), step(&mut kept, 1))?;
            cc.dispatch(NdRange::d1(LEN), step(&mut dropped, 1))
        });
        assert_fails(result, ErrorKind::Timeout, "time limit of 150ms");
        assert!(start.elapsed() >= LIMIT);
        assert_fails(kept.read().map(drop), ErrorKind::Timeout, "ZEHAT_TIME_LIMIT");
        // The driver ends the process if this frees what is in flight.
        drop(dropped);
        let _ = acc.trim();
        ze_cpu::stall(false);
        assert_eq!(*kept.read().unwrap(), [4; LEN]);
        compute_on(&acc).unwrap();
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_dropping_a_hung_accelerator_frees_nothing_in_flight() {
    rig::isolate(&[("ZE_CPU_STALL", "1")], || {
        let acc = accelerator().time_limit(Duration::from_millis(50)).build().unwrap();
        assert_fails(compute_on(&acc), ErrorKind::Timeout, "time limit");
        drop(acc);
        assert!(ze_cpu::report().live("device_allocation") > 0 && ze_cpu::report().work("pending") > 0);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_hang_ends_waits_and_polls() {
    for (release, polls) in [("26.27", false), ("26.27", true), ("22.43", false)] {
        rig::isolate(&[("ZE_CPU_RELEASE", release)], || {
            let acc = Accelerator::builder().device("level-zero").build().unwrap();
            let mut data = acc.buffer::<u32>(LEN).unwrap();
            ze_cpu::hang();
            let pending = acc.submit(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, 1))).unwrap();
            while polls && !pending.is_finished() {
                std::thread::sleep(Duration::from_millis(1));
            }
            let call = if release == "22.43" { "zeEventHostSynchronize" } else { "zeDeviceGetStatus" };
            assert_fails(pending.wait(), ErrorKind::DeviceLost, call);
        });
    }
}

/// Fills with patterns make a queue move on to new lists, whose events the host sees late or never.
#[test]
#[ignore = "needs the rig"]
fn rig_cpu_many_fills_use_no_list_that_is_gone() {
    rig::isolate(&[], || {
        let acc = accelerator().profile(true).build().unwrap();
        let mut data = acc.buffer_in::<u32>(4, Placement::Device).unwrap();
        for _ in 0..3 {
            acc.compute(|cc| (0..1100).try_for_each(|value| cc.fill(&mut data, value))).unwrap();
        }
        assert_eq!(data.to_vec().unwrap(), [1099; 4]);
        assert!(ze_cpu::report().live("list") < 7);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_fill_that_fails_after_its_first_piece_leaves_nothing_in_flight() {
    in_each_pose(|| {
        for profile in [false, true] {
            let acc = accelerator().profile(profile).build().unwrap();
            let mut data = acc.buffer::<u32>(LARGE + 1).unwrap();
            acc.compute(|cc| cc.fill(&mut data, 0)).unwrap();
            ze_cpu::fail("zeCommandListAppendMemoryFill", 2, Code::OUT_OF_HOST_MEMORY);
            assert_fails(acc.compute(|cc| cc.fill(&mut data, 1)), ErrorKind::OutOfMemory, "AppendMemoryFill");
            // The driver ends the process if this frees what is in flight.
            drop(data);
            acc.trim().unwrap();
        }
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_fill_that_fails_on_a_stalled_device_keeps_the_time_limit_and_its_memory() {
    rig::isolate(&[], || {
        let acc = accelerator().time_limit(Duration::from_secs(1)).build().unwrap();
        let mut data = acc.buffer::<u32>(LARGE + 1).unwrap();
        acc.compute(|cc| cc.fill(&mut data, 0)).unwrap();
        ze_cpu::stall(true);
        ze_cpu::fail("zeCommandListAppendMemoryFill", 2, Code::OUT_OF_HOST_MEMORY);
        assert_fails(acc.compute(|cc| cc.fill(&mut data, 1)), ErrorKind::DeviceLost, "within the time limit");
        // The driver ends the process if this frees what is in flight.
        drop((data, acc));
        assert!(ze_cpu::report().work("pending") > 0);
    });
}
