//! How many instructions the simulator executes in a second of one core.
//!
//! `scripts/rig run sim-bmg cargo bench -p xe-sim --profile dev` measures the build that the rig uses.

#[path = "../tests/evidence/gpu.rs"]
#[allow(dead_code, reason = "the tests use more of it")]
mod gpu;

use gpu::{Binary, Gpu};
use xe_sim::Family;

const GROUP_SIZE: usize = 256;
const ELEMENTS: usize = 1 << 20;
const RUNS: usize = 21;

/// Unlike the wall's clock, this one stands still while other programs have the core.
#[cfg(unix)]
fn seconds_of_this_thread() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

#[cfg(not(unix))]
fn seconds_of_this_thread() -> f64 {
    panic!("the simulator needs the rig, which needs Linux")
}

fn main() {
    if std::env::var_os("ZEHAT_RIG_TARGET").is_none() {
        return eprintln!("xe-sim's benchmark is skipped: it must run under `scripts/rig run sim-FAMILY`");
    }
    let mut gpu = Gpu::new(&Binary::new(include_str!("speed.cl")).bytes);
    let input: Vec<f32> = (0..ELEMENTS).map(|index| (index % 7) as f32).collect();
    let arguments = [gpu.buffer(&input), gpu.buffer(&input)];
    let kernels = [("saxpy", 4096), ("hash", 32), ("mandelbrot", 64), ("reduce", 512), ("gemm", 32), ("dpas", 4)];
    println!("{:<12}{:>6}{:>14}{:>9}{:>9}   millions a second", "kernel", "lanes", "instructions", "median", "fastest");
    for (kernel, groups) in kernels.into_iter().filter(|&(kernel, _)| kernel != "dpas" || gpu::family() != Family::Mtl)
    {
        let mut timed = || {
            let start = seconds_of_this_thread();
            let counts = gpu.run(kernel, groups, GROUP_SIZE, &arguments);
            (seconds_of_this_thread() - start, counts)
        };
        let mut runs = [(); RUNS].map(|()| timed());
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (median, counts) = &runs[RUNS / 2];
        let (lanes, instructions) = ((groups * GROUP_SIZE) as u64 / counts.threads, counts.instructions);
        let rate = |seconds: f64| instructions as f64 / seconds / 1e6;
        println!("{kernel:<12}{lanes:>6}{instructions:>14}{:>9.1}{:>9.1}", rate(*median), rate(runs[0].0));
    }
}
