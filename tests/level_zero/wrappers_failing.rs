//! The wrappers on a driver that fails, hangs or loses its device.

use crate::discovery::QUERIES;
use crate::fixture::*;
use crate::rig;
use crate::sweep::{Failure, fail_each_call, functions_in_source};
use crate::ze_cpu::{self, Code};
use std::time::Duration;
use zehat::level_zero::*;

/// By the tests of discovery, by the runtime's sweep, and by the test of error descriptions below.
const FAILED_ELSEWHERE: [&str; 5] = [
    "zeInitDrivers",
    "zeInit",
    "zeDriverGet",
    "zeCommandListImmediateAppendCommandListsExp",
    "zeDriverGetLastErrorDescription",
];

/// Uses every part of the wrappers.
fn scenario() -> Result<()> {
    let context = Context::new(&Device::all()?[0])?;
    context.status()?;
    let module = Source::default().build(&context, &BuildOptions::new())?;
    assert_eq!(module.kernel_names()?, ["step"]);
    assert!(!module.native_binary()?.is_empty());
    let mut kernel = module.kernel("step")?;
    kernel.set_group_size([64, 1, 1])?;
    kernel.allow_indirect_access()?;

    let data = Memory::new(&context, MemoryKind::Device, BYTES)?;
    let shared = Memory::new(&context, MemoryKind::Shared, BYTES)?;
    // SAFETY: it is dropped at once.
    unsafe { Memory::from_raw(&context, shared.as_raw(), BYTES)? };
    let pool = EventPool::with_timestamps(&context, 2)?;
    let (mut timer, mut done) = (pool.event()?, pool.event()?);
    let mut compute = CommandList::immediate(&context, Engine::Compute)?;
    let mut copy = CommandList::immediate(&context, Engine::Copy)?;
    compute.fill(&data, 0..BYTES, 1u32)?;
    compute.timed(&mut timer, |list| step(list, &mut kernel, &data, 2))?;
    compute.signal(&mut done)?;
    copy.wait_for(&done)?;
    copy.copy(&data, 0..BYTES, &shared, 0)?;
    done.wait(None)?;
    assert!(timer.timestamps()?.is_some());
    copy.synchronize(None)?;
    compute.synchronize(None)?;
    done.reset()?;

    let mut recording = CommandList::recording(&context, Engine::Compute)?;
    step(&mut recording, &mut kernel, &shared, 1)?;
    let mut closed = recording.close()?;
    closed.execute()?;
    closed.synchronize(None)?;
    assert_eq!(download(&shared)?, [16; LEN]);

    // These are waited for only as they are dropped.
    step(&mut compute, &mut kernel, &data, 3)?;
    closed.execute()
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_each_call_may_fail() {
    for release in ["26.27", "22.43"] {
        rig::isolate(&[("ZE_CPU_RELEASE", release)], || {
            let failed = fail_each_call(|| {
                scenario().map_err(|error| Failure {
                    out_of_memory: error.kind() == ErrorKind::OutOfMemory,
                    device_lost: error.kind() == ErrorKind::DeviceLost,
                    message: error.to_string(),
                })
            });
            if release == "26.27" {
                let mut untested = functions_in_source();
                let mut tested = failed.iter().map(String::as_str).chain(QUERIES).chain(FAILED_ELSEWHERE);
                assert!(tested.all(|function| untested.remove(function)));
                assert_eq!(untested, [].into(), "no test makes these fail");
            }
            assert_eq!(Device::all().unwrap()[0].allocated(), 0);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_wait_can_time_out_and_be_taken_up_again() {
    in_each_pose(|| {
        let context = context();
        let (mut kernel, mut list) =
            (kernel(&context).unwrap(), CommandList::immediate(&context, Engine::Compute).unwrap());
        let mut data = Memory::new(&context, MemoryKind::Shared, BYTES).unwrap();
        step(&mut list, &mut kernel, &data, 1).unwrap();
        ze_cpu::stall(true);
        assert_refused(list.synchronize(Some(Duration::from_millis(20))), ErrorKind::Timeout, "still busy");
        assert_refused(data.as_mut_slice::<u32>(), ErrorKind::InUse, "still uses");
        step(&mut list, &mut kernel, &data, 2).unwrap();
        ze_cpu::stall(false);
        list.synchronize(Some(Duration::MAX)).unwrap();
        assert_eq!(data.as_mut_slice::<u32>().unwrap(), [5; LEN]);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_an_unlimited_wait_notices_a_reset() {
    in_each_pose(|| {
        let lost = context();
        let mut list = CommandList::immediate(&lost, Engine::Compute).unwrap();
        list.fill(&Memory::new(&lost, MemoryKind::Device, 4).unwrap(), 0..4, 0u8).unwrap();
        ze_cpu::stall(true);
        ze_cpu::fail("zeContextGetStatus", 1, Code::DEVICE_LOST);
        assert_refused(list.synchronize(None), ErrorKind::DeviceLost, "zeContextGetStatus");
        ze_cpu::stall(false);

        let before = ze_cpu::report();
        assert_refused(Memory::new(&lost, MemoryKind::Host, 4), ErrorKind::DeviceLost, "zeContextGetStatus");
        assert_eq!(ze_cpu::report(), before);
        drop((list, lost));
        assert_eq!(ze_cpu::report().all_live(), [].into());
        ze_cpu::forget_loss();
        scenario().unwrap();
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_work_that_cannot_be_waited_for_is_leaked() {
    rig::isolate(&[], || {
        let context = context();
        let mut list = CommandList::immediate(&context, Engine::Compute).unwrap();
        step(&mut list, &mut kernel(&context).unwrap(), &Memory::new(&context, MemoryKind::Device, BYTES).unwrap(), 1)
            .unwrap();
        let live = ze_cpu::report().all_live();
        ze_cpu::fail_from("zeCommandListHostSynchronize", 1, Code::UNKNOWN);
        drop((list, context));
        assert_eq!(ze_cpu::report().all_live(), live);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_an_error_needs_no_description() {
    for code in ["OUT_OF_HOST_MEMORY", "DEVICE_LOST"] {
        let failures = format!("zeMemAllocDevice:1:OUT_OF_DEVICE_MEMORY,zeDriverGetLastErrorDescription:1+:{code}");
        rig::isolate(&[("ZE_CPU_FAIL", &failures)], || {
            assert_refused(Memory::new(&context(), MemoryKind::Device, 4), ErrorKind::OutOfMemory, "zeMemAllocDevice");
            assert_eq!(ze_cpu::report().injected_failures(), 2);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_an_event_outlives_the_list_that_signals_it() {
    rig::isolate(&[], || {
        let context = context();
        let pool = EventPool::with_timestamps(&context, 3).unwrap();
        let [mut waited, mut reset, mut timer] = [(); 3].map(|()| pool.event().unwrap());
        let mut list = CommandList::immediate(&context, Engine::Compute).unwrap();
        let memory = Memory::new(&context, MemoryKind::Device, 4).unwrap();
        list.timed(&mut timer, |list| list.fill(&memory, 0..4, 0u8)).unwrap();
        list.signal(&mut waited).unwrap();
        list.signal(&mut reset).unwrap();
        drop(list);
        waited.wait(None).unwrap();
        reset.reset().unwrap();
        assert!(timer.timestamps().unwrap().is_some());
        drop((waited, timer));
        assert_eq!(ze_cpu::report().live("list"), 0);
    });
}
