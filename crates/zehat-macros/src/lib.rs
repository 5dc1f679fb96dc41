//! The macros of `zehat`. Use them through that crate.
