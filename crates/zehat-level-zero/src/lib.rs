//! Safe wrappers over Level Zero, one file for each object. They know nothing of zehat's runtime.
//!
//! Users reach them as `zehat::level_zero`, whose documentation has an example and the rules that they keep.

#[macro_use]
mod call;

mod build_options;
mod closed_list;
mod command_list;
mod context;
mod device;
mod diagnosis;
mod driver;
#[allow(missing_docs)]
mod encoder;
mod error;
mod event;
mod event_pool;
mod fill;
mod kernel;
mod memory;
mod module;
#[allow(missing_docs)]
mod process;
mod properties;
#[allow(missing_docs)]
mod release;
#[allow(missing_docs)]
mod spirv_interface;

use release::Ability;

/// What zehat's runtime is built on. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::process::*;
    pub use crate::spirv_interface::{Interface, Parameter};
    pub use crate::{encoder::Encoder, fill::LARGEST_FILL, kernel::launch_local_bytes, release::Ability};
}

pub use build_options::BuildOptions;
pub use closed_list::ClosedList;
pub use command_list::{CommandList, Immediate, Recording};
pub use context::Context;
pub use device::{Device, Engine};
pub use driver::Driver;
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, Timestamps};
pub use event_pool::EventPool;
pub use kernel::{Arg, Kernel};
/// The raw bindings, for the handles that `as_raw` returns.
pub use level_zero_sys as sys;
pub use memory::{Memory, MemoryKind};
pub use module::Module;
pub use properties::{DeviceProperties, FloatAtomics, KernelProperties, QueueGroup};
