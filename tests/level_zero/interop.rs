//! Foreign SPIR-V, contexts and memory in the runtime.

use zehat::ErrorKind::{InvalidArgument, Unsupported};
use zehat::SpirvKernel;
use zehat::level_zero::{CommandList, Context, Engine, Memory, MemoryKind};
use zehat::prelude::*;

use crate::fixture::{self, BYTES, Source, in_each_pose};
use crate::kernels::*;
use crate::ze_cpu;

#[test]
fn a_module_is_read_before_any_driver_sees_it() {
    let words = Source::default().assemble();
    let bytes: &[u8] = bytemuck::cast_slice(&words);
    // SAFETY: nothing is compiled.
    let new = |bytes: &[u8], name| unsafe { SpirvKernel::new(bytes, name) };
    assert_fails(new(bytes, "stop"), InvalidArgument, "choose one of [\"step\"]");
    for damaged in [&bytes[1..], &bytes[4..], &bytes[..24], &[]] {
        assert_fails(new(damaged, "step"), InvalidArgument, "not SPIR-V");
    }
    new(&[&[0], bytes].concat()[1..], "step").expect("the bytes need no alignment");
}

fn has_no_handles(device: &str) -> Accelerator {
    let acc = Accelerator::builder().device(device).build().unwrap();
    let mut data = acc.buffer::<u32>(LEN).unwrap();
    assert_fails(acc.level_zero_context(), Unsupported, "`level-zero`");
    assert_fails(data.device_pointer(), Unsupported, "`level-zero`");
    // SAFETY: it is refused.
    assert_fails(unsafe { acc.adopt::<u32>(std::ptr::null_mut(), 1) }, Unsupported, "`level-zero`");
    acc
}

