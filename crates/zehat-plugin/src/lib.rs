//! `libzehat_plugin.so`: zehat's Level Zero backend behind the interface of `include/zehat_plugin.h`.
//!
//! The header states what each call asks of its caller, which is the safety contract of each `unsafe fn` here that
//! bears the name of an entry.

mod boundary;
mod device;
mod event;
mod kernel;
mod list;
mod objects;
mod prints;
mod queue;
mod text;
mod work;

use std::ffi::c_void;

use zehat::backend::plugin::abi::*;

/// An entry that runs the function of the same name inside [`boundary::guard`].
macro_rules! entry {
    ($module:ident::$name:ident($($argument:ident: $ty:ty),*)) => {{
        unsafe extern "C" fn $name($($argument: $ty),*) -> zehat_status_t {
            #[allow(unused_unsafe, reason = "some calls take no pointer")]
            // SAFETY: the host keeps the rules of the interface.
            boundary::guard(|| unsafe { $module::$name($($argument),*) })
        }
        Some($name)
    }};
}

struct Table(zehat_plugin_t);

// SAFETY: its one pointer is to constant text.
unsafe impl Sync for Table {}

static TABLE: Table = Table(zehat_plugin_t {
    size: size_of::<zehat_plugin_t>() as u32,
    major: ZEHAT_ABI_MAJOR,
    minor: ZEHAT_ABI_MINOR,
    name: c"level-zero-plugin".as_ptr(),
    error_text: Some(boundary::error_text),
    device_count: entry!(device::device_count(count: *mut u32)),
    device_info: entry!(device::device_info(index: u32, info: *mut zehat_device_info_t)),
    open_device: entry!(device::open_device(index: u32, device: *mut u64)),
    close_device: entry!(device::close_device(device: u64)),
    allocate_memory: entry!(device::allocate_memory(
        device: u64, kind: u32, bytes: u64, memory: *mut u64, host: *mut *mut c_void
    )),
    free_memory: entry!(device::free_memory(device: u64, memory: u64)),
    compile: entry!(kernel::compile(device: u64, program: *const zehat_program_t, kernel: *mut zehat_kernel_info_t)),
    create_queue: entry!(queue::create_queue(device: u64, flags: u32, queue: *mut u64)),
    destroy_queue: entry!(queue::destroy_queue(queue: u64)),
    launch: entry!(queue::launch(queue: u64, launch: *const zehat_launch_t)),
    copy: entry!(queue::copy(queue: u64, copy: *const zehat_copy_t)),
    fill: entry!(queue::fill(queue: u64, fill: *const zehat_fill_t)),
    signal_event: entry!(queue::signal_event(queue: u64, event: *mut u64)),
    queue_wait: entry!(queue::queue_wait(queue: u64, event: u64)),
    host_wait: entry!(event::host_wait(device: u64, event: u64, nanoseconds: u64)),
    release_event: entry!(event::release_event(device: u64, event: u64)),
    last_fault: Some(boundary::last_fault),
    machine_code: entry!(kernel::machine_code(device: u64, kernel: u64, code: *mut c_void, room: u64, bytes: *mut u64)),
    submit_timed: entry!(queue::submit_timed(queue: u64, command: *const zehat_command_t, event: *mut u64)),
    elapsed: entry!(event::elapsed(device: u64, event: u64, start: *mut u64, end: *mut u64)),
    record: entry!(list::record(device: u64, commands: *const zehat_command_t, count: u64, list: *mut u64)),
    replay: entry!(list::replay(queue: u64, list: u64)),
    release_list: entry!(list::release_list(device: u64, list: u64)),
    queue_stopped: entry!(queue::queue_stopped(queue: u64)),
});

/// The one symbol of a plugin. See `zehat_plugin_entry_t`.
#[unsafe(no_mangle)]
pub extern "C" fn zehat_plugin_entry(major: u16, minor: u16) -> *const zehat_plugin_t {
    // There is one major version so far.
    _ = (major, minor);
    &TABLE.0
}
