//! Data moves only when the other side has changed it and this side needs it.

use zehat::prelude::*;

use crate::kernels::*;
use crate::{counting, on, rig, ze_cpu};

/// `moved` gives the uploads and the downloads so far, and `expected` what should be added to them.
fn count_transfers(acc: &Accelerator, moved: impl Fn() -> [u64; 2], expected: impl Fn([u64; 2]) -> [u64; 2]) {
    let mut before = moved();
    let mut assert_moved = |counts: [u64; 2], what: &str| {
        acc.wait_idle().unwrap();
        let now = moved();
        assert_eq!([now[0] - before[0], now[1] - before[1]], expected(counts), "{what}");
        before = now;
    };
    let (range, mut y) = (NdRange::d1(256), acc.buffer_from(&counting(256)).unwrap());
    acc.compute(|cc| (0..100).try_for_each(|_| cc.dispatch(range, bump(&mut y, 1)))).unwrap();
    assert_moved([1, 0], "a hundred chained dispatches");
    assert_eq!((y.read().unwrap()[0], y.to_vec().unwrap()[255]), (100, 355));
    assert_moved([0, 1], "two reads");

    let (mut x, mut z) = (acc.buffer_from(&counting(256)).unwrap(), acc.buffer::<u32>(256).unwrap());
    for _ in 0..3 {
        acc.compute(|cc| cc.dispatch(range, mix(&x, &mut z, 0))).unwrap();
        assert_eq!(x.read().unwrap()[9], 9);
    }
    assert_moved([1, 0], "an input that kernels only read, and zeros");
    x.write().unwrap()[0] = 1;
    x.write().unwrap()[1] = 2;
    assert_moved([0, 0], "writes that no kernel has needed yet");
    acc.compute(|cc| cc.copy(&y, &mut x)).unwrap();
    assert_moved([0, 0], "a buffer that is overwritten whole");

    x.upload(10, &[1, 2]).unwrap();
    assert_eq!(x.view(9..12).unwrap().to_vec().unwrap(), [109, 1, 2]);
    assert_moved([1, 1], "ranged transfers");
}

fn by_statistics(acc: &Accelerator) {
    let copies = acc.buffer::<u8>(1).unwrap().placement() == Placement::Device;
    let moved = || [acc.statistics().uploads, acc.statistics().downloads];
    count_transfers(acc, moved, |counts| if copies { counts } else { [0, 0] });
}

#[test]
fn device_memory_is_tracked_and_shared_memory_never_moves() {
    by_statistics(&Accelerator::builder().device("cpu").placement(Placement::Device).build().unwrap());
    by_statistics(&on("cpu"));
}

#[test]
fn a_ranged_transfer_moves_only_its_range_and_keeps_no_mirror() {
    let acc = Accelerator::builder().device("cpu").placement(Placement::Device).build().unwrap();
    let mut buffer = acc.buffer::<u32>(1 << 20).unwrap();
    buffer.upload(500, &[7; 10]).unwrap();
    assert_eq!(buffer.view(499..501).unwrap().to_vec().unwrap(), [0, 7]);
    let counts = acc.statistics();
    assert_eq!((counts.uploaded_bytes, counts.downloaded_bytes, counts.live_bytes), (40, 8, 4 << 20));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_the_driver_counts_the_same() {
    for pose in ze_cpu::POSES {
        rig::isolate(&[("ZE_CPU_POSE", pose)], || {
            let acc = on("level-zero");
            let moved = || ["uploads", "downloads"].map(|kind| ze_cpu::report().work(kind));
            count_transfers(&acc, moved, |counts| if pose == "discrete" { counts } else { [0, 0] });
            by_statistics(&acc);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_only_a_compute_that_keeps_a_check_reads_its_fault_record_and_only_once() {
    let acc = on("level-zero");
    let (at, mut y, range) = (acc.buffer::<u32>(8).unwrap(), acc.buffer::<u32>(8).unwrap(), NdRange::d1(8));
    acc.compute(|cc| cc.dispatch(range, mix(&at, &mut y, 1))).unwrap();
    assert_eq!(acc.statistics().fault_reads, 0);
    acc.compute(|cc| {
        (0..10).try_for_each(|_| cc.dispatch(range, gather(&at, &at, &mut y)))?;
        y.read().and(at.read()).map(drop)
    })
    .unwrap();
    assert_eq!(acc.statistics().fault_reads, 1);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_opencl_is_tracked_alike() {
    by_statistics(&Accelerator::builder().device("opencl").placement(Placement::Device).build().unwrap());
}
