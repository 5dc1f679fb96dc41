//! Poison, red zones, and who may touch what.

use crate::gpu::*;
use level_zero_sys::*;
use std::ptr::null_mut;

#[test]
#[ignore = "needs the cpu target of the rig"]
fn fresh_memory_holds_poison() {
    with(&[], |gpu| {
        for memory in [gpu.device_memory(12), gpu.host_memory(12), gpu.shared_memory(12)] {
            assert_eq!(gpu.words(memory), [POISON; 3]);
        }
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_write_just_outside_an_allocation_is_caught() {
    with(&[], |gpu| {
        let (list, kernel) = (gpu.in_order(), gpu.kernel(c"store"));
        for memory in [gpu.device_memory(12), gpu.host_memory(12), gpu.shared_memory(12)] {
            for (index, byte) in [(3, 12), (-1, -4), (1000, 4000)] {
                store(list, kernel, memory, index, 1);
                assert_reports(&format!("\"store\" wrote outside an allocation: byte {byte} of 12"), || finish(list));
            }
            assert_reports("16 bytes at offset 0 are outside", || copy(list, memory, gpu.host_memory(16), 16));
        }
        let memory = gpu.host_memory(12);
        poke(memory, 3, 1);
        assert_reports("wrote outside an allocation: byte 12", || ze!(zeMemFree(gpu.context, memory)));
    });
    assert_fatal(&[], "an access outside an allocation", |gpu| poke(gpu.host_memory(12), -2048, 1));
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn the_host_cannot_touch_device_memory() {
    assert_fatal(&[("ZE_CPU_POSE", "discrete")], "the host touched device memory: byte 4 of", |gpu| {
        let memory = gpu.device_memory(8);
        gpu.words::<2>(memory);
        peek(memory, 1);
    });
    assert_fatal(&[("ZE_CPU_POSE", "integrated")], "the host touched device memory", |gpu| {
        poke(gpu.device_memory(4), 0, 1)
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn the_host_cannot_touch_shared_memory_in_flight_or_freed_memory() {
    assert_fatal(&[], "the host touched shared memory that work in flight uses: byte 4", |gpu| {
        let (list, memory) = (gpu.in_order(), gpu.shared_memory(8));
        fill(list, memory, 1, null_mut(), &[]);
        finish(list);
        assert_eq!(peek(memory, 0), 1);
        fill(list, memory, 2, null_mut(), &[]);
        peek(memory, 1);
    });
    assert_fatal(&[], "an access to freed memory", |gpu| {
        let memory = gpu.host_memory(4);
        ok!(zeMemFree(gpu.context, memory));
        peek(memory, 0);
    });
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_hidden_pointer_needs_residency_or_the_indirect_flag() {
    let store_through = |gpu: Gpu, allow: &dyn Fn(Kernel, Memory)| {
        let (list, kernel, memory) = (gpu.in_order(), gpu.kernel(c"store_through"), gpu.device_memory(4));
        allow(kernel, memory);
        assert_eq!([set(kernel, 0, memory), set(kernel, 1, 5u32), launch(list, kernel, 1, null_mut())], [SUCCESS; 3]);
        finish(list);
        assert_eq!(gpu.words(memory), [5]);
    };
    with(&[], |gpu| {
        let device = ze_kernel_indirect_access_flag_t::ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE.0;
        store_through(gpu, &|kernel, _| ok!(zeKernelSetIndirectAccess(kernel, device)));
        store_through(gpu, &|_, memory| ok!(zeContextMakeMemoryResident(gpu.context, gpu.device, memory, 4)));
    });
    assert_fatal(&[], "memory that is no argument and not resident", |gpu| store_through(gpu, &|_, _| {}));
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn a_fault_elsewhere_is_still_a_crash() {
    use std::os::unix::process::ExitStatusExt;
    let crash = || {
        Gpu::new(0);
        peek(std::ptr::dangling_mut::<u32>().cast(), 0);
    };
    if let Some(child) = crate::rig::isolated(&[], crash) {
        assert_eq!(child.status.signal(), Some(libc::SIGSEGV), "{child:#?}");
    }
}
