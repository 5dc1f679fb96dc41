//! Safe wrappers over Level Zero, for those who bring their own SPIR-V.
//!
//! ```no_run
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

/// The raw bindings, for the handles that `as_raw` returns.
#[doc(no_inline)]
pub use zehat_level_zero::sys;
#[doc(inline)]
pub use zehat_level_zero::{
    Arg, BuildOptions, ClosedList, CommandList, Context, Device, DeviceProperties, Driver, Engine, Error, ErrorKind,
    Event, EventPool, FloatAtomics, Immediate, Kernel, KernelProperties, Memory, MemoryKind, Module, QueueGroup,
    Recording, Result, Timestamps,
};
