//! The Level Zero wrappers and backend, on `ze-cpu-driver` (`rig_cpu`) and on Intel's GPU driver (`rig_gpu`).

#[path = "../support/rig.rs"]
mod rig;
#[path = "../support/ze_cpu.rs"]
mod ze_cpu;

mod discovery;
mod exit;
mod fixture;
mod foreign;
mod interop;
mod kernels;
mod releases;
mod runtime;
mod runtime_failing;
mod runtime_on_gpu;
mod sweep;
mod wrappers;
mod wrappers_failing;
mod wrappers_on_gpu;
