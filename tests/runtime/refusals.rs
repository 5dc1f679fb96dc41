//! Mistakes get errors that name their remedy, and leave the accelerator usable.

use zehat::ErrorKind::{Compile, InvalidArgument, OutOfMemory};
use zehat::TextKernel;
use zehat::prelude::*;

use crate::kernels::*;
use crate::{on, refused, rig, ze_cpu};

pub fn buffers_that_do_not_fit_are_refused(acc: &Accelerator) {
    let (mut theirs, mut ours) = (on("cpu").buffer::<u32>(4).unwrap(), acc.buffer::<u32>(4).unwrap());
    let words = ["another accelerator", "copy_from"];
    refused(acc.compute(|cc| cc.dispatch(NdRange::d1(4), mix(&theirs, &mut ours, 1))), InvalidArgument, &words);
    refused(acc.compute(|cc| cc.copy(&theirs, &mut ours)), InvalidArgument, &words);
    refused(acc.record(|cc| cc.fill(&mut theirs, 1)), InvalidArgument, &words);
    refused(acc.prepare(bump(&mut theirs, 1)), InvalidArgument, &words);

    let limit = acc.device().max_buffer_bytes();
    refused(acc.buffer::<u8>(limit as usize + 1), OutOfMemory, &["too large", &limit.to_string(), "split the data"]);
    refused(acc.buffer::<u64>(usize::MAX), OutOfMemory, &["too large"]);
    refused(acc.buffer::<u8>(usize::MAX), OutOfMemory, &["too large"]);
}

pub fn ranges_that_do_not_fit_are_refused(acc: &Accelerator) {
    let mut y = acc.buffer::<u32>(64).unwrap();
    let range = NdRange::d1(64);
    for (range, words) in [
        (range.local([1 << 20]), &["too large for kernel `bump`", "smaller group"][..]),
        (NdRange::d2(8, 8).local([usize::MAX, 2]), &["too large"]),
        (range.local([0]), &["at least 1"]),
        (range.local([8, 8]), &["2 entries", "1 dimensions"]),
        (NdRange::d1(usize::MAX), &["overflows", "smaller range"]),
        (NdRange::d3(1 << 30, 1 << 30, 1 << 30), &["overflows"]),
    ] {
        refused(acc.compute(|cc| cc.dispatch(range, bump(&mut y, 1))), InvalidArgument, words);
    }
    let outcome = acc.compute(|cc| {
        refused(cc.dispatch(range.local([4]), lane_in_eights(&mut y)), InvalidArgument, &["groups of [8]", "[4]"]);
        refused(cc.dispatch(range.local([5]), reverse_groups(&mut y, 5)), InvalidArgument, &["whole groups", "round"]);
        refused(cc.dispatch(NdRange::d1(17), sub_group_sums(&mut y)), InvalidArgument, &["multiple of 16"]);
        for tile in [1 << 30, usize::MAX] {
            let launch = reverse_groups(&mut y, tile);
            refused(cc.dispatch(NdRange::d1(6).local([3]), launch), InvalidArgument, &["local memory", "less"]);
        }
        cc.dispatch(range, bump(&mut y, 1))
    });
    assert_eq!(outcome.and_then(|()| y.to_vec()).unwrap(), [1; 64]);
}

pub fn text_kernels_check_their_arguments(acc: &Accelerator) {
    let text = "zehat 1 kernel set(y: &mut [i16], on: bool, to: i16) { if on { y[global_id.x] = to; } }";
    let set = TextKernel::parse(text).unwrap();
    let (mut y, mut wide) = (acc.buffer::<i16>(2).unwrap(), acc.buffer::<f32>(2).unwrap());
    let run = |launch| acc.compute(|cc| cc.dispatch(NdRange::d1(2), launch));
    refused(run(set.launch().flag(true)), InvalidArgument, &["takes 3 arguments", "given 1"]);
    let launch = set.launch().buffer_mut(&mut wide).flag(true).scalar(1i16);
    refused(run(launch), InvalidArgument, &["argument 1", "`f32`", "`i16`"]);
    refused(
        acc.prepare(set.launch().buffer(&y).flag(true).scalar(1i16)),
        InvalidArgument,
        &["read-only", "buffer_mut"],
    );
    refused(acc.prepare(set.launch().buffer_mut(&mut y).flag(true).scalar(1u16)), InvalidArgument, &["argument 3"]);
    refused(acc.prepare(set.launch().buffer_mut(&mut y).local(1).scalar(1i16)), InvalidArgument, &["argument 2"]);
    run(set.launch().buffer_mut(&mut y).flag(true).scalar(-2i16)).unwrap();
    assert_eq!(y.to_vec().unwrap(), [-2; 2]);
}

#[test]
fn text_that_makes_promises_needs_unsafe() {
    for statement in ["y[0, unchecked] = 1;", "y[0, align 16] = 1;", "assume(true);"] {
        let text = format!("zehat 1\nkernel k(y: &mut [u32]) {{\n{statement}\n}}");
        refused(TextKernel::parse(&text), Compile, &[":3", "parse_unchecked"]);
        // SAFETY: it is never dispatched.
        unsafe { TextKernel::parse_unchecked(&text) }.unwrap();
    }
    refused(TextKernel::parse("zehat 1\nkernel k( {"), Compile, &["line 2"]);
}

#[test]
fn a_divergent_barrier_is_refused_before_it_runs() {
    let kernel = TextKernel::parse("zehat 1\nkernel k() { if local_id.x == 0 {\nbarrier(); } }").unwrap();
    refused(on("cpu").prepare(kernel.launch()), Compile, &["not uniform", ":3"]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_the_limits_of_a_driver_are_kept() {
    rig::isolate(&[("ZE_CPU_MEMORY", "64M"), ("ZE_CPU_KERNEL_GROUP_LIMIT", "48")], || {
        let acc = Accelerator::builder().device("level-zero").cache_limit(1 << 30).build().unwrap();
        // The cache is given back before memory is said to have run out.
        drop(Vec::from_iter((0..5).map(|_| acc.buffer::<u8>(10 << 20).unwrap())));
        let large = acc.buffer::<u8>(48 << 20).unwrap();
        refused(acc.buffer::<u8>(20 << 20), OutOfMemory, &["out of memory", "64.0 MiB", "drop buffers"]);
        drop(large);

        let mut y = acc.buffer::<u32>(1 << 16).unwrap();
        ze_cpu::fail("zeModuleCreate", 1, ze_cpu::Code::MODULE_BUILD_FAILURE);
        refused(acc.prepare(bump(&mut y, 1)), Compile, &["kernel `bump`", "could not build"]);
        let run = acc.compute(|cc| cc.dispatch(NdRange::d1(1 << 16).local([64]), bump(&mut y, 1)));
        refused(run, InvalidArgument, &["too large for kernel `bump`", "allow 48"]);
        acc.compute(|cc| cc.dispatch(NdRange::d1(1 << 16), bump(&mut y, 1))).unwrap();
        assert!(y.read().unwrap().iter().all(|&value| value == 1));

        let hoard = TextKernel::parse(
            "zehat 1 kernel hoard(y: &mut [u32]) {
            local tile: [u32; 1000000]; tile[y[0]] = 1; barrier(); y[1] = tile[y[2]]; }",
        );
        let prepared = acc.prepare(hoard.unwrap().launch().buffer_mut(&mut y));
        refused(prepared, zehat::ErrorKind::Unsupported, &["hoard", "bytes of local memory"]);
    });
}
