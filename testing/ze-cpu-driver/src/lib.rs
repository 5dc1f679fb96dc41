//! A Level Zero driver for tests. Intel's loader loads it, and it runs SPIR-V on Intel's OpenCL CPU runtime.
//!
//! It is stricter than hardware, so that a program which passes here does not depend on luck: work runs as late and as
//! far out of order as the specification allows (`schedule`), memory is poisoned and fenced (`pages`), and each misuse
//! is a violation that ends the process (`violation`). `docs/testing.md` lists the checks and the settings.
#![cfg(any(target_os = "linux", windows))]

#[macro_use]
mod violation;

mod api;
mod call;
mod clock;
mod command;
mod control;
mod ffi;
mod objects;
mod opencl;
mod pages;
mod reflect;
mod release;
mod schedule;
mod settings;
mod system;
mod tables;

/// What a function of the API does: its value, or the code it fails with.
type Outcome<T = ()> = Result<T, level_zero_sys::ze_result_t>;
