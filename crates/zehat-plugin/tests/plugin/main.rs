//! Backends from outside zehat, and zehat's backend in other hosts.

mod client;
mod header;
mod hosts;
mod loading;
mod misuse;
mod model_text;
#[path = "../../../../tests/support/rig.rs"]
mod rig;
mod runtime;
mod rust_backend;
#[path = "../../../../tests/support/ze_cpu.rs"]
mod ze_cpu;

use std::path::{Path, PathBuf};
use std::process::Command;

const MATMUL: &str = include_str!("../../examples/matmul.zehat");

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// Cargo builds it beside the test.
fn our_plugin() -> PathBuf {
    std::path::absolute(rig::test_binary().with_file_name(libloading::library_filename("zehat_plugin"))).unwrap()
}

/// Compiles a C file of this crate, with every warning an error.
fn cc(source: &str, output: &str, options: &[&str]) -> PathBuf {
    // Renamed into place, since a child of the test may build it again while its parent has it loaded.
    let (unfinished, output) = (scratch(&format!("{output}.{}", std::process::id())), scratch(output));
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I"]).arg(in_crate("include"));
    rig::run(cc.arg(in_crate(source)).arg("-o").arg(&unfinished).args(options), rig::TIME_LIMIT).assert_success();
    std::fs::rename(unfinished, &output).unwrap();
    output
}

#[track_caller]
fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "not all of {parts:?} are in: {text}");
}
