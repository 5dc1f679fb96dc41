use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use crate::pages;

pub const CPU_RUNTIME: &str = "libintelocl.so";

/// New pages that cannot be accessed.
pub fn map(length: usize) -> Option<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: asks for new pages anywhere.
    let base = unsafe { libc::mmap(std::ptr::null_mut(), length, libc::PROT_NONE, flags, -1, 0) };
    (base != libc::MAP_FAILED).then_some(base as usize)
}

/// # Safety
/// The range lies in what [`map`] returned.
pub unsafe fn protect(start: usize, length: usize, accessible: bool) -> bool {
    let access = if accessible { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_NONE };
    // SAFETY: the caller's promise.
    unsafe { libc::mprotect(start as *mut c_void, length, access) == 0 }
}

/// Gives back the contents, and keeps the addresses.
///
/// # Safety
/// The range is what [`map`] returned, and nobody may use it any more.
pub unsafe fn discard(base: usize, length: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::madvise(base as *mut c_void, length, libc::MADV_DONTNEED) };
}

/// # Safety
/// As for [`discard`].
pub unsafe fn unmap(base: usize, length: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(base as *mut c_void, length) };
}

/// Keeps this library loaded for good.
pub fn pin() {
    // SAFETY: `dladdr` fills `library` with the path of this library.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(pin as *const c_void, &mut library) != 0 {
            libc::dlopen(library.dli_fname, libc::RTLD_NOW | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

static PREVIOUS_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

/// From now on, [`pages::take_fault`] sees each bad access first.
pub fn catch_faults() {
    PREVIOUS_HANDLER.get_or_init(|| {
        // SAFETY: zero is a valid `sigaction`, and `on_fault` has the signature that SA_SIGINFO asks for. It stays off
        // the alternate stack, which is too small for formatting a message.
        unsafe {
            let (mut ours, mut previous): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
            ours.sa_sigaction = on_fault as *const () as usize;
            ours.sa_flags = libc::SA_SIGINFO;
            libc::sigaction(libc::SIGSEGV, &ours, &mut previous);
            previous
        }
    });
}

extern "C" fn on_fault(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t`.
    if !pages::take_fault(unsafe { (*info).si_addr() } as usize) {
        // The access repeats under the handler that was there before.
        // SAFETY: restores what `sigaction` returned.
        unsafe { libc::sigaction(libc::SIGSEGV, PREVIOUS_HANDLER.wait(), std::ptr::null_mut()) };
    }
}
