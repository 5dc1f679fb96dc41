//! How generated code hands over what rustc resolved: types, constants and callees.
#![allow(missing_docs, reason = "only generated code names these items")]

mod call;
mod definition;
mod device_type;
mod element;
mod facts;
mod implicit;
pub mod macros;
mod operator;
pub mod require;
mod slot;
mod text;
pub mod tree;
mod ty;

pub use call::{Call, InKernels, Refused, Takes, ThroughDeref, Unmarked, Vacant, takes, vacant, way};
pub use definition::{Definition, KernelFn, KernelOptions, definition};
pub use device_type::{ByValue, DeviceType, are_distinct, discriminant_bits};
pub use element::{Element, require_element, require_plain_element};
pub use facts::{Describe, DeviceFn, Fact, Facts};
pub use implicit::*;
pub use operator::{Operator, op};
pub use require::{HasField, Struct};
pub use slot::*;
pub use text::Tree;
pub(crate) use ty::{Compound, CompoundKind, Number, Pointing};
pub use ty::{Field, Type, Variants};
