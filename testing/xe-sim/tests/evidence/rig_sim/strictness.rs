//! Wrong kernels stop or give wrong values, where hardware might let them pass.

use std::collections::HashSet;
use std::sync::LazyLock;

use object::{Object, ObjectSection};
use xe_sim::{Family, Launch, Memory, Module, Order};

use crate::gpu::{self, Binary, Gpu};

static BINARY: LazyLock<Binary> = LazyLock::new(|| Binary::new(include_str!("strictness.cl")));

/// The stop must name its cause, the instruction and its address, the thread and the kernel.
#[track_caller]
pub fn assert_stops(gpu: &mut Gpu, launch: &Launch, cause: &str, instruction: &str) {
    let stop = gpu.try_run(launch).expect_err(cause).to_string();
    let [found, place, thread, kernel] = stop.lines().map(str::trim).collect::<Vec<_>>()[..] else { panic!("{stop}") };
    assert!(found.contains(cause), "{stop}");
    let (address, text) = place.strip_prefix("at 0x").and_then(|rest| rest.split_once(": ")).expect(&stop);
    assert!(u32::from_str_radix(address, 16).is_ok() && text.contains(instruction), "{stop}");
    assert!(thread.starts_with("in thread ") && kernel == format!("in kernel `{}`", launch.kernel.name()), "{stop}");
}

#[test]
#[ignore = "needs the rig"]
fn an_access_just_outside_its_memory_stops() {
    let mut gpu = Gpu::new(&BINARY.bytes);
    let buffer = gpu.buffer(&[0u32; 100]);
    let cases = [
        ("poke", 99, 100, "outside"),
        ("poke", 0, -1, "outside"),
        ("peek", 99, 100, "outside"),
        ("in_local", 255, 256, "outside the 1024 bytes of local memory"),
        ("in_private", 255, 1 << 16, "bytes of the thread's"),
        ("misaligned", 8, 4, "not aligned"),
    ];
    for (kernel, inside, outside, cause) in cases {
        gpu.run(kernel, 1, 1, &[buffer, inside]);
        let launch = gpu.launch(kernel, 1, 1, &[buffer, outside as u64]);
        assert_stops(&mut gpu, &launch, cause, "send");
    }
    gpu.memory.free(buffer);
    let launch = gpu.launch("peek", 1, 1, &[buffer, 0]);
    assert_stops(&mut gpu, &launch, "outside", "send");
}

#[test]
#[ignore = "needs the rig"]
fn an_unknown_instruction_stops() {
    let file = object::File::parse(&BINARY.bytes[..]).unwrap();
    let (start, length) = file.section_by_name(".text.poke").unwrap().file_range().unwrap();
    let mut bytes = BINARY.bytes.clone();
    bytes[start as usize..][..length as usize].fill(0);
    let mut gpu = Gpu::new(&bytes);
    let launch = gpu.launch("poke", 1, 1, &[0, 0]);
    assert_stops(&mut gpu, &launch, "`illegal` is not simulated", "illegal");
}

#[test]
#[ignore = "needs the rig"]
fn a_bad_module_or_launch_is_refused() {
    for length in [0, 100, BINARY.bytes.len() / 2] {
        let stop = Module::load(&BINARY.bytes[..length], gpu::family(), &mut Memory::default()).err().unwrap();
        assert!(stop.to_string().contains("zebin"), "{stop}");
    }
    let mut gpu = Gpu::new(&BINARY.bytes);
    let cases = [
        (gpu.launch("poke", 1, 1, &[0]), "argument 1 was never set"),
        (gpu.launch("poke", 1, 0, &[0, 0]), "no GPU runs groups of"),
        (Launch { group_size: [u32::MAX; 3], ..gpu.launch("poke", 1, 1, &[0, 0]) }, "no GPU runs groups of"),
    ];
    for (launch, cause) in cases {
        let stop = gpu.try_run(&launch).unwrap_err().to_string();
        assert!(stop.contains(cause) && stop.contains("`poke`"), "{stop}");
    }
}

