//! Run kernels written in ordinary Rust on Intel GPUs.

// Lets the macros name this crate from inside it.
extern crate self as zehat;

pub mod backend;
mod error;
mod fault;
mod kernel;
pub mod level_zero;
#[cfg(feature = "unstable-model")]
pub mod model;
#[cfg(not(feature = "unstable-model"))]
#[allow(dead_code, unused_imports, reason = "parts serve only the users of `unstable-model`")]
mod model;
mod settings;

pub use error::{Error, ErrorKind, Result};
pub use fault::{Fault, FaultKind};
