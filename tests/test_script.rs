//! `scripts/test` fails where it would otherwise check nothing.
#![cfg(target_os = "linux")]

#[path = "support/rig.rs"]
mod rig;

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Runs the leg `plain` with a cargo that has one ignored test, and says that `passed` others pass.
fn plain_leg(ignored: &str, passed: u32) -> rig::Finished {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let folder = folder.join(format!("cargo-{ignored}-{passed}"));
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    symlink(root.join("tests/support/pretend-cargo"), folder.join("cargo")).unwrap();
    let mut script = Command::new(root.join("scripts/test"));
    script.env("PATH", format!("{}:{}", folder.display(), env::var("PATH").unwrap()));
    rig::run(script.arg("plain").env("IGNORED", ignored).env("PASSED", passed.to_string()), rig::TIME_LIMIT)
}

#[test]
fn a_leg_must_run_a_test() {
    plain_leg("rig_cpu_sums", 10).assert_success();
    let empty = plain_leg("rig_cpu_sums", 0);
    assert!(!empty.status.success() && empty.stderr.contains("plain ran no test"), "{empty:#?}");
}

#[test]
fn an_ignored_test_must_have_a_leg() {
    let stray = plain_leg("slow_sums", 1);
    assert!(!stray.status.success() && stray.stderr.contains("no leg runs slow_sums"), "{stray:#?}");
}
