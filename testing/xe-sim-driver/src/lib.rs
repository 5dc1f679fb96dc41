//! A Level Zero driver and an OpenCL layer in one library. Each call goes to Intel's own driver, which checks it and
//! compiles kernels but in its null mode submits nothing. What it accepts is then executed by `xe-sim`.
#![cfg(target_os = "linux")]
#![allow(non_snake_case)]

mod gpu;
mod level_zero;
mod opencl;
mod settings;

use std::fmt::Display;

/// The status of a process that the simulator stopped.
const STOPPED: i32 = 70;

/// Ends the process, since an error code could be taken for a passing trouble and hide the fault.
fn stop(cause: impl Display) -> ! {
    eprintln!("xe-sim: stopped: {cause}");
    // SAFETY: it takes any status. Unlike `exit`, it runs no handler that could call this library again.
    unsafe { libc::_exit(STOPPED) }
}

trait OrStop<T> {
    fn or_stop(self) -> T;
}

impl<T, E: Display> OrStop<T> for Result<T, E> {
    fn or_stop(self) -> T {
        self.unwrap_or_else(|cause| stop(cause))
    }
}

/// Makes each of these functions of a table stop the process, since their work would silently not be done.
macro_rules! refuse {
    ($table:expr, $($field:ident)*) => {$({
        extern "C" fn refused() -> ! {
            $crate::stop(concat!("`", stringify!($field), "` is not simulated"))
        }
        // SAFETY: the field is a pointer to a C function, and this one reads no argument and never returns.
        unsafe { (&raw mut $table.$field).cast::<extern "C" fn() -> !>().write(refused) };
    })*};
}
use refuse;

/// An array that a caller passed, which may be null if it is empty.
///
/// # Safety
///
/// Unless it is null, `start` must be valid for reading `length` elements while the result lives.
unsafe fn array<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}
