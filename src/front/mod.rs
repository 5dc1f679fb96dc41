//! From a function's syntax, and the facts that rustc resolved about it, to the op model.

pub(crate) mod resolve;
mod translate;
