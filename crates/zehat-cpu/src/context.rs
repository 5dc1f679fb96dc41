//! What the generated code and the Rust around it tell each other.

use std::sync::atomic::AtomicBool;

use zehat_ir::Message;

/// Runs the work-items from `[x, y, z]` up to `x_end`, which are whole strips. If they cooperate, it runs the group
/// with that id instead.
pub(crate) type Entry = unsafe extern "C" fn(context: *mut Context<'_>, x: u64, y: u64, z: u64, x_end: u64) -> u32;

/// What an [`Entry`] returns, unless a check failed.
pub(crate) mod status {
    pub const DONE: u32 = 0;
    pub const STOPPED: u32 = 1;
    /// Plus the number of the check that failed.
    pub const FAULT: u32 = 2;
}

#[repr(C)]
pub(crate) struct Context<'a> {
    /// A scalar's bits or a memory's address, for each parameter.
    pub arguments: *const u64,
    /// The local memories that the kernel declares.
    pub local: *mut u8,
    /// One for each strip of a group if they cooperate, or else just one.
    pub frames: *mut u8,
    pub stop: &'a AtomicBool,
    pub local_size: [u64; 3],
    pub group_count: [u64; 3],
    /// After a fault, the work-item's id and the values of the check.
    pub fault: [u64; 3 + Message::MAX_FAULT_VALUES],
    pub printer: &'a mut dyn FnMut(&str, bool),
}
