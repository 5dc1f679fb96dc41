//! Run kernels written in ordinary Rust on Intel GPUs.
//!
//! ```
//! use zehat::prelude::*;
//!
//! #[kernel]
//! fn scale(kc: &KernelContext, factor: f32, data: &mut [f32]) {
//!     data[kc.global_id().x] *= factor;
//! }
//!
//! let acc = Accelerator::new()?;
//! let mut data = acc.buffer_from(&[1.0, 2.0, 3.0])?;
//! acc.compute(|cc| cc.dispatch(NdRange::d1(3), scale(2.0, &mut data)))?;
//! assert_eq!(data.to_vec()?, [2.0, 4.0, 6.0]);
//! # Ok::<(), zehat::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Write a kernel | [`macro@kernel`], [`macro@device`], [`KernelContext`] |
//! | Run it | [`Accelerator`], [`Buffer`], [`ComputeContext`], [`NdRange`] |
//! | Multiply, reduce, scan, sort or transform | [`ops`] |
//! | Bring your own SPIR-V | [`level_zero`] |
//! | Add a backend | [`backend`] |
//!
//! The manual is in the package's `docs` folder.

// Lets the macros name this crate from inside it.
extern crate self as zehat;

pub mod backend;
mod error;
mod front;
mod lang;
pub mod level_zero;
#[cfg(doctest)]
mod manual;
#[cfg(feature = "unstable-model")]
pub mod model;
pub mod ops;
mod runtime;
mod settings;
mod tuning;

use zehat_level_zero::__private::{exit_gate, fork, load_failure};

pub use error::{Error, ErrorKind, Result};
pub use front::resolve::{BufferElement, DeviceType, Element};
pub use lang::tile;
pub use lang::{ArrayAt, Atomic, AtomicElement, Combine, Dim3, DotProduct, KernelContext, Local, LocalSlice};
pub use lang::{Float, FloatMath, Foreign, Int, Scalar, Vector};
pub use lang::{Grid, GridMut};
#[cfg(feature = "unstable-model")]
pub use runtime::kernels::hosted;
pub use runtime::{Accelerator, BackendStatus, Builder, ComputeContext, Device, NdRange, backends, devices};
pub use runtime::{AsView, AsViewMut, Buffer, Placement, ReadGuard, Storable, View, ViewMut, WriteGuard};
pub use runtime::{Closure, Code, GridView, GridViewMut};
pub use runtime::{Launch, LaunchBuilder, Pending, Prepared, RangeSize, Recording, SpirvKernel, TextKernel, Variable};
pub use runtime::{Profile, ProfileEntry, Statistics};
#[cfg(feature = "unstable-model")]
pub use zehat_compiler::codegen;
#[doc(inline)]
pub use zehat_ir::{Fault, FaultKind};
pub use zehat_macros::{Argument, DeviceType, Element, closure, device, kernel, launch};
pub use {bytemuck::Pod, half::bf16, half::f16, num_complex::Complex};

/// Declares the module that `zehat_build::import` was given in `build.rs`, and lets kernels call its `pub fn`s.
///
/// `docs/importing.md` tells how.
#[macro_export]
macro_rules! import {
    ($name:ident) => {
        ::core::include!(::core::concat!(
            ::core::env!("OUT_DIR", "`import!` needs a `build.rs` that calls `zehat_build::import`"),
            "/zehat/",
            ::core::stringify!($name),
            ".rs"
        ));
    };
}

/// What a program that writes and runs kernels needs: `use zehat::prelude::*;`.
pub mod prelude {
    pub use crate::{Accelerator, ComputeContext, Launch, NdRange, Pending, Recording, Variable};
    pub use crate::{Argument, DeviceType, Element, Grid, GridMut, closure, device, kernel, launch};
    pub use crate::{ArrayAt, Atomic, AtomicElement, Combine, Dim3, DotProduct, KernelContext, Local, LocalSlice};
    pub use crate::{AsView, AsViewMut, Buffer, Placement, View, ViewMut};
    pub use crate::{Float, Int, Pod, Scalar, Vector, bf16, f16};
}

/// What the macros' output refers to. It may change in any release, and is safe only as they use it.
#[doc(hidden)]
pub mod __private {
    pub use bytemuck::{Pod, Zeroable};
    pub use zehat_macros::imported;

    pub use crate::front::resolve::*;
    pub use crate::lang::builtins::{GenericOrd, GenericPartialOrd, standard, twins as builtins};
    pub use crate::runtime::launch::{Arguments, bind_scalars, launch, refused_launch};
    pub use crate::runtime::launch::{BindNumber, BindSlice, BindSliceMut, BindValue};
    pub use crate::runtime::launch::{CodeOnce, Given, captures, closure, in_place};
}
