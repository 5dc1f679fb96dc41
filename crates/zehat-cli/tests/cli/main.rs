//! The `zehat` command, as a user runs it.

#[path = "../../../../tests/support/rig.rs"]
mod rig;

mod devices;
mod inspect;
mod measure;
mod selftest;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const ZEHAT: &str = env!("CARGO_BIN_EXE_zehat");

/// The command with these words, in a folder of the calling test's own.
fn zehat(words: &str) -> Command {
    let mut command = rig::program(ZEHAT);
    command
        .args(words.split_whitespace())
        .current_dir(folder())
        .env_remove("ZEHAT_DEVICE")
        .env("ZEHAT_TUNING", "tuning");
    command
}

fn folder() -> PathBuf {
    let (test, target) = (std::thread::current().name().unwrap().replace(':', "-"), std::env::var("ZEHAT_RIG_TARGET"));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli").join(target.unwrap_or_default()).join(test);
    thread_local!(static FRESH: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    if !FRESH.replace(true) {
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
    }
    folder
}

trait Run {
    /// Asserts the exit code, and that each of `words` is printed.
    fn ends(&mut self, code: i32, words: &[&str]) -> rig::Finished;

    /// Asserts the exit code, and that the output is one document which tells of an error just when there is one.
    fn json(&mut self, code: i32) -> Value;
}

impl Run for Command {
    #[track_caller]
    fn ends(&mut self, code: i32, words: &[&str]) -> rig::Finished {
        let finished = rig::run(self, rig::TIME_LIMIT);
        let printed = format!("{}{}", finished.stdout, finished.stderr);
        assert_eq!(finished.status.code(), Some(code), "{printed}");
        words.iter().for_each(|words| assert!(printed.contains(words), "no {words:?} in:\n{printed}"));
        finished
    }

    #[track_caller]
    fn json(&mut self, code: i32) -> Value {
        let document: Value = serde_json::from_str(&self.arg("--json").ends(code, &[]).stdout).unwrap();
        assert_eq!(document["error"].is_string(), code != 0, "{document:#}");
        document
    }
}

#[test]
fn help_covers_every_command_and_the_manual_every_option() {
    let manual = include_str!("../../../../docs/cli.md");
    let commands = ["devices", "selftest", "bench", "tune", "inspect"];
    zehat("--help").ends(0, &commands);
    zehat("--version").ends(0, &[env!("CARGO_PKG_VERSION")]);
    for command in commands {
        let help = zehat(command).arg("--help").ends(0, &["--json"]).stdout;
        let options = help.split_whitespace().filter(|word| word.starts_with("--"));
        options.map(|word| word.trim_end_matches('.')).for_each(|word| assert!(manual.contains(word), "{word}"));
    }
}

#[test]
fn mistakes_have_their_exit_codes() {
    zehat("").ends(2, &["Usage:", "Exit codes:"]);
    zehat("device").ends(2, &["'devices'"]);
    zehat("selftest --device nowhere").ends(2, &["no backend has that name", "`check`"]);
    zehat("tune --device check").env("ZEHAT_STREAMS", "many").ends(2, &["ZEHAT_STREAMS"]);
    assert!(zehat("bench --device check:7").json(3)["error"].as_str().unwrap().contains("no such device"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_pipe_is_no_failure_and_a_full_disk_is_one() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = zehat("selftest --list").stdout(writer).output().unwrap();
    assert!(closed.status.success() && closed.stderr.is_empty(), "{closed:?}");
    let full = zehat("selftest --list").stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(full.status.code(), Some(1), "{full:?}");
}
