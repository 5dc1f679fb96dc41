//! From a launch to a compiled kernel with its groups and arguments.
//!
//! There are three levels of cache. The process records each Rust kernel once. An accelerator compiles each variant
//! once. A [`Workspace`] belongs to one compute at a time, so a warm dispatch finds its kernel with no lock.

mod cache;
mod compile;
mod dump;
mod groups;
#[cfg(feature = "unstable-model")]
pub mod hosted;
mod launcher;
mod matrix_engine;
mod prepared;
mod private_memory;
mod retired;
mod workspace;

pub(super) use cache::Kernels;
pub(crate) use compile::{Compiled, Compiler, FaultArguments};
pub(crate) use dump::Dump;
pub(crate) use groups::{GroupRules, Groups};
pub use prepared::Prepared;
pub(super) use workspace::{Resolved, Workspace};
