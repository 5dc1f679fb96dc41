//! `linux.rs` says what each function does and needs.

use std::ffi::c_void;
use std::sync::Once;

use windows_sys::Win32::Foundation::EXCEPTION_ACCESS_VIOLATION;
use windows_sys::Win32::System::Diagnostics::Debug::*;
use windows_sys::Win32::System::LibraryLoader::*;
use windows_sys::Win32::System::Memory::*;

use crate::pages;

pub const CPU_RUNTIME: &str = "intelocl64.dll";

pub fn map(length: usize) -> Option<usize> {
    // SAFETY: asks for new pages anywhere.
    let base = unsafe { VirtualAlloc(std::ptr::null(), length, MEM_RESERVE | MEM_COMMIT, PAGE_NOACCESS) };
    (!base.is_null()).then_some(base as usize)
}

pub unsafe fn protect(start: usize, length: usize, accessible: bool) -> bool {
    let access = if accessible { PAGE_READWRITE } else { PAGE_NOACCESS };
    // SAFETY: the caller's promise.
    unsafe { VirtualProtect(start as *const c_void, length, access, &mut 0) != 0 }
}

pub unsafe fn discard(base: usize, length: usize) {
    // SAFETY: the caller's promise.
    unsafe { VirtualFree(base as *mut c_void, length, MEM_DECOMMIT) };
}

pub unsafe fn unmap(base: usize, _length: usize) {
    // SAFETY: the caller's promise.
    unsafe { VirtualFree(base as *mut c_void, 0, MEM_RELEASE) };
}

pub fn pin() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    // SAFETY: with the first flag, the name is any address in the library.
    unsafe { GetModuleHandleExW(flags, pin as *const u16, &mut std::ptr::null_mut()) };
}

pub fn catch_faults() {
    static CAUGHT: Once = Once::new();
    // SAFETY: the library is pinned, so the handler stays.
    CAUGHT.call_once(|| _ = unsafe { AddVectoredExceptionHandler(1, Some(on_exception)) });
}

unsafe extern "system" fn on_exception(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a valid record.
    let record = unsafe { &*(*exception).ExceptionRecord };
    if record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION && pages::take_fault(record.ExceptionInformation[1]) {
        EXCEPTION_CONTINUE_EXECUTION
    } else {
        EXCEPTION_CONTINUE_SEARCH
    }
}
