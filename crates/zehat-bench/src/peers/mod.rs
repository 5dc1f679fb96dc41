//! The baselines. None of them goes through zehat.

mod clblast;
mod launch;
mod nvidia;
mod opencl;

pub use clblast::ClBlast;
pub use launch::Launch;
pub use nvidia::Nvidia;
pub use opencl::{Memory, OpenCl};

pub const CUBE: &str = include_str!("../../baselines/cube.cl");
pub const SGEMM: &str = include_str!("../../baselines/sgemm.cl");
pub const STREAMS: &str = include_str!("../../baselines/streams.cl");

/// Opens a library for good, since OpenCL drivers run threads and exit hooks of their own.
///
/// # Safety
///
/// As for [`libloading::Library::new`].
unsafe fn open(unix_name: &str, windows_name: &str) -> Option<&'static libloading::Library> {
    // SAFETY: the caller's promise.
    let library = unsafe { libloading::Library::new(if cfg!(windows) { windows_name } else { unix_name }) };
    Some(Box::leak(Box::new(library.ok()?)))
}
