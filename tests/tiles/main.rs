//! Matrix tiles, through every layer.

mod model;
mod self_test;

#[path = "../support/rig.rs"]
mod rig;
