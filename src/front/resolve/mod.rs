//! How generated code hands over what rustc resolved: types, constants and callees.
#![allow(missing_docs, reason = "only generated code names these items")]

mod call;
mod cloning;
mod comparison;
mod definition;
mod device_type;
mod element;
mod facts;
mod function;
mod gate;
mod implicit;
mod imported;
mod iterates;
mod layout;
pub mod macros;
mod missing;
mod number_types;
mod operator;
mod privacy;
pub mod require;
mod route;
mod search;
mod shape;
mod slot;
mod standard_types;
mod text;
pub mod tree;
mod tried;
mod ty;

pub use call::*;
pub use cloning::*;
pub use comparison::*;
pub use definition::{Closures, Definition, KernelFn, KernelOptions, definition};
pub use device_type::{ByValue, DeviceType, are_distinct, discriminant_bits, scalars_or_zeros};
pub use element::*;
pub use facts::{Describe, DeviceFn, Fact, Facts};
pub use function::*;
pub use gate::*;
pub use implicit::*;
pub use imported::*;
pub use iterates::*;
pub use layout::*;
pub use macros::unmarked;
pub use missing::*;
pub use operator::{ConvertsInto, Numeric, Operand, Operator, Position, op};
pub use privacy::Privacy;
pub use require::Struct;
pub use route::*;
pub use search::{Vacant, search, vacant};
pub use shape::*;
pub(crate) use shape::{OPTION, RESULT};
pub use slot::*;
pub use text::Tree;
pub use tried::*;
pub(crate) use ty::{Code, Compound, CompoundKind, Form, Number, Pointing};
pub use ty::{Type, Variant, Variants};
pub use zehat_macros::resume;

/// An inherent method is preferred to a trait's, but only where its bounds hold. So with these in scope, a call asks
/// rustc whether a type has a trait.
pub mod fallbacks {
    pub use super::call::Receiver as _;
    pub use super::cloning::{ClonedOtherwise as _, CopiedOnly as _, NotCloned as _};
    pub use super::comparison::Incomparable as _;
    pub use super::gate::{Faultless as _, Unwelcome as _};
    pub use super::implicit::{AnyOperands as _, HasNoDrop as _};
    pub use super::iterates::Lacking as _;
    pub use super::missing::{Allocates as _, Miscounted as _, Present as _};
    pub use super::require::{NoContext as _, NotOfFloats as _};
    pub use super::route::{NoField as _, OfHiddenType as _, Uncoercible as _};
    pub use super::shape::{ByShape as _, Shapeless as _, Unevaluated as _};
    pub use super::tried::Converted as _;
}
