//! Large private arrays run, or are refused by name.

use zehat::ErrorKind::Unsupported;
use zehat::prelude::*;

use crate::{counting, on, refused, rig};

const LINE: u32 = line!() + 5;

#[kernel]
fn doubled<const N: usize, const WAITS: bool>(kc: &KernelContext, x: &mut [u32]) {
    let i = kc.global_id().x;
    let mut table = [0u32; N];
    table[x[i] as usize % N] = x[i];
    if WAITS {
        kc.barrier();
    }
    for k in 0..N {
        x[i] += table[k];
    }
}

fn run<const N: usize, const WAITS: bool>(acc: &Accelerator, range: NdRange) -> zehat::Result<Vec<u32>> {
    let mut x = acc.buffer_from(&counting(512))?;
    acc.compute(|cc| cc.dispatch(range, doubled::<N, WAITS>(&mut x)))?;
    x.to_vec()
}

fn large_arrays_run(acc: &Accelerator) {
    let (all, twice) = (NdRange::d1(512), Vec::from_iter((0..512).map(|v| 2 * v)));
    for run in [run::<8192, false>, run::<8192, true>, run::<{ 1 << 18 }, false>, run::<{ 1 << 18 }, true>] {
        assert_eq!(run(acc, all).unwrap(), twice);
    }
}

fn names_the_array(bytes: u64) -> String {
    format!("`table` at {}:{LINE}, of {bytes} bytes", file!())
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_large_arrays_run() {
    for device in ["level-zero", "opencl"] {
        rig::isolate(&[], || large_arrays_run(&on(device)));
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_group_that_its_arrays_do_not_allow_names_them() {
    rig::isolate(&[], || {
        let result = run::<65536, false>(&on("opencl"), NdRange::d1(512).local([256]));
        refused(result, zehat::ErrorKind::InvalidArgument, &[&names_the_array(256 << 10), "or smaller arrays"]);
    });
}

#[test]
#[ignore = "needs the rig"]
#[cfg(unix)]
fn pocl_groups_are_fitted_to_the_stack() {
    // A child takes the size of its threads' stacks from this limit.
    let limit = libc::rlimit { rlim_cur: 6 << 20, rlim_max: 6 << 20 };
    // SAFETY: a valid limit.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_STACK, &limit) }, 0);
    rig::isolate(&[], || {
        let (acc, all) = (on("opencl"), NdRange::d1(512));
        large_arrays_run(&acc);
        refused(
            run::<8192, true>(&acc, all.local([256])),
            zehat::ErrorKind::InvalidArgument,
            &[&names_the_array(32768), "allow 96"],
        );
        refused(run::<{ 1 << 20 }, false>(&acc, all), Unsupported, &[&names_the_array(4 << 20), "limit of 3145728"]);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_build_an_array_that_a_gpu_has_no_room_for_is_named() {
    let acc = on("level-zero");
    let error = run::<{ 1 << 20 }, false>(&acc, NdRange::d1(4)).unwrap_err().to_string();
    assert!(error.contains(&names_the_array(4 << 20)) && !error.contains("Free some"), "{error}");
    // Whether this fits is for the driver to say.
    if let Err(error) = run::<65536, false>(&acc, NdRange::d1(4)) {
        refused(Err::<(), _>(error), Unsupported, &[&names_the_array(256 << 10)]);
    }
    let limit = error.split_once("over the limit of ").unwrap().1.split_once(';').unwrap().0;
    let at_the_limit = match limit.parse::<u32>().unwrap() >> 10 {
        8 => run::<2048, false>,
        16 => run::<4096, false>,
        32 => run::<8192, false>,
        64 => run::<16384, false>,
        128.. => run::<32768, false>,
        _ => panic!("an unlikely limit: {error}"),
    };
    at_the_limit(&acc, NdRange::d1(4)).unwrap();
}
