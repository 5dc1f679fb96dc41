//! The functions of a plugin.

use std::ffi::{c_char, c_void};

use super::constants::*;
use super::descriptions::*;

/// The type of `zehat_plugin_entry`, the one symbol of a plugin. It is given the host's version, and returns a table of
/// that major version if it has one, or else any. The table never changes, and the library is never unloaded.
/// Ownership: the plugin keeps the table. Threads: any.
pub type zehat_plugin_entry_t = Option<unsafe extern "C" fn(major: u16, minor: u16) -> *const zehat_plugin_t>;

/// A plugin's functions. The first three fields are the same in every major version.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct zehat_plugin_t {
    /// The plugin's `sizeof` this struct. A host reads no entry beyond it.
    pub size: u32,
    /// The plugin's `ZEHAT_ABI_MAJOR`.
    pub major: u16,
    /// The plugin's `ZEHAT_ABI_MINOR`.
    pub minor: u16,
    /// The name of the backend: lower-case letters, digits and hyphens.
    pub name: *const c_char,

    /// The cause and the remedy of the last error that a call returned on this thread. Never null.
    /// Ownership: the plugin keeps the text, until this thread next calls any other function but `last_fault`.
    /// Threads: any.
    pub error_text: Option<unsafe extern "C" fn() -> *const c_char>,

    /// Counts the devices, whose order is stable. If there are none, `ZEHAT_ERROR_NO_DEVICE` with the reason.
    /// Ownership: none changes. Threads: any.
    pub device_count: Option<unsafe extern "C" fn(count: *mut u32) -> zehat_status_t>,
    /// Describes the device at `index`.
    /// Ownership: none changes. Threads: any.
    pub device_info: Option<unsafe extern "C" fn(index: u32, info: *mut zehat_device_info_t) -> zehat_status_t>,
    /// Opens the device at `index`. Each call gives an independent handle, whose objects no other handle can use.
    /// Ownership: the host's, until `close_device`. Threads: any.
    pub open_device: Option<unsafe extern "C" fn(index: u32, device: *mut zehat_device_t) -> zehat_status_t>,
    /// Closes a device whose commands have all run.
    /// Ownership: ends the handle, and that of every object which the device still has.
    /// Threads: no other call is using the device or its objects.
    pub close_device: Option<unsafe extern "C" fn(device: zehat_device_t) -> zehat_status_t>,

    /// Allocates `bytes`, which is not 0, of a `ZEHAT_MEMORY_*`, aligned to 64. The contents are unspecified. `host`
    /// gets the address of host or shared memory, and may be null for device memory. The host may use that address
    /// while no unfinished command writes the allocation, and write through it while none uses the allocation.
    /// Ownership: the host's, until `free_memory`. Threads: any.
    pub allocate_memory: Option<
        unsafe extern "C" fn(
            device: zehat_device_t,
            kind: u32,
            bytes: u64,
            memory: *mut zehat_memory_t,
            host: *mut *mut c_void,
        ) -> zehat_status_t,
    >,
    /// Frees an allocation that no unfinished command uses.
    /// Ownership: ends the handle and the address. Threads: no other call is using the allocation.
    pub free_memory: Option<unsafe extern "C" fn(device: zehat_device_t, memory: zehat_memory_t) -> zehat_status_t>,

    /// Compiles a kernel. The host vouches that SPIR-V and OpenCL C are valid and use only what the device has, since a
    /// driver's compiler can crash on anything else. Model text may be anything.
    /// Ownership: the device keeps the kernel until it is closed. Threads: any.
    pub compile: Option<
        unsafe extern "C" fn(
            device: zehat_device_t,
            program: *const zehat_program_t,
            kernel: *mut zehat_kernel_info_t,
        ) -> zehat_status_t,
    >,

    /// Makes a queue with some `ZEHAT_QUEUE_*` flags.
    /// Ownership: the host's, until `destroy_queue`. Threads: any.
    pub create_queue:
        Option<unsafe extern "C" fn(device: zehat_device_t, flags: u32, queue: *mut zehat_queue_t) -> zehat_status_t>,
    /// Destroys a queue whose commands have all run. Its events stay.
    /// Ownership: ends the handle. Threads: no other call is using the queue.
    pub destroy_queue: Option<unsafe extern "C" fn(queue: zehat_queue_t) -> zehat_status_t>,
    /// Queues a launch. Like every command, it does not wait for the device and need not start before `signal_event`.
    /// The host vouches that SPIR-V, OpenCL C and unchecked accesses in model text stay within their buffers. In model
    /// text, a writable buffer overlaps no other; after a fault, the queue skips model text up to `signal_event`.
    /// Ownership: the host keeps the allocations until it has run. Threads: one at a time for each queue.
    pub launch: Option<unsafe extern "C" fn(queue: zehat_queue_t, launch: *const zehat_launch_t) -> zehat_status_t>,
    /// Queues a copy between any two kinds of memory.
    /// Ownership: the host keeps the allocations until it has run. Threads: one at a time for each queue.
    pub copy: Option<unsafe extern "C" fn(queue: zehat_queue_t, copy: *const zehat_copy_t) -> zehat_status_t>,
    /// Queues a fill of any kind of memory.
    /// Ownership: the host keeps the allocation until it has run. Threads: one at a time for each queue.
    pub fill: Option<unsafe extern "C" fn(queue: zehat_queue_t, fill: *const zehat_fill_t) -> zehat_status_t>,

    /// Makes an event that happens once everything queued so far has run.
    /// Ownership: the host's, until `release_event`. Threads: one at a time for each queue.
    pub signal_event: Option<unsafe extern "C" fn(queue: zehat_queue_t, event: *mut zehat_event_t) -> zehat_status_t>,
    /// Holds back the queue's later commands until an event of another queue has happened.
    /// Ownership: the host keeps the event until a later one of this queue has happened.
    /// Threads: one at a time for each queue.
    pub queue_wait: Option<unsafe extern "C" fn(queue: zehat_queue_t, event: zehat_event_t) -> zehat_status_t>,
    /// Waits for an event, or returns `ZEHAT_NOT_READY` after `nanoseconds`, which may be 0. Once it has happened, the
    /// host sees all that the commands before it wrote. `ZEHAT_ERROR_FAULT` means that it has happened, and that a
    /// kernel faulted since the queue's previous `signal_event`; what those kernels could write is then unspecified.
    /// Ownership: none changes. Threads: any, also several for one event.
    pub host_wait:
        Option<unsafe extern "C" fn(device: zehat_device_t, event: zehat_event_t, nanoseconds: u64) -> zehat_status_t>,
    /// Gives back an event that has happened. `ZEHAT_ERROR_FAULT` reports a fault that no `host_wait` did.
    /// Ownership: ends the handle. Threads: no other call is using the event.
    pub release_event: Option<unsafe extern "C" fn(device: zehat_device_t, event: zehat_event_t) -> zehat_status_t>,

    /// Since 1.1, and optional, as is every entry from here on. Describes the fault that the error text is about.
    /// Ownership: the plugin keeps the strings. Threads: any.
    pub last_fault: Option<unsafe extern "C" fn(fault: *mut zehat_fault_t) -> zehat_status_t>,
    /// Since 1.1. Gives the size of a kernel's machine code, or 0 if the driver does not show it, and copies the code if
    /// `room` holds it. With no room, `code` may be null.
    /// Ownership: none changes. Threads: any.
    pub machine_code: Option<
        unsafe extern "C" fn(
            device: zehat_device_t,
            kernel: zehat_kernel_t,
            code: *mut c_void,
            room: u64,
            bytes: *mut u64,
        ) -> zehat_status_t,
    >,
    /// Since 1.1, together with `elapsed`. Queues a command, with an event that happens when it has run.
    /// Ownership: as for the command; the event is the host's. Threads: one at a time for each queue.
    pub submit_timed: Option<
        unsafe extern "C" fn(
            queue: zehat_queue_t,
            command: *const zehat_command_t,
            event: *mut zehat_event_t,
        ) -> zehat_status_t,
    >,
    /// Since 1.1. When the command of an event from `submit_timed` that has happened began and ended, in nanoseconds on a
    /// clock of the device's, or `ZEHAT_ERROR_UNSUPPORTED`.
    /// Ownership: none changes. Threads: any.
    pub elapsed: Option<
        unsafe extern "C" fn(
            device: zehat_device_t,
            event: zehat_event_t,
            start: *mut u64,
            end: *mut u64,
        ) -> zehat_status_t,
    >,
    /// Since 1.1, together with `replay` and `release_list`. Encodes commands once. After `ZEHAT_ERROR_UNSUPPORTED`, the
    /// host queues them one by one instead.
    /// Ownership: the host's, until `release_list`; it keeps the allocations as long. Threads: any.
    pub record: Option<
        unsafe extern "C" fn(
            device: zehat_device_t,
            commands: *const zehat_command_t,
            count: u64,
            list: *mut zehat_list_t,
        ) -> zehat_status_t,
    >,
    /// Since 1.1. Queues the commands of a list whose earlier replays have all run.
    /// Ownership: the host keeps the list until it has run. Threads: one at a time for each queue and each list.
    pub replay: Option<unsafe extern "C" fn(queue: zehat_queue_t, list: zehat_list_t) -> zehat_status_t>,
    /// Since 1.1. Destroys a list whose replays have all run.
    /// Ownership: ends the handle. Threads: no other call is using the list.
    pub release_list: Option<unsafe extern "C" fn(device: zehat_device_t, list: zehat_list_t) -> zehat_status_t>,
    /// Since 1.1. After `ZEHAT_ERROR_DEVICE_LOST`: `ZEHAT_OK` if none of the queue's commands is running or will run, or
    /// else `ZEHAT_NOT_READY`. It may take some seconds. Once all its queues have stopped, a device's commands count as
    /// run and its events as happened; until then, the host must leak what they use.
    /// Ownership: none changes. Threads: one at a time for each queue.
    pub queue_stopped: Option<unsafe extern "C" fn(queue: zehat_queue_t) -> zehat_status_t>,
}
