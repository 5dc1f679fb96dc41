//! What is special to the `cpu` backend. The conformance suite and the random kernels cover the language on it.

mod faults;
mod groups;
mod language;
mod soundness;
mod threads;

use std::process::{Command, Output};

use zehat::prelude::*;

fn cpu() -> Accelerator {
    Accelerator::builder().device("cpu").build().unwrap()
}

/// Runs `body` in a process of its own, as the test of this name, and gives what that printed. In that process it
/// gives nothing.
fn in_child(test: &str, body: impl FnOnce()) -> Option<[String; 2]> {
    const MARK: &str = "ZEHAT_TEST_CHILD";
    if std::env::var_os(MARK).is_some() {
        body();
        return None;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let Output { status, stdout, stderr } =
        child.args([test, "--exact", "--nocapture"]).env(MARK, "1").output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success() && stdout.contains("1 passed"), "{stdout}{stderr}");
    Some([stdout, stderr])
}
