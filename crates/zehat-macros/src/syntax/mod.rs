//! The part of Rust that kernels may use, as a tree with its names resolved and its sugar removed.

mod calls;
mod coercions;
mod expressions;
mod format;
mod iterators;
mod macros;
mod names;
mod patterns;
mod scope;
mod statements;
mod tree;

pub use names::is_primitive;
pub use scope::parse_body;
pub use tree::*;
