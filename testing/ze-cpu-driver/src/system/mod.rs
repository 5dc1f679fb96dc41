//! What the driver needs of the operating system.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod this;

pub use this::*;
