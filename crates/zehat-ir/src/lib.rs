//! The op model: a kernel as typed, structured operations on scalars.
//!
//! Helpers are inlined and structs, tuples, vectors and references are taken apart before a kernel gets here, so there
//! are no calls, aggregates or pointers. That keeps the generators, the interpreter and the proofs small.
//!
//! These types may change in any release. The text form is the stable face.
#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod arena;
mod builder;
pub mod eval;
mod fault;
pub mod format;
mod kernel;
mod op;
mod operators;
pub mod text;
mod tile;
mod types;
mod verify;
mod walk;

pub use arena::{Arena, Handle};
pub use builder::Builder;
pub use fault::{Fault, FaultKind};
pub use kernel::*;
pub use op::*;
pub use operators::{BinaryOp, Class, Operator, UnaryOp};
pub use tile::*;
pub use types::{Constant, Type};
pub use verify::{Verified, VerifyError, limits};
pub use walk::{any_op, walk, walk_mut};
