//! The wrappers compute the right values, and refuse what the driver need not check.

use crate::fixture::*;
use crate::{rig, ze_cpu};
use std::time::Duration;
use zehat::level_zero::ErrorKind::{Build, InUse, InvalidArgument, OutOfMemory, Unsupported};
use zehat::level_zero::*;

#[test]
fn objects_may_cross_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Device, Context, Memory, Module, Kernel, CommandList, ClosedList, EventPool, Event, Error)>();
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_commands_run_in_order_in_every_kind_of_memory() {
    in_each_pose(|| {
        let context = context();
        let (mut kernel, mut list) =
            (kernel(&context).unwrap(), CommandList::immediate(&context, Engine::Compute).unwrap());
        for kind in [MemoryKind::Device, MemoryKind::Shared, MemoryKind::Host] {
            let data = Memory::new(&context, kind, 2 * BYTES).unwrap();
            list.fill(&data, 0..BYTES, 1u32).unwrap();
            step(&mut list, &mut kernel, &data, 2).unwrap();
            step(&mut list, &mut kernel, &data, 7).unwrap();
            list.copy(&data, 0..BYTES, &data, BYTES).unwrap();
            // SAFETY: the second half has an element for each work-item.
            unsafe { list.launch(&mut kernel, [4, 1, 1], &[Arg::memory_at(&data, BYTES), Arg::value(&7u32)]) }.unwrap();
            list.copy(&data, BYTES..BYTES + 4, &data, 0).unwrap();
            list.synchronize(None).unwrap();
            let values = download(&data).unwrap();
            assert_eq!((values[0], &values[1..]), (73, &[22; LEN - 1][..]), "{kind:?}");
        }
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_events_order_two_engines_and_time_a_kernel() {
    in_each_pose(|| {
        let context = context();
        let mut kernel = kernel(&context).unwrap();
        let [mut compute, mut copy] =
            [Engine::Compute, Engine::Copy].map(|engine| CommandList::immediate(&context, engine).unwrap());
        let mut host = Memory::new(&context, MemoryKind::Host, BYTES).unwrap();
        let data = Memory::new(&context, MemoryKind::Device, BYTES).unwrap();
        let mut uploaded = EventPool::new(&context, 1).unwrap().event().unwrap();
        let mut computed = EventPool::with_timestamps(&context, 1).unwrap().event().unwrap();
        assert_refused(compute.wait_for(&uploaded), InvalidArgument, "no list signals");
        assert_refused(step(&mut copy, &mut kernel, &data, 0), InvalidArgument, "copy engine");

        for round in 1..3 {
            host.as_mut_slice().unwrap().fill(round);
            copy.copy(&host, 0..BYTES, &data, 0).unwrap();
            copy.signal(&mut uploaded).unwrap();
            compute.wait_for(&uploaded).unwrap();
            compute.timed(&mut computed, |list| step(list, &mut kernel, &data, 1)).unwrap();
            copy.wait_for(&computed).unwrap();
            copy.copy(&data, 0..BYTES, &host, 0).unwrap();
            assert_refused(host.as_mut_slice::<u32>(), InUse, "Synchronise");
            assert_refused(uploaded.reset(), InUse, "Synchronise");
            assert_refused(copy.signal(&mut uploaded), InvalidArgument, "Reset");

            copy.synchronize(None).unwrap();
            assert_eq!(host.as_mut_slice::<u32>().unwrap(), [3 * round + 1; LEN]);
            assert!(computed.is_signalled().unwrap());
            let time = computed.timestamps().unwrap().unwrap().duration();
            assert!(time > Duration::ZERO && time < Duration::from_secs(60), "{time:?}");
            compute.synchronize(None).unwrap();
            uploaded.reset().unwrap();
            computed.reset().unwrap();
            assert_eq!(computed.timestamps().unwrap(), None);
        }
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_closed_list_replays_with_the_arguments_it_was_given() {
    in_each_pose(|| {
        let context = context();
        let data = Memory::new(&context, MemoryKind::Shared, BYTES).unwrap();
        let (mut kernel, mut list) =
            (kernel(&context).unwrap(), CommandList::recording(&context, Engine::Compute).unwrap());
        step(&mut list, &mut kernel, &data, 1).unwrap();
        step(&mut list, &mut kernel, &data, 2).unwrap();
        let mut closed = list.close().unwrap();
        drop(kernel);
        closed.execute().unwrap();
        closed.execute().unwrap();
        closed.synchronize(None).unwrap();
        assert_eq!(download(&data).unwrap(), [50; LEN]);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_objects_drop_in_any_order_with_work_in_flight() {
    in_each_pose(|| {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..30 {
            let context = context();
            let [first, second] = [(); 2].map(|()| Memory::new(&context, MemoryKind::Device, BYTES).unwrap());
            let (mut kernel, pool) = (kernel(&context).unwrap(), EventPool::new(&context, 1).unwrap());
            let (mut list, mut event) =
                (CommandList::immediate(&context, Engine::Compute).unwrap(), pool.event().unwrap());
            step(&mut list, &mut kernel, &first, 1).unwrap();
            list.signal(&mut event).unwrap();
            let mut recording = CommandList::recording(&context, Engine::Compute).unwrap();
            step(&mut recording, &mut kernel, &second, 1).unwrap();
            let mut closed = recording.close().unwrap();
            closed.execute().unwrap();

            let mut objects: [Box<dyn Send>; 8] = [
                Box::new(context),
                Box::new(first),
                Box::new(second),
                Box::new(kernel),
                Box::new(pool),
                Box::new(list),
                Box::new(event),
                Box::new(closed),
            ];
            random.shuffle(&mut objects);
            drop(objects);
            assert_eq!(ze_cpu::report().all_live(), [].into());
        }
        assert_eq!(ze_cpu::report().work("launches"), 60);
        assert_eq!(Device::all().unwrap()[0].allocated(), 0);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_only_changed_arguments_are_sent() {
    rig::isolate(&[], || {
        let context = context();
        let (mut kernel, mut list) =
            (kernel(&context).unwrap(), CommandList::immediate(&context, Engine::Compute).unwrap());
        let mut sent = |data: &Memory, add| {
            let before = ze_cpu::report().calls("zeKernelSetArgumentValue");
            step(&mut list, &mut kernel, data, add).unwrap();
            list.synchronize(None).unwrap();
            ze_cpu::report().calls("zeKernelSetArgumentValue") - before
        };
        let data = Memory::new(&context, MemoryKind::Device, BYTES).unwrap();
        assert_eq!([sent(&data, 1), sent(&data, 1), sent(&data, 2)], [2, 0, 1]);
        // The same address, but to the wrappers another allocation.
        // SAFETY: `data` outlives the alias and the work.
        let alias = unsafe { Memory::from_raw(&context, data.as_raw(), BYTES) }.unwrap();
        assert_eq!(sent(&alias, 2), 1);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_bad_launch_is_refused_before_the_driver_sees_it() {
    rig::isolate(&[("ZE_CPU_KERNEL_GROUP_LIMIT", "128")], || {
        let (context, other) = (context(), context());
        let mut list = CommandList::immediate(&context, Engine::Compute).unwrap();
        let [data, foreign] =
            [&context, &other].map(|context| Memory::new(context, MemoryKind::Device, BYTES).unwrap());
        let module = Source { takes_local: true, ..Source::default() }.build(&context, &BuildOptions::new()).unwrap();
        assert_refused(module.kernel("stop"), InvalidArgument, "Choose one of [\"step\"]");
        assert_refused(module.kernel("st\0ep"), InvalidArgument, "NUL");
        let mut with_local = module.kernel("step").unwrap();
        // SAFETY: the one launch that is accepted has an element for each work-item.
        let mut launch = |kernel: &mut Kernel, arguments: &[Arg]| unsafe { list.launch(kernel, [4, 1, 1], arguments) };
        let (memory, one, local) = (Arg::memory(&data), Arg::value(&1u32), Arg::local(64));

        assert_refused(launch(&mut with_local, &[memory, one, local]), InvalidArgument, "no group size");
        for size in [[0, 1, 1], [129, 1, 1], [16, 16, 1], [u32::MAX; 3]] {
            assert_refused(with_local.set_group_size(size), InvalidArgument, "1 to 128 work-items");
        }
        with_local.set_group_size([64, 1, 1]).unwrap();
        let cases: [(&[Arg], &str); 7] = [
            (&[memory, one], "takes 3 arguments, not 2"),
            (&[memory, Arg::value(&1u64), local], "a value of 4 bytes as argument 1, not a value of 8 bytes"),
            (&[Arg::value(&1u64), one, local], "takes memory as argument 0"),
            (&[memory, one, memory], "takes local memory as argument 2"),
            (&[Arg::memory(&foreign), one, local], "another context"),
            (&[Arg::memory_at(&data, BYTES), one, local], "past the end"),
            (&[memory, one, Arg::local(usize::MAX)], "bytes of local memory"),
        ];
        for (arguments, words) in cases {
            assert_refused(launch(&mut with_local, arguments), InvalidArgument, words);
        }
        assert_refused(launch(&mut kernel(&other).unwrap(), &[memory, one]), InvalidArgument, "another context");
        assert_eq!(ze_cpu::report().calls("zeKernelSetArgumentValue"), 0);
        launch(&mut with_local, &[memory, one, Arg::local(0)]).unwrap();
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_bad_copies_fills_and_pools_are_refused() {
    let context = context();
    let mut list = CommandList::immediate(&context, Engine::Compute).unwrap();
    let mut data = Memory::new(&context, MemoryKind::Device, 1024).unwrap();
    assert_refused(Memory::new(&context, MemoryKind::Host, 0), InvalidArgument, "empty");
    assert_refused(data.as_mut_slice::<u8>(), InvalidArgument, "device memory");
    assert_refused(list.copy(&data, 0..8, &data, 7), InvalidArgument, "overlap");
    assert_refused(list.copy(&data, 0..8, &data, 1017), InvalidArgument, "do not fit");
    assert_refused(list.copy(&data, 0..8, &data, usize::MAX), InvalidArgument, "do not fit");
    assert_refused(list.fill(&data, 1020..1028, 0u8), InvalidArgument, "do not fit");
    assert_refused(list.fill(&data, std::ops::Range { start: 8, end: 4 }, 0u8), InvalidArgument, "before it starts");
    assert_refused(list.fill(&data, 2..6, 0u32), InvalidArgument, "multiples");
    assert_refused(list.fill(&data, 0..6, [0u8; 3]), InvalidArgument, "power of two");
    assert_refused(list.fill(&data, 0..256, [0u8; 256]), InvalidArgument, "up to 128");
    list.copy(&data, 1024..1024, &data, 1024).unwrap();

    assert_refused(EventPool::new(&context, 0), InvalidArgument, "empty");
    let pool = EventPool::new(&context, 1).unwrap();
    let event = pool.event().unwrap();
    assert_refused(event.wait(None), InvalidArgument, "no list signals");
    assert_refused(event.timestamps(), InvalidArgument, "with_timestamps");
    assert_refused(pool.event(), InvalidArgument, "larger pool");
    drop(event);
    pool.event().unwrap();
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_allocations_pass_the_single_limit_but_not_the_total() {
    rig::isolate(&[("ZE_CPU_MEMORY", "8M"), ("ZE_CPU_MAX_ALLOCATION", "1M")], || {
        let context = context();
        for kind in [MemoryKind::Host, MemoryKind::Shared, MemoryKind::Device] {
            Memory::new(&context, kind, 5 << 20).unwrap();
            assert_refused(Memory::new(&context, kind, usize::MAX), OutOfMemory, "largest allocation");
        }
        let _held = Memory::new(&context, MemoryKind::Device, 5 << 20).unwrap();
        let error =
            assert_refused(Memory::new(&context, MemoryKind::Shared, 5 << 20), OutOfMemory, "5242880 of 8388608");
        assert_eq!(error.call(), None);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_modules_are_checked_and_failures_carry_the_log() {
    let (context, options) = (context(), BuildOptions::new());
    // SAFETY: the header is checked before the driver sees the words.
    assert_refused(unsafe { Module::from_spirv(&context, &[1, 2, 3], &options) }, InvalidArgument, "not SPIR-V");
    assert_refused(
        Source { minor_version: Some(6), ..Source::default() }.build(&context, &options),
        Unsupported,
        "up to 1.5",
    );
    let error = assert_refused(
        Source { imports: true, ..Source::default() }.build(&context, &options),
        Build,
        "zeModuleCreate",
    );
    assert!(error.build_log().unwrap().contains("no_such_function") && error.to_string().contains("no_such_function"));

    let binary = Source { group_size: Some(64), ..Source::default() }
        .build(&context, &options)
        .unwrap()
        .native_binary()
        .unwrap();
    // SAFETY: this device has just built the binary.
    let mut kernel =
        unsafe { Module::from_native_binary(&context, &binary, &options) }.unwrap().kernel("step").unwrap();
    assert_refused(kernel.set_group_size([32, 1, 1]), InvalidArgument, "needs groups of [64, 1, 1]");
    let data = Memory::new(&context, MemoryKind::Shared, BYTES).unwrap();
    step(&mut CommandList::immediate(&context, Engine::Compute).unwrap(), &mut kernel, &data, 9).unwrap();
    assert_eq!(download(&data).unwrap(), [9; LEN]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_adopted_objects_are_used_and_not_destroyed() {
    rig::isolate(&[], || {
        let owner = context();
        let mut data = Memory::new(&owner, MemoryKind::Shared, 2 * BYTES).unwrap();
        let live = ze_cpu::report().all_live();
        // SAFETY: the owner and its memory outlive this block, whose list waits as it is dropped.
        unsafe {
            let context = Context::from_raw(&Device::from_raw(owner.device().as_raw()).unwrap(), owner.as_raw());
            let middle = data.as_raw().byte_add(BYTES);
            assert_refused(Memory::from_raw(&context, middle, BYTES + 1), InvalidArgument, "between 1 and 1024");
            assert_refused(
                Memory::from_raw(&context, [0u8; 4].as_mut_ptr().cast(), 4),
                InvalidArgument,
                "not in an allocation",
            );
            let half = Memory::from_raw(&context, middle, BYTES).unwrap();
            assert_eq!(half.kind(), MemoryKind::Shared);
            let mut list = CommandList::immediate(&context, Engine::Compute).unwrap();
            step(&mut list, &mut kernel(&context).unwrap(), &half, 4).unwrap();
        }
        assert_eq!(ze_cpu::report().all_live(), live);
        assert_eq!(data.as_mut_slice::<u32>().unwrap(), [[0; LEN], [4; LEN]].concat());
    });
}
