//! The `opencl` backend through the public API, on real drivers and on mock ones.
#![cfg(target_os = "linux")]

#[path = "../support/rig.rs"]
mod rig;

mod choice;
mod failures;
mod on_gpu;
mod real;
mod support;
