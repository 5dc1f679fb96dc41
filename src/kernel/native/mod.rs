//! What the body that rustc compiles for the `cpu` backend is made of.
//!
//! Work-items share memory that their source sees as `&mut`, so that body never makes a reference to it. Every value
//! keeps the type that it has in the source, but inside a [`Val`], where a reference promises nothing. Every place is
//! a raw address. The macro knows no types, so whatever depends on one is decided here, from its `Shape`, when rustc
//! instantiates the function.
//!
//! # Safety
//!
//! One contract covers every `unsafe fn` in this module: it is called as the macros call it, for a function that
//! rustc has also accepted untouched. Then each [`Place`] is the address of a live value of its type, each [`Val`] that
//! is read is initialised, and a value is only asked to become a type that Rust would convert it to at that point.
//!
//! Functions that generated code calls are `#[inline]`, and their parts `#[inline(always)]`. An unoptimised build then
//! makes one flat function for each operation and type, and shares it among all kernels. An optimised one inlines
//! every helper into its kernel, as on a GPU, so those that can call one are then inlined too.
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "the module has one contract, stated above")]
#![allow(clippy::too_many_arguments, reason = "most are zero-sized, and only name types")]
#![allow(missing_docs, reason = "only generated code names these items")]

pub mod builtin;
mod call;
mod compare;
mod construct;
mod entry;
mod iterate;
mod message;
mod number;
mod operator;
mod place;
mod shape;
mod transfer;
mod work_item;

pub(crate) use call::describe;
pub use call::{Arguments, Given, Lent, Receiver, builtin_receiver, receiver};
pub use compare::Relation;
pub use construct::{array, blank, flag, nothing, put, repeat, truth, variant};
pub(crate) use entry::{Binder, Row};
pub use entry::{NativeEntry, entry};
pub use iterate::{Items, count, cursor, elements, iter, iter_mut, range};
pub use message::Piece;
pub(crate) use number::can_fuse;
pub use operator::is_intrinsic;
pub use place::{Place, Val, constant, copy, promoted, same_field, variable};
pub use shape::{Enum, Enumeration, FieldVisitor, Fields, Native, Record};
pub use transfer::Mode;
pub use work_item::Cx;
pub(crate) use work_item::{Exchange, Host, Meeting, Site, WorkItem};
