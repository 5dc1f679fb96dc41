//! Intel's GPU driver accepts every call of the wrappers. It executes nothing here.

use crate::fixture::*;
use crate::rig;
use std::time::Duration;
use zehat::level_zero::*;

const LIMIT: Option<Duration> = Some(Duration::from_secs(30));

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_reports_the_family() {
    let (target, device) = (rig::target(), Device::all().unwrap().remove(0));
    let is = |families: &str| families.split(' ').any(|family| family == target);
    let gpu = device.properties();
    assert_eq!(gpu.is_integrated(), is("tgllp mtl lnl ptl"));
    assert_eq!(gpu.has_f64(), !is("tgllp dg2 old"));
    assert_eq!(gpu.f64_atomics().global_add(), gpu.has_f64());
    assert_eq!(gpu.sub_group_sizes().contains(&8), is("tgllp dg2 mtl old"));
    assert_eq!(gpu.kernel_timestamp_bits(), if is("bmg lnl ptl") { 64 } else { 32 });
    assert_eq!(device.driver().api_version() == (1, 3), is("old"));
    assert!(gpu.timer_frequency() > 1_000_000 && gpu.total_memory() >= gpu.max_allocation(), "{gpu:#?}");
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_accepts_lists_events_and_replay() {
    let context = context();
    let mut kernel = kernel(&context).unwrap();
    let [mut compute, mut copy] =
        [Engine::Compute, Engine::Copy].map(|engine| CommandList::immediate(&context, engine).unwrap());
    let pool = EventPool::with_timestamps(&context, 2).unwrap();
    let (mut copied, mut computed) = (pool.event().unwrap(), pool.event().unwrap());
    let mut host = Memory::new(&context, MemoryKind::Host, BYTES).unwrap();
    for kind in [MemoryKind::Device, MemoryKind::Shared, MemoryKind::Host] {
        let data = Memory::new(&context, kind, BYTES).unwrap();
        copy.copy(&host, 0..BYTES, &data, 0).unwrap();
        copy.signal(&mut copied).unwrap();
        compute.wait_for(&copied).unwrap();
        compute.fill(&data, 16..BYTES, [1u32; 4]).unwrap();
        compute.timed(&mut computed, |list| step(list, &mut kernel, &data, 1)).unwrap();
        computed.wait(LIMIT).unwrap();
        compute.synchronize(LIMIT).unwrap();
        copy.synchronize(LIMIT).unwrap();
        copied.reset().unwrap();
        computed.reset().unwrap();
        host.as_mut_slice().unwrap().fill(1u8);

        let mut recording = CommandList::recording(&context, Engine::Compute).unwrap();
        step(&mut recording, &mut kernel, &data, 2).unwrap();
        let mut closed = recording.close().unwrap();
        closed.execute().unwrap();
        closed.execute().unwrap();
        closed.synchronize(LIMIT).unwrap();
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_builds_with_each_option_and_reports_the_result() {
    let context = context();
    let source = Source { group_size: Some(64), sub_group_size: Some(16), specialises: true, ..Source::default() };
    let options = BuildOptions::new().rounded_divide_sqrt().large_register_file();
    let [by_five, by_nine] = [5u32, 9]
        .map(|factor| source.build(&context, &options.clone().constant(7, factor)).unwrap().native_binary().unwrap());
    assert_ne!(by_five, by_nine);
    // SAFETY: this device has just built the binary.
    let kernel = unsafe { Module::from_native_binary(&context, &by_five, &options) }.unwrap().kernel("step").unwrap();
    let built = kernel.properties();
    assert_eq!((built.simd_width(), built.required_group_size(), built.spill_memory()), (16, Some([64, 1, 1]), 0));
    assert!((256..=1024).contains(&built.max_group_size()), "{built:?}");

    let with_f64 = Source { declares_f64: true, ..Source::default() }.build(&context, &options);
    assert_eq!(
        with_f64.err().map(|error| error.kind()),
        (!context.device().properties().has_f64()).then_some(ErrorKind::Unsupported)
    );
    let error = Source { sub_group_size: Some(4), ..Source::default() }.build(&context, &options).unwrap_err();
    assert!(error.kind() == ErrorKind::Build && error.build_log().is_some(), "{error:?}");
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_large_memory_needs_a_module_built_for_it() {
    let context = context();
    let large = Memory::new(&context, MemoryKind::Device, 4 << 30).unwrap();
    let mut list = CommandList::immediate(&context, Engine::Compute).unwrap();
    assert_refused(
        step(&mut list, &mut kernel(&context).unwrap(), &large, 1),
        ErrorKind::InvalidArgument,
        "large_buffers",
    );
    // SAFETY: `large` outlives the part, which is never used.
    let part = unsafe { Memory::from_raw(&context, large.as_raw(), BYTES) }.unwrap();
    assert_refused(
        step(&mut list, &mut kernel(&context).unwrap(), &part, 1),
        ErrorKind::InvalidArgument,
        "large_buffers",
    );
    let mut wide =
        Source::default().build(&context, &BuildOptions::new().large_buffers()).unwrap().kernel("step").unwrap();
    wide.set_group_size([64, 1, 1]).unwrap();
    step(&mut list, &mut wide, &large, 1).unwrap();
    match crate::rig::target().as_str() {
        "old" => drop(assert_refused(list.fill(&large, 0..4, 0u8), ErrorKind::Unsupported, "24.22")),
        _ => list.fill(&large, 0..4, 0u8).unwrap(),
    }
}
