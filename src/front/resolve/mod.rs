//! How generated code hands over what rustc resolved: types, constants and callees.
#![allow(missing_docs, reason = "only generated code names these items")]

mod definition;
mod device_type;
mod element;
mod facts;
mod lookup;
mod slot;
pub mod tree;
mod ty;

pub use definition::{Definition, KernelFn, KernelOptions, definition};
pub use device_type::{ByValue, Comparable, DeviceType, discriminant_bits};
pub use element::{Element, require_element, require_plain_element};
pub(crate) use facts::{Describe, Fact};
pub use facts::{DeviceFn, Facts, Intrinsic};
pub use lookup::{Method, Operator, Refused, TypeOf, Unmarked, UserMethod, associated, method, op};
pub use slot::{Slot, never_called, repeat, same};
pub(crate) use ty::{Compound, CompoundKind, Number, Pointing};
pub use ty::{Field, Type};