#[test]
fn the_checker_refuses_all_of_it() {
    let acc = has_no_handles("check");
    let mut data = acc.buffer::<u32>(LEN).unwrap();
    // SAFETY: it is refused.
    let launch = unsafe { Source::default().kernel().launch() }.buffer_mut(&mut data).scalar(1u32);
    assert_fails(acc.prepare(launch), Unsupported, "`level-zero`");
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_opencl_has_no_handles() {
    has_no_handles("opencl");
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_foreign_kernels_run_in_order_with_ours() {
    in_each_pose(|| {
        let acc = accelerator().build().unwrap();
        let plain = Source::default().kernel();
        let fixed = Source { group_size: Some(64), takes_local: true, ..Source::default() }.kernel();
        let mut data = acc.buffer_from(&[1u32; LEN]).unwrap();
        // SAFETY: in each dispatch, there is an element for each work-item.
        let mut work = |cc: &mut ComputeContext<'_>| unsafe {
            cc.dispatch(NdRange::d1(LEN), fixed.launch().buffer_mut(&mut data).scalar(2u32).local(100))?;
            cc.dispatch(NdRange::d1(LEN), step(&mut data, 0))?;
            cc.dispatch(NdRange::d1(251), plain.launch().buffer_mut(&mut data.view_mut(1..)?).scalar(1u32))
        };
        acc.compute(&mut work).unwrap();
        acc.record(&mut work).unwrap().replay().unwrap();
        assert_eq!(data.to_vec().unwrap(), [&[141][..], &[1261; 251], &[141; 4]].concat());
        assert_eq!(ze_cpu::report().calls("zeModuleCreate"), 3);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_foreign_launch_that_does_not_fit_is_refused() {
    let acc = accelerator().build().unwrap();
    let kernel = Source { group_size: Some(64), ..Source::default() }.kernel();
    let mut data = acc.buffer::<u32>(LEN).unwrap();
    // SAFETY: each is refused, and has an element for each work-item anyway.
    let launch = || unsafe { kernel.launch() };
    let refuse = |range, launch: zehat::LaunchBuilder<'_>, words| {
        assert_fails(acc.compute(|cc| cc.dispatch(range, launch)), InvalidArgument, words);
    };
    let all = NdRange::d1(LEN);
    refuse(all, launch().scalar(1u32), "takes 2 arguments");
    refuse(all, launch().scalar(1u64).scalar(1u32), "give a buffer");
    // SAFETY: as above.
    unsafe {
        refuse(all, kernel.launch().buffer_mut(&mut data).scalar(1u64), "a scalar of 4 bytes");
        refuse(NdRange::d1(100), kernel.launch().buffer_mut(&mut data).scalar(1u32), "whole groups");
        refuse(all.local([32]), kernel.launch().buffer_mut(&mut data).scalar(1u32), "groups of [64]");
    }
}

/// Stands for oneMKL: it has only raw handles, and does one step on `LEN` elements.
fn other_library(acc: &Accelerator, pointer: *mut u32, add: u32) {
    let ours = acc.level_zero_context().unwrap();
    let device = zehat::level_zero::Device::from_raw(ours.device().as_raw()).unwrap();
    // SAFETY: the accelerator and the buffer outlive this call, and the list waits as it is dropped.
    let (context, memory) = unsafe {
        let context = Context::from_raw(&device, ours.as_raw());
        (context.clone(), Memory::from_raw(&context, pointer.cast(), BYTES).unwrap())
    };
    let mut list = CommandList::immediate(&context, Engine::Compute).unwrap();
    fixture::step(&mut list, &mut fixture::kernel(&context).unwrap(), &memory, add).unwrap();
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_another_library_takes_turns_on_a_buffer() {
    in_each_pose(|| {
        let acc = accelerator().build().unwrap();
        let mut data = acc.buffer::<u32>(LEN).unwrap();
        let pointer = data.device_pointer().unwrap();
        other_library(&acc, pointer, 1);
        assert_eq!(*data.read().unwrap(), [1; LEN]);

        data.write().unwrap().fill(2);
        other_library(&acc, data.device_pointer().unwrap(), 1);
        drop(acc.submit(|cc| cc.dispatch(NdRange::d1(LEN), step(&mut data, 0))).unwrap());
        assert_eq!(data.device_pointer().unwrap(), pointer);
        other_library(&acc, pointer, 4);
        assert_eq!(*data.read().unwrap(), [67; LEN]);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_an_adopted_context_and_its_memory_are_used_and_not_destroyed() {
    in_each_pose(|| {
        let owner = fixture::context();
        for (kind, placement) in [
            (MemoryKind::Device, Placement::Device),
            (MemoryKind::Shared, Placement::Shared),
            (MemoryKind::Host, Placement::Host),
        ] {
            let memory = Memory::new(&owner, kind, 2 * BYTES).unwrap();
            CommandList::immediate(&owner, Engine::Compute).unwrap().fill(&memory, 0..2 * BYTES, 1u32).unwrap();
            let (live, start) = (ze_cpu::report().all_live(), memory.as_raw().cast::<u32>());
            // SAFETY: the owner and its memory outlive this block, and nothing else uses them meanwhile.
            unsafe {
                let context = Context::from_raw(owner.device(), owner.as_raw());
                let acc = accelerator().level_zero_context(&context).build().unwrap();
                assert_eq!(acc.level_zero_context().unwrap(), &owner);
                assert_fails(acc.adopt(start.add(1), 1), InvalidArgument, "aligned to 64");
                assert_fails(acc.adopt(start, 2 * LEN + 1), InvalidArgument, "between 1 and 2048");
                assert_fails(acc.adopt(start, usize::MAX), InvalidArgument, "between 1 and 2048");
                assert_fails(accelerator().build().unwrap().adopt(start, 1), InvalidArgument, "Adopt its context");

                let mut part = acc.adopt(start.add(16), LEN - 16).unwrap();
                assert_eq!((part.placement(), part.read().unwrap()[0]), (placement, 1));
                drop(acc.submit(|cc| cc.dispatch(NdRange::d1(LEN - 16), step(&mut part, 2))).unwrap());
            }
            assert_eq!(ze_cpu::report().all_live(), live);
            assert_eq!(fixture::download(&memory).unwrap(), [&[1; 16][..], &[5; LEN - 16]].concat());
        }
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_accepts_foreign_kernels_and_memory() {
    let acc = accelerator().build().unwrap();
    let memory = Memory::new(acc.level_zero_context().unwrap(), MemoryKind::Device, BYTES).unwrap();
    // SAFETY: the memory outlives the buffer, and has an element for each work-item.
    unsafe {
        let mut data = acc.adopt::<u32>(memory.as_raw().cast(), LEN).unwrap();
        let launch = Source::default().kernel().launch().buffer_mut(&mut data).scalar(1u32);
        acc.compute(|cc| cc.dispatch(NdRange::d1(LEN), launch)).unwrap();
        assert_eq!(data.device_pointer().unwrap().cast(), memory.as_raw());
    }
}
