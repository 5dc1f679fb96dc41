//! Accelerators, buffers and the dispatch of kernels.
//!
//! From the bottom up: `queue` numbers the commands of each stream, `memory` pools blocks and tracks where contents
//! are, `kernels` compiles and caches, and `compute` puts the three together. The rest is their public face.

mod accelerator;
mod buffer;
mod builder;
mod compute;
mod device;
pub(crate) mod kernels;
pub(crate) mod launch;
mod level_zero;
mod memory;
mod profile;
mod queue;
mod range;
mod statistics;
mod tables;

pub use accelerator::Accelerator;
pub use buffer::{
    AsView, AsViewMut, Buffer, GridView, GridViewMut, Placement, ReadGuard, Storable, View, ViewMut, WriteGuard,
};
pub use builder::Builder;
pub use compute::{ComputeContext, Pending, Recording};
pub use device::{BackendStatus, Device, backends, devices};
pub use kernels::Prepared;
pub use launch::{Closure, Code, Launch, LaunchBuilder, RangeSize, SpirvKernel, TextKernel, Variable};
pub use profile::{Profile, ProfileEntry};
pub use range::NdRange;
pub use statistics::Statistics;

use crate::{Error, ErrorKind};

#[cold]
fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}
