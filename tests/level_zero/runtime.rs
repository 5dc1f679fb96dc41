//! What the runtime asks of a Level Zero driver, and what it makes of the answers.

use std::time::{Duration, Instant};

use zehat::ErrorKind;
use zehat::prelude::*;

use crate::fixture::{Source, in_each_pose};
use crate::kernels::*;
use crate::{rig, ze_cpu};

#[test]
fn with_no_loader_the_backend_says_what_to_install() {
    rig::isolate(&[("ZEHAT_LEVEL_ZERO_LOADER", " no-such-loader "), ("ZEHAT_DEVICE", "")], || {
        let error = assert_fails(accelerator().build(), ErrorKind::NoDevice, "Level Zero loader: no-such-loader:");
        assert!(error.to_string().contains("Install "), "{error}");
        assert_ne!(Accelerator::new().unwrap().device().backend(), "level-zero");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_with_no_device_the_backend_says_why() {
    rig::isolate(&[("ZE_ENABLE_ALT_DRIVERS", "no-such-driver.so")], || {
        assert_fails(accelerator().build(), ErrorKind::NoDevice, "Level Zero found no GPU. ");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_second_dispatch_makes_nothing_and_sends_only_what_changed() {
    in_each_pose(|| {
        let acc = accelerator().build().unwrap();
        let mut data = acc.buffer_from(&[0u32; LEN]).unwrap();
        let mut calls_of = |adds: &[u32]| {
            let before = ze_cpu::report();
            acc.compute(|cc| adds.iter().try_for_each(|&add| cc.dispatch(NdRange::d1(LEN), step(&mut data, add))))
                .unwrap();
            ze_cpu::report().called_since(&before)
        };
        assert_eq!(calls_of(&[1])["zeModuleCreate"], 1);
        let mut calls = calls_of(&[1, 1, 2]);
        // These order the commands and end the compute.
        assert_eq!((calls.remove("zeEventHostSynchronize"), calls.remove("zeEventHostReset")), (Some(1), Some(1)));
        let barriers = if std::env::var("ZE_CPU_RELEASE").is_ok() { 3 } else { 1 };
        let expected = [
            ("zeCommandListAppendBarrier", barriers),
            ("zeCommandListAppendLaunchKernel", 3),
            ("zeKernelSetArgumentValue", 1),
        ];
        assert_eq!(calls, expected.map(|(name, count)| (name.to_owned(), count)).into());
        assert_eq!(*data.read().unwrap(), [41; LEN]);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_failed_build_carries_the_log_and_harms_nothing() {
    let acc = accelerator().build().unwrap();
    let (kernel, mut data) = (Source { imports: true, ..Source::default() }.kernel(), acc.buffer::<u32>(1).unwrap());
    for _ in 0..2 {
        // SAFETY: it is never run.
        let launch = unsafe { kernel.launch() }.buffer_mut(&mut data).scalar(1u32);
        let error = assert_fails(acc.prepare(launch), ErrorKind::Compile, "no_such_function");
        assert_eq!(error.downcast_ref::<zehat::level_zero::Error>().unwrap().call(), Some("zeModuleCreate"));
    }
    compute_on(&acc).unwrap();
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_group_too_large_for_the_kernel_is_refused() {
    rig::isolate(&[("ZE_CPU_KERNEL_GROUP_LIMIT", "32")], || {
        let acc = accelerator().build().unwrap();
        assert!(acc.device().max_group_size() > 64);
        let mut data = acc.buffer::<u32>(LEN).unwrap();
        for _ in 0..2 {
            let result = acc.compute(|cc| cc.dispatch(NdRange::d1(LEN).local([64]), step(&mut data, 1)));
            assert_fails(result, ErrorKind::InvalidArgument, "32");
        }
        assert_eq!(ze_cpu::report().calls("zeKernelSetGroupSize"), 0);
        compute_on(&acc).unwrap();
    });
}

/// Uses buffers, faults, recordings and fills, and drops them.
fn work(acc: &Accelerator) {
    compute_on(acc).unwrap();
    let (table, mut out) = (acc.buffer_from(&[7u32]).unwrap(), acc.buffer::<u32>(1).unwrap());
    assert_fails(
        acc.compute(|cc| cc.dispatch(NdRange::d1(1), gather(&table, &table, &mut out))),
        ErrorKind::Fault,
        "7",
    );
    let recorded = acc.record(|cc| {
        cc.fill(&mut out, 2)?;
        cc.dispatch(NdRange::d1(1), step(&mut out, 1))
    });
    recorded.unwrap().replay().unwrap();
    assert_eq!(out.to_vec().unwrap(), [7]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_nothing_grows_with_use_or_outlives_the_accelerator() {
    in_each_pose(|| {
        for profile in [false, true] {
            let acc = accelerator().profile(profile).build().unwrap();
            let live_after = |rounds| {
                (0..rounds).for_each(|_| work(&acc));
                ze_cpu::report().all_live()
            };
            assert_eq!(live_after(3), live_after(30));
            drop(acc);
            assert_eq!(ze_cpu::report().all_live(), [].into());
        }
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_the_validation_layer_finds_no_leak() {
    let settings = [("ZE_ENABLE_VALIDATION_LAYER", "1"), ("ZEL_ENABLE_BASIC_LEAK_CHECKER", "1")];
    for leaks in [false, true] {
        let finished = rig::isolated(&settings, || {
            let acc = accelerator().build().unwrap();
            work(&acc);
            std::mem::forget(leaks.then_some(acc));
        });
        let Some(finished) = finished else { continue };
        let printed = finished.assert_success().stdout.clone() + &finished.stderr;
        assert!(printed.contains("zeModuleCreate = "), "{printed}");
        assert_eq!(printed.contains("LEAK"), leaks, "{printed}");
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_order_holds_when_many_fills_move_a_queue_to_new_lists() {
    in_each_pose(|| {
        let acc = accelerator().build().unwrap();
        let mut values = acc.buffer_in::<u32>(2100, Placement::Device).unwrap();
        let before = ze_cpu::report();
        // Each fill overwrites all but the first element of the one before.
        acc.compute(|cc| (0..2100).try_for_each(|at| cc.fill(&mut values.view_mut(at..)?, at as u32))).unwrap();
        assert!(ze_cpu::report().called_since(&before)["zeCommandListCreateImmediate"] >= 4);
        assert!(values.to_vec().unwrap().into_iter().eq(0..2100));

        for _ in 0..10 {
            acc.compute(|cc| (0..512).try_for_each(|_| cc.fill(&mut values.view_mut(..1)?, 1))).unwrap();
        }
        assert!(ze_cpu::report().live("list") <= 5, "{:?}", ze_cpu::report().all_live());
        drop((values, acc));
        assert_eq!(ze_cpu::report().all_live(), [].into());
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_timestamps_survive_the_wrap_of_the_timer() {
    in_each_pose(|| {
        let acc = accelerator().profile(true).build().unwrap();
        let mut data = acc.buffer::<u32>(1 << 20).unwrap();
        let start = Instant::now();
        acc.compute(|cc| (0..5).try_for_each(|_| cc.dispatch(NdRange::d1(1 << 20), step(&mut data, 1)))).unwrap();
        let (on_host, profile) = (start.elapsed(), acc.take_profile().unwrap());
        let steps = profile.entries().iter().find(|entry| entry.name() == "step").expect("an entry for the kernel");
        assert_eq!(steps.count(), 5);
        assert!(steps.min() > Duration::ZERO && steps.total() <= on_host, "{profile}\n{on_host:?} on the host");
    });
}

/// The driver ends the process if a kernel that was built for 32-bit offsets is given such a buffer.
#[test]
#[ignore = "needs the rig"]
fn rig_cpu_kernels_reach_past_4_gib() {
    #[kernel]
    fn set(_: &KernelContext, data: &mut [u32], at: usize) {
        data[at] = 9;
    }

    const LARGE: usize = (1 << 30) + LEN;
    let on = |release| {
        rig::isolate(&[("ZE_CPU_RELEASE", release)], || {
            let acc = accelerator().build().unwrap();
            compute_on(&acc).unwrap();
            let large = acc.compute(|cc| {
                // Zeroing it would touch every page.
                let mut large = cc.scratch::<u32>(LARGE)?;
                cc.fill(&mut large.view_mut(..LEN)?, 0)?;
                cc.fill(&mut large.view_mut(LARGE - LEN..)?, 1)?;
                cc.dispatch(NdRange::d1(1), set(&mut large, LARGE - 1))?;
                cc.dispatch(NdRange::d1(2), step(&mut large.view_mut(LARGE - 2..)?, 1))?;
                Ok(large)
            });
            let mut large = large.unwrap();
            assert_eq!(large.view(LARGE - 3..).unwrap().to_vec().unwrap(), [1, 4, 28]);
            assert_eq!(large.view(..LEN).unwrap().to_vec().unwrap(), [0; LEN]);

            // More than one turn of the kernels that stand in for an old driver's transfers.
            let (pattern, mut small) = ([1u32, 2 << 8, 3 << 16, 4 << 24], acc.buffer::<u32>(40_000).unwrap());
            let ours = ze_cpu::report();
            acc.compute(|cc| {
                cc.fill(&mut large.view_mut(4..40_004)?.cast::<[u32; 4]>()?, pattern)?;
                cc.copy(large.view(3..40_003)?, &mut small)
            })
            .unwrap();
            assert_eq!(
                ze_cpu::report().work("launches") - ours.work("launches"),
                if release == "22.43" { 2 } else { 0 }
            );
            assert_eq!(small.to_vec().unwrap(), [&[0], &pattern.repeat(10_000)[..39_999]].concat());
        })
    };
    ["26.27", "22.43"].into_iter().for_each(on);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_setting_replays_command_by_command() {
    for (setting, lists) in [("", Some(&1)), (" Commands ", None)] {
        rig::isolate(&[("ZEHAT_LEVEL_ZERO_REPLAY", setting)], || {
            let acc = accelerator().build().unwrap();
            let mut data = acc.buffer_from(&[0u32; LEN]).unwrap();
            let recording = acc.record(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, 7))).unwrap();
            let before = ze_cpu::report();
            recording.replay().unwrap();
            let calls = ze_cpu::report().called_since(&before);
            assert_eq!(calls.get("zeCommandListImmediateAppendCommandListsExp"), lists);
            assert_eq!(data.read().unwrap()[0], 7);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_many_small_buffers_share_allocations_and_keep_apart() {
    rig::isolate(&[], || {
        let acc = accelerator().placement(Placement::Device).cache_limit(0).build().unwrap();
        let (mut random, mut buffers) = (fastrand::Rng::with_seed(5), Vec::new());
        for round in 0..3 {
            acc.compute(|cc| {
                while buffers.len() < 700 {
                    let (len, mark) = ([1, 128, 129, 1000, 16_384][random.usize(..5)], random.u32(..1 << 20));
                    let mut buffer = acc.buffer(len)?;
                    cc.fill(&mut buffer, mark)?;
                    cc.dispatch(NdRange::d1(len), step(&mut buffer, round))?;
                    buffers.push((buffer, mark * 3 + round));
                }
                Ok(())
            })
            .unwrap();
            assert!(ze_cpu::report().live("device_allocation") < 100);
            for (buffer, value) in &buffers {
                assert_eq!(buffer.to_vec().unwrap(), vec![*value; buffer.len()]);
            }
            buffers.retain(|_| random.bool());
        }
        drop((buffers, acc));
        assert_eq!(ze_cpu::report().all_live(), [].into());
    });
}
