//! The part of Rust that kernels may use, as a tree with its names resolved and its sugar removed.

mod builtins;
mod calls;
mod expressions;
mod format;
mod items;
mod iterators;
mod macros;
mod patterns;
mod scope;
mod statements;
mod tree;

pub use builtins::{is_builtin_method, is_primitive, method_key};
pub use expressions::is_compound_assignment;
pub use scope::parse_body;
pub use tree::*;
