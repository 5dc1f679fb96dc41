//! Compiles a kernel of the op model for the host's processor, with Cranelift, and runs it.
//!
//! The code runs a *strip* at a time: neighbouring work-items along x, one in each lane of a few vectors. Where they
//! take different branches, a mask tells which lanes are active. A barrier ends a strip's *turn*: it saves what it
//! still needs in its *frame*, and goes on when the other strips of its group have had theirs.
//!
//! The code is no Rust, so a race between work-items is no undefined behaviour. It stays in bounds because it is made
//! from the very kernel that the proofs are about.
//!
//! These items serve `zehat`, and may change in any release.
#![allow(missing_docs)]

mod analysis;
mod calls;
mod code;
mod context;
mod emit;
mod layout;
mod program;
#[cfg(test)]
mod tests;
mod worker;

pub use code::{CompileError, is_supported};
pub use program::{Argument, Launch, Program, Task};
pub use worker::{Interruption, Output, Worker};
