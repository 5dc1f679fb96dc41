//! Accelerators, buffers, computes and recordings, as a user sees them.
//!
//! Most tests are functions of an accelerator, which `everywhere` runs on each backend and kind of memory.

mod allocations;
mod arrays;
mod buffers;
mod computes;
#[cfg(target_arch = "x86_64")]
mod cpu_compilers;
mod dropped_kernels;
mod elements;
mod everywhere;
mod faults;
#[cfg(unix)]
mod forks;
mod gate;
mod groups;
mod indirect;
mod kernels;
mod model;
mod printing;
mod private_memory;
mod profiles;
mod recordings;
mod refusals;
#[path = "../support/rig.rs"]
mod rig;
mod settings;
mod soundness;
mod streams;
mod transfers;
#[path = "../support/ze_cpu.rs"]
mod ze_cpu;

use std::path::PathBuf;

use zehat::ErrorKind;
use zehat::prelude::*;

fn on(device: &str) -> Accelerator {
    Accelerator::builder().device(device).build().unwrap()
}

/// Asserts that a call failed in this way, with each of `words` in its message.
#[track_caller]
fn refused<T>(result: zehat::Result<T>, kind: ErrorKind, words: &[&str]) {
    let Err(error) = result else { panic!("it was accepted, and should say {words:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "`{error}` should say {words:?}");
}

fn counting(len: u32) -> Vec<u32> {
    (0..len).collect()
}

/// An empty folder of this process's own.
fn folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("runtime-{name}-{}", std::process::id()));
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
