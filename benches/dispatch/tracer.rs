//! Counts calls in the loader's tracing layer, which owes nothing to zehat's own statistics.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use crate::Result;

static ALLOCATIONS: AtomicI64 = AtomicI64::new(0);
static LIVE: AtomicI64 = AtomicI64::new(0);

type Callback = extern "C" fn(parameters: *mut c_void, result: u32, user: *mut c_void, instance: *mut *mut c_void);

extern "C" fn count<const ALLOCATES: i64, const MAKES: i64>(
    _: *mut c_void,
    _: u32,
    _: *mut c_void,
    _: *mut *mut c_void,
) {
    ALLOCATIONS.fetch_add(ALLOCATES, Relaxed);
    LIVE.fetch_add(MAKES, Relaxed);
}

const CALLBACKS: [(Callback, &str); 3] = [
    (count::<1, 1>, "MemAllocDevice MemAllocHost MemAllocShared"),
    (
        count::<0, 1>,
        "CommandListCreate CommandListCreateImmediate EventPoolCreate EventCreate ModuleCreate KernelCreate",
    ),
    (count::<0, -1>, "MemFree CommandListDestroy EventPoolDestroy EventDestroy ModuleDestroy KernelDestroy"),
];

#[repr(C)]
struct Description {
    stype: u32,
    next: *const c_void,
    user: *const c_void,
}

pub fn start() -> Result<()> {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if STARTED.swap(true, Relaxed) {
        return Ok(());
    }
    let check = |name: &str, code: u32| if code == 0 { Ok(()) } else { Err(format!("{name} returned {code:#x}")) };
    // The layer refuses a null pointer for the user's data.
    let (description, mut tracer) = (Description { stype: 1, next: null(), user: LIVE.as_ptr().cast() }, null_mut());
    // SAFETY: zehat keeps the loader open, and these are the signatures in its `ze_loader.h` and `layers/` headers.
    unsafe {
        let loader = libloading::Library::new(zehat::level_zero::sys::LOADER_NAME)?;
        macro_rules! call {
            ($name:expr, $($argument:expr => $type:ty),*) => {
                check($name, loader.get::<unsafe extern "C" fn($($type),*) -> u32>($name.as_bytes())?($($argument),*))?
            };
        }
        call!("zelEnableTracingLayer",);
        call!("zelTracerCreate", &description => *const Description, &mut tracer => *mut *mut c_void);
        for (callback, functions) in CALLBACKS {
            for name in functions.split(' ').map(|function| format!("zelTracer{function}RegisterCallback")) {
                call!(&name, tracer => *mut c_void, 0 => u32, callback => Callback);
            }
        }
        call!("zelTracerSetEnabled", tracer => *mut c_void, 1 => u8);
    }
    Ok(())
}

pub fn allocation_calls() -> i64 {
    ALLOCATIONS.load(Relaxed)
}

/// Allocations, lists, pools, events, modules and kernels made since [`start`], less those destroyed.
pub fn live_objects() -> i64 {
    LIVE.load(Relaxed)
}
