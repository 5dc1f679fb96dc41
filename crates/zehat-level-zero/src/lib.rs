//! Safe wrappers over Level Zero, for those who bring their own SPIR-V.
//!
//! ```no_run
//! # mod zehat { pub use zehat_level_zero as level_zero; }
//! use zehat::level_zero::{Arg, BuildOptions, CommandList, Context, Device, Engine, Memory, MemoryKind, Module};
//! # let spirv: Vec<u32> = Vec::new();
//!
//! let context = Context::new(&Device::all()?[0])?;
//! // SAFETY: the module is valid SPIR-V.
//! let module = unsafe { Module::from_spirv(&context, &spirv, &BuildOptions::new())? };
//! let mut kernel = module.kernel("square")?;
//! kernel.set_group_size([64, 1, 1])?;
//!
//! let mut data = Memory::new(&context, MemoryKind::Shared, 256 * 4)?;
//! let mut list = CommandList::immediate(&context, Engine::Compute)?;
//! // SAFETY: each of the 256 work-items touches only its own element of `data`.
//! unsafe { list.launch(&mut kernel, [4, 1, 1], &[Arg::memory(&data)])? };
//! list.synchronize(None)?;
//! println!("{}", data.as_mut_slice::<f32>()?[0]);
//! # Ok::<(), zehat::level_zero::Error>(())
//! ```
//!
//! - **Ownership.** Every object keeps its parent alive, and a list co-owns whatever its commands use until they are
//!   known to have finished. Objects may be dropped in any order. Work that will not finish is leaked, never freed.
//! - **Order.** The commands of one list run one after another, on every driver.
//! - **Loss.** Once a device is lost, every call on its [`Context`] returns that error. With Intel's driver it
//!   stays lost until the process ends.
//! - **Exit.** No call reaches the driver after the process has begun to exit. A forked child cannot use the driver.
//! - **`unsafe`** marks what cannot be checked: a module's contents, what a kernel does, and foreign handles.
//!
//! `ZEHAT_LEVEL_ZERO_LOADER` names the loader's file, if it is not where the system looks.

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
