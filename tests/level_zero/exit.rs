//! A process ends cleanly whatever its statics and its other threads hold.

use std::sync::{Barrier, OnceLock};

use zehat::prelude::*;

use crate::kernels::*;
use crate::rig;

/// The child calls `exit` as soon as this returns.
fn leave_work_running(device: &str) {
    static KEPT: OnceLock<(Accelerator, Buffer<u32>)> = OnceLock::new();
    static BUSY: Barrier = Barrier::new(4);
    thread_local!(static OWN: OnceLock<Buffer<u32>> = const { OnceLock::new() });

    // The exit status would not show a panic on another thread.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::abort()
    }));
    let acc = Accelerator::builder().device(device).build().unwrap();
    let mut in_flight = acc.buffer::<u32>(LEN).unwrap();
    drop(acc.submit(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut in_flight, 1))).unwrap());
    OWN.with(|own| drop(own.set(acc.buffer(LEN).unwrap())));
    let (acc, _) = KEPT.get_or_init(|| (acc, in_flight));
    for _ in 0..3 {
        std::thread::spawn(|| {
            for round in 0.. {
                let mut data = acc.buffer_from(&[1u32; LEN]).unwrap();
                acc.compute(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, 1))).unwrap();
                drop(data);
                acc.trim().unwrap();
                if round == 0 {
                    BUSY.wait();
                }
            }
        });
    }
    BUSY.wait();
}

#[track_caller]
fn exits_cleanly(device: &str, times: usize) {
    (0..times).for_each(|_| rig::isolate(&[], || leave_work_running(device)));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_exit_is_clean() {
    exits_cleanly("level-zero", 3);
    exits_cleanly("opencl", 2);
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_exit_is_clean() {
    exits_cleanly("level-zero", 2);
}

#[test]
#[ignore = "needs the rig"]
fn pocl_exit_is_clean() {
    exits_cleanly("opencl", 2);
}
