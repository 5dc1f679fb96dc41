//! The warm path allocates nothing. The drivers have allocators of their own, which this does not see.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use zehat::prelude::*;

use crate::kernels::*;
use crate::on;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes everything on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(address, layout) }
    }
}

fn allocations_of(work: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

fn the_warm_path_allocates_nothing() {
    assert_eq!(allocations_of(|| drop(std::hint::black_box(Box::new(1)))), 1);
    let acc = on("level-zero");
    let [at, mut x, mut y] = [(); 3].map(|()| acc.buffer::<u32>(1024).unwrap());
    let (k, mut z) = (Variable::new(0), acc.buffer::<u32>(1024).unwrap());
    let recording = acc.record(|cc| cc.dispatch(NdRange::d1(1024), mix(&at, &mut z, &k))).unwrap();
    let mut round = || {
        for step in 0..4 {
            let queue = |cc: &mut ComputeContext<'_>| {
                cc.dispatch(NdRange::d1(1024 - step), mix(&x.view(step..)?, &mut y, step as u32))?;
                cc.dispatch(NdRange::d1(1024), gather(&at, &y, &mut x))
            };
            if step % 2 == 0 { acc.compute(queue) } else { acc.submit(queue).and_then(Pending::wait) }.unwrap();
            k.set(k.get() + 1);
            recording.replay().unwrap();
        }
    };
    round();
    assert_eq!(allocations_of(|| (0..5).for_each(|_| round())), 0);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_the_warm_path_allocates_nothing() {
    the_warm_path_allocates_nothing();
}

#[test]
#[ignore = "needs the rig"]
fn rig_build_the_warm_path_allocates_nothing() {
    the_warm_path_allocates_nothing();
}
