//! The driver as Intel's loader presents it: it computes, and each of its checks fires.
#![cfg(target_os = "linux")]

#[path = "../../../../tests/support/rig.rs"]
mod rig;
#[path = "../../../../tests/support/ze_cpu.rs"]
mod ze_cpu;

#[macro_use]
mod gpu;

mod rig_cpu {
    mod control;
    mod memory;
    mod misuse;
    mod order;
    mod pose;
    mod work;
}
