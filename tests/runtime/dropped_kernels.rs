//! A kernel that came as text is freed once nothing can run it or needs it to explain a fault.

use zehat::prelude::*;
use zehat::{ErrorKind, TextKernel};

use crate::{on, refused, rig, ze_cpu};

fn adding(amount: u32) -> TextKernel {
    TextKernel::parse(&format!("zehat 1\nkernel add{amount}(x: &mut [u32]) {{ x[0] = x[0] + {amount}; }}")).unwrap()
}

fn run(acc: &Accelerator, kernel: &TextKernel, x: &mut Buffer<u32>) {
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), kernel.launch().buffer_mut(x))).unwrap();
}

pub fn a_dropped_kernel_serves_its_recordings_and_its_unfinished_work(acc: &Accelerator) {
    let (one, mut x, mut y) = (NdRange::d1(1), acc.buffer::<u32>(1).unwrap(), acc.buffer_from(&[7u32]).unwrap());
    let recording = acc.record(|cc| cc.dispatch(one, adding(1).launch().buffer_mut(&mut x))).unwrap();
    let stray = TextKernel::parse("zehat 1\nkernel stray(y: &mut [u32]) { y[y[0] as u64] = 1; }").unwrap();
    let faulting = acc.submit(|cc| cc.dispatch(one, stray.launch().buffer_mut(&mut y))).unwrap();
    drop(stray);
    let each = |cc: &mut ComputeContext<'_>| {
        [10, 100, 1000].into_iter().try_for_each(|amount| cc.dispatch(one, adding(amount).launch().buffer_mut(&mut x)))
    };
    drop(acc.submit(each).unwrap());
    acc.trim().unwrap();
    // These take the places of what has been freed.
    [10_000, 100_000].into_iter().for_each(|amount| run(acc, &adding(amount), &mut x));
    recording.replay().unwrap();
    assert_eq!(x.to_vec().unwrap(), [111_111]);
    refused(faulting.wait(), ErrorKind::Fault, &["stray", "7"]);
}

#[test]
#[cfg(target_os = "linux")]
fn dropped_kernels_leave_no_memory_behind() {
    let resident_pages =
        || -> u64 { std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap() };
    rig::isolate(&[], || {
        let acc = on("cpu");
        let mut x = acc.buffer::<u32>(1).unwrap();
        let [early, late] = [200, 3000].map(|count| {
            (0..count).for_each(|_| run(&acc, &adding(1), &mut x));
            resident_pages()
        });
        assert!(late < early + 250, "{early} pages grew to {late}");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_the_driver_gets_dropped_kernels_back() {
    rig::isolate(&[], || {
        let (acc, live) = (on("level-zero"), || ["module", "kernel"].map(|kind| ze_cpu::report().live(kind)));
        let (kept, mut x) = (adding(1), acc.buffer::<u32>(1).unwrap());
        run(&acc, &kept, &mut x);
        assert_eq!(live(), [1, 1]);
        (0..5).for_each(|_| run(&acc, &adding(2), &mut x));
        assert_eq!(live(), [2, 2]);
        acc.trim().unwrap();
        assert_eq!(live(), [1, 1]);
        run(&acc, &kept, &mut x);
        assert_eq!((x.to_vec().unwrap(), acc.statistics().compilations), (vec![12], 6));
    });
}
