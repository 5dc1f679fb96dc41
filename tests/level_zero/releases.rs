//! The runtime under the faults and costs of Intel's releases, as `ze-cpu-driver` imitates them.

use std::time::Duration;

use zehat::ErrorKind;
use zehat::prelude::*;

use crate::kernels::*;
use crate::{rig, ze_cpu};

fn as_release(release: &str, body: impl FnOnce()) {
    rig::isolate(&[("ZE_CPU_RELEASE", release)], body);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_fill_of_over_4_gib_reaches_its_end_and_is_timed_whole() {
    const BYTES: usize = (4 << 30) + 100;
    as_release("26.27", || {
        let acc = accelerator().profile(true).build().unwrap();
        let mut large = acc.compute(|cc| cc.scratch::<u8>(BYTES)).unwrap();
        let start = std::time::Instant::now();
        acc.compute(|cc| cc.fill(&mut large, 0x5b)).unwrap();
        let (on_host, profile) = (start.elapsed(), acc.take_profile().unwrap());
        for at in (1..=4).map(|gib| (gib << 30) - 100).chain([0]) {
            assert_eq!(large.view(at..at + 200).unwrap().to_vec().unwrap(), [0x5b; 200], "at {at:#x}");
        }
        // This driver fills on the thread that waits, and one piece is a quarter of the work.
        let fill = profile.entries().iter().find(|entry| entry.name() == "[fill]").expect("an entry for the fill");
        assert!(fill.count() == 1 && fill.total() > on_host / 2, "{profile}\n{on_host:?} on the host");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_fill_of_a_prime_length_runs_in_large_groups() {
    const PRIME: usize = 1_000_003;
    as_release("26.27", || {
        let acc = accelerator().placement(Placement::Device).build().unwrap();
        let (mut narrow, mut wide) = (acc.buffer::<f32>(PRIME).unwrap(), acc.buffer::<f64>(PRIME).unwrap());
        acc.compute(|cc| cc.fill(&mut narrow, 1.0).and_then(|()| cc.fill(&mut wide, 1.0))).unwrap();
        assert!(ze_cpu::report().work("fill_groups") < 10_000, "{}", ze_cpu::report().work("fill_groups"));
        assert!(narrow.to_vec().unwrap() == vec![1.0; PRIME] && wide.to_vec().unwrap() == vec![1.0; PRIME]);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_sub_groups_follow_the_rows_of_any_group() {
    #[kernel(sub_group = 16)]
    fn sums(kc: &KernelContext, x: &mut [u32]) {
        let (id, size) = (kc.global_id(), kc.global_size());
        let i = (id.z * size.y + id.y) * size.x + id.x;
        x[i] = kc.sub_group_reduce(x[i], Combine::Add);
    }

    for release in ["22.43", "24.39"] {
        as_release(release, || {
            let acc = accelerator().build().unwrap();
            // Only the first of these is walked row by row on every release. The last is left to zehat.
            for (shape @ [x, y, z], fixed) in
                [([32, 3, 1], true), ([48, 4, 1], true), ([16, 3, 2], true), ([80, 2, 1], false)]
            {
                let values: Vec<u32> = (0..(x * y * z) as u32).collect();
                let (mut data, range) = (acc.buffer_from(&values).unwrap(), NdRange::d3(x, y, z));
                acc.compute(|cc| cc.dispatch(if fixed { range.local(shape) } else { range }, sums(&mut data))).unwrap();
                let expected = values.chunks(16).flat_map(|lanes| [lanes.iter().sum::<u32>(); 16]);
                assert!(data.to_vec().unwrap().into_iter().eq(expected), "{shape:?}");
            }
        });
    }
}

/// Its fault record is fetched by a small copy.
#[test]
#[ignore = "needs the rig"]
fn rig_cpu_an_endless_first_kernel_neither_blocks_a_submit_nor_escapes_the_time_limit() {
    for release in ["24.52", "26.27"] {
        as_release(release, || {
            let acc = accelerator().time_limit(Duration::from_millis(50)).build().unwrap();
            let (table, mut out) = (acc.buffer::<u32>(LEN).unwrap(), acc.buffer::<u32>(LEN).unwrap());
            acc.prepare_for(NdRange::d1(LEN), gather(&table, &table, &mut out)).unwrap();
            ze_cpu::stall(true);
            // So that a call which blocks fails the test instead of hanging it.
            std::thread::spawn(|| (std::thread::sleep(Duration::from_secs(30)), ze_cpu::stall(false)));
            let pending = acc.submit(|cc| cc.dispatch(NdRange::d1(LEN), gather(&table, &table, &mut out))).unwrap();
            assert_fails(pending.wait(), ErrorKind::Timeout, "time limit");
            ze_cpu::stall(false);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_warm_dispatch_is_one_submission_from_release_24_52() {
    for (release, barriers) in [("24.39", Some(1)), ("24.52", None), ("25.18", None), ("26.27", None)] {
        as_release(release, || {
            let acc = accelerator().build().unwrap();
            let mut data = acc.buffer::<u32>(LEN).unwrap();
            let calls = acc.compute(|cc| {
                cc.dispatch(NdRange::d1(LEN), step(&mut data, 1))?;
                let before = ze_cpu::report();
                cc.dispatch(NdRange::d1(LEN), step(&mut data, 1))?;
                Ok(ze_cpu::report().called_since(&before))
            });
            let mut calls = calls.unwrap();
            assert_eq!(calls.remove("zeCommandListAppendBarrier"), barriers);
            assert_eq!(calls, [("zeCommandListAppendLaunchKernel".to_owned(), 1)].into());
            assert_eq!(*data.read().unwrap(), [4; LEN]);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_recording_is_a_closed_list_where_that_keeps_its_order() {
    for (release, lists) in [("24.39", 0), ("24.52", 0), ("25.18", 1)] {
        as_release(release, || {
            let acc = accelerator().streams(1).build().unwrap();
            let mut data = acc.buffer::<u32>(LEN).unwrap();
            let recording = acc.record(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, 2))).unwrap();
            let first = acc.submit(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, 1))).unwrap();
            recording.replay().and_then(|()| first.wait()).unwrap();
            assert_eq!(*data.read().unwrap(), [5; LEN]);
            assert_eq!(ze_cpu::report().calls("zeCommandListImmediateAppendCommandListsExp"), lists);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_streams_take_queues_of_their_own() {
    const LARGE: usize = 1 << 20;
    as_release("26.27", || {
        let acc = accelerator().time_limit(Duration::from_millis(20)).build().unwrap();
        let mut result = acc.buffer::<u32>(LARGE).unwrap();
        acc.compute(|cc| cc.fill(&mut result, 1)).unwrap();
        ze_cpu::stall(true);
        // This leaves a download ahead of the uploads and the computes.
        assert_fails(result.read().map(drop), ErrorKind::Timeout, "time limit");
        let pending = [1, 2].map(|add| {
            let mut data = acc.buffer_from(&vec![1u32; LARGE]).unwrap();
            acc.submit(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, add))).unwrap()
        });
        let report = ze_cpu::report();
        assert_eq!((report.live("list"), report.work("held_up")), (4, 0));
        ze_cpu::stall(false);
        pending.into_iter().try_for_each(Pending::wait).unwrap();
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_long_wait_sleeps() {
    as_release("25.18", || {
        let acc = accelerator().time_limit(Duration::from_secs(2)).build().unwrap();
        ze_cpu::stall(true);
        assert_fails(compute_on(&acc), ErrorKind::Timeout, "time limit");
        let spun = ze_cpu::report().work("spun_ms");
        assert!(spun < 50, "{spun} ms");
        ze_cpu::stall(false);
    });
}

/// Intel's driver rounds the part that a launch sizes up to whole KiB.
fn local_memory_is_counted_as_the_driver_counts_it() {
    #[kernel(local = [64])]
    fn exchange(kc: &KernelContext, x: &mut [u32], mut sized: LocalSlice<u32>) {
        let (i, mut fixed) = (kc.local_id().x, kc.local::<u32, 64>());
        (fixed[i], sized[i]) = (x[i], x[i] + 1);
        kc.barrier();
        x[i] = fixed[63 - i] + sized[63 - i];
    }

    let acc = accelerator().build().unwrap();
    let (mut data, limit) = (acc.buffer::<u32>(64).unwrap(), acc.device().local_memory_bytes() as usize);
    let mut leaving = |bytes| acc.compute(|cc| cc.dispatch(NdRange::d1(64), exchange(&mut data, (limit - bytes) / 4)));
    leaving(1024).unwrap();
    assert_fails(leaving(1020), ErrorKind::InvalidArgument, "bytes of local memory");
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_local_memory_is_counted_as_the_driver_counts_it() {
    local_memory_is_counted_as_the_driver_counts_it();
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_local_memory_is_counted_as_the_driver_counts_it() {
    local_memory_is_counted_as_the_driver_counts_it();
}
