//! The part of Rust that kernels may use, as a tree with its names resolved and its sugar removed.

mod calls;
mod closures;
mod coercions;
mod expressions;
mod format;
mod imports;
mod macros;
mod names;
mod paths;
mod patterns;
mod places;
mod scope;
mod statements;
mod tree;

pub use closures::{Capture, parse_closure};
pub use expressions::peel;
pub use macros::{is_standard_macro, matches_arguments};
pub use names::{is_method_of_numbers, is_primitive, is_spelled_as_function, listed};
pub use scope::{hygiene, parse_body};
pub use statements::is_mark;
pub use tree::*;