#[test]
#[ignore = "needs the rig"]
fn unwritten_memory_holds_junk() {
    let mut gpu = Gpu::new(&BINARY.bytes);
    for kernel in ["in_local", "in_private"] {
        let out = gpu.memory.allocate(4 * 32);
        let fresh = gpu.read::<u32>(out, 32);
        gpu.run(kernel, 1, 32, &[out, 100]);
        for values in [fresh, gpu.read::<u32>(out, 32)] {
            assert!(!values.contains(&0) && values.iter().collect::<HashSet<_>>().len() == 32, "{kernel}: {values:?}");
        }
    }
}

#[test]
#[ignore = "needs the rig"]
fn an_endless_launch_stops_at_the_limit() {
    let mut gpu = Gpu::new(&BINARY.bytes);
    gpu.settings.instruction_limit = 1000;
    let flag = gpu.buffer(&[0u32]);
    let launch = gpu.launch("spin", 1, 1, &[flag]);
    assert_stops(&mut gpu, &launch, "not ended after 1000 instructions", "");
    // Nor may threads that each end soon go on for ever.
    let launch = gpu.launch("poke", 1 << 20, 1, &[flag, 0]);
    assert!(gpu.try_run(&launch).unwrap_err().to_string().contains("not ended after 1000"));
}

#[test]
#[ignore = "needs the rig"]
fn a_barrier_that_some_threads_skip_stops_where_hardware_would_hang() {
    let mut gpu = Gpu::new(&BINARY.bytes);
    let out = gpu.memory.allocate(4 * 64);
    let launch = gpu.launch("uneven_barriers", 1, 64, &[out]);
    if matches!(gpu::family(), Family::Dg2 | Family::Mtl | Family::Pvc) {
        return assert_stops(&mut gpu, &launch, "wait for one that has ended", "sync.bar");
    }
    // Here the compiler asks the barrier not to wait for threads that have ended.
    gpu.try_run(&launch).unwrap();
    assert_eq!(gpu.read::<u32>(out, 64), [1; 64]);
}

#[test]
#[ignore = "needs the rig"]
fn races_show_in_a_seeded_order_which_repeats() {
    let mut gpu = Gpu::new(&BINARY.bytes);
    let mut count = vec![0; 256];
    count[0] = 200;
    for (kernel, groups, size, right) in
        [("missing_barrier", 1, 256, (0..256).map(|i| i % 32).collect()), ("racing_groups", 200, 1, count)]
    {
        let mut outcome = |order| {
            gpu.settings.order = order;
            let out = gpu.buffer(&[0u32; 256]);
            gpu.run(kernel, groups, size, &[out]);
            gpu.read::<u32>(out, 256)
        };
        assert_eq!(outcome(Order::Ascending), right, "{kernel}");
        let [first, again] = [(); 2].map(|()| (0..8).map(|seed| outcome(Order::Shuffled(seed))).collect::<Vec<_>>());
        assert!(first == again, "{kernel} does not repeat");
        assert!(first.iter().filter(|&found| *found != right).count() >= 4, "{kernel} is seldom wrong");
        assert!(first.iter().collect::<HashSet<_>>().len() > 1, "the seed changes nothing in {kernel}");
    }
}

#[test]
#[ignore = "needs the rig"]
fn groups_may_wait_for_each_other_unless_the_order_is_unfair() {
    let mut gpu = Gpu::new(&BINARY.bytes);
    let cases = [
        ("wait_for_earlier_group", Order::Ascending),
        ("wait_for_later_group", Order::Ascending),
        ("wait_for_later_group", Order::Shuffled(1)),
    ];
    for (kernel, order) in cases {
        gpu.settings.order = order;
        let turn = gpu.buffer(&[0u32]);
        gpu.run(kernel, 2, 1, &[turn]);
        assert_eq!(gpu.read::<u32>(turn, 1), [2]);
    }
    (gpu.settings.order, gpu.settings.instruction_limit) = (Order::Unfair, 100_000);
    let turn = gpu.buffer(&[0u32]);
    let launch = gpu.launch("wait_for_earlier_group", 2, 1, &[turn]);
    assert_stops(&mut gpu, &launch, "not ended after", "");
}
