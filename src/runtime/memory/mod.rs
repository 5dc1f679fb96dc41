//! Untyped memory: the pool, and the tracking of where a buffer's contents are.

mod block;
mod device_access;
mod host_access;
mod pool;
mod storage;

pub(crate) use block::Block;
pub(crate) use device_access::{Access, Claim, Job, Right, run};
pub(crate) use host_access::STAGING_BYTES;
pub(crate) use pool::{FirstUse, Pool};
pub(crate) use storage::{Initially, Storage};

/// What every allocation of a driver is aligned to.
pub(crate) const BLOCK_ALIGN: usize = 64;
