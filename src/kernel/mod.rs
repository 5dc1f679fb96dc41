//! What kernel authors call, and the machinery behind `#[kernel]`.

mod array_at;
mod atomic;
mod context;
mod dot;
mod local;
mod number;
mod record;
pub(crate) mod resolve;
pub mod tile;
mod vector;

pub use array_at::ArrayAt;
pub use atomic::{Atomic, AtomicElement};
pub use context::{Combine, Dim3, KernelContext};
pub use dot::DotProduct;
pub use local::{Local, LocalSlice};
pub use number::{Float, Int, Scalar};
pub use resolve::{DeviceType, Element};
pub use vector::Vector;
