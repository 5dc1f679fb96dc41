//! The op model: a kernel as typed, structured operations on scalars, and the passes over it.
//!
//! These types may change in any release. The text form is the stable face.

pub use zehat_compiler::{self as passes, FloatAtomics, MatrixEngine, Shuffles, Target};
pub use zehat_ir::*;
