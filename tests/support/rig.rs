//! Child processes for tests: the current test again with other variables, a built program, or a tool of the rig.
//!
//! Include it with `#[path = "../support/rig.rs"] mod rig;`.
#![allow(dead_code, reason = "each test binary uses a different part")]

use std::cell::Cell;
use std::env;
use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// How long [`isolate`] lets a child run.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);

/// What `ze-cpu-driver` prints before each violation.
const VIOLATION: &str = "ze-cpu-driver: violation";
const CASE: &str = "ZEHAT_TEST_CASE";
const CASE_STARTED: &str = "[isolated case started]";

/// The target given to `scripts/rig run`. Panics outside the rig.
pub fn target() -> String {
    env::var("ZEHAT_RIG_TARGET").expect("this test must run under `scripts/rig run TARGET cargo test`")
}

/// The running test binary. Under the rig, `current_exe()` names the dynamic loader instead.
pub fn test_binary() -> PathBuf {
    match env::var_os("ZEHAT_RIG_START") {
        Some(_) => env::args_os().next().expect("a program name").into(),
        None => env::current_exe().expect("the path of the test binary"),
    }
}

/// A command that starts `path` with the rig's libraries, or plainly outside the rig.
pub fn program(path: impl AsRef<OsStr>) -> Command {
    let Ok(start) = env::var("ZEHAT_RIG_START") else { return Command::new(path) };
    let mut words = start.split(' ');
    let mut command = Command::new(words.next().expect("a dynamic loader"));
    command.args(words).arg(path);
    command
}

/// A command that starts a tool of the rig, such as `spirv-val`, `spirv-as`, `spirv-dis` or `ocloc`.
pub fn tool(name: &str) -> Command {
    let folder = env::var_os("ZEHAT_RIG_TOOLS").expect("this test must run under `scripts/rig run TARGET cargo test`");
    let exact = Path::new(&folder).join(name);
    if exact.exists() {
        return program(exact);
    }
    // ocloc's file name ends in its version.
    let mut files = std::fs::read_dir(&folder).expect("the rig's tools").flatten();
    let versioned = files.find(|file| file.file_name().to_string_lossy().starts_with(&format!("{name}-")));
    program(versioned.unwrap_or_else(|| panic!("the rig has no tool `{name}`")).path())
}

/// A command that runs the one test with the full path `name`, ignored or not, from the running binary.
pub fn test(name: &str) -> Command {
    let mut command = program(test_binary());
    command.args([name, "--exact", "--include-ignored", "--nocapture"]);
    command
}

/// How a child ended and what it printed.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Panics, showing the child's output, unless it succeeded.
    #[track_caller]
    pub fn assert_success(&self) -> &Self {
        assert!(self.status.success(), "the child ended with {}\n{}\n{}", self.status, self.stdout, self.stderr);
        self
    }
}

/// Runs `command` to its end. Panics if that takes longer than `limit` or if `ze-cpu-driver` ended it for a violation,
/// so that a test which expects a failure cannot mistake either for it.
#[track_caller]
pub fn run(command: &mut Command, limit: Duration) -> Finished {
    let finished = run_allowing_violations(command, limit);
    assert!(!finished.stderr.contains(VIOLATION), "the child misused Level Zero\n{}", finished.stderr);
    finished
}

/// [`run`], for the tests of the driver's own checks.
#[track_caller]
pub fn run_allowing_violations(command: &mut Command, limit: Duration) -> Finished {
    fn read_all(mut pipe: impl Read + Send + 'static) -> thread::JoinHandle<String> {
        thread::spawn(move || {
            let mut bytes = Vec::new();
            pipe.read_to_end(&mut bytes).expect("the child's output");
            String::from_utf8_lossy(&bytes).into_owned()
        })
    }

    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let stdout = read_all(child.stdout.take().expect("a pipe"));
    let stderr = read_all(child.stderr.take().expect("a pipe"));
    let started = Instant::now();
    let mut timed_out = false;
    while !timed_out && child.try_wait().expect("the child's status").is_none() {
        thread::sleep((started.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)));
        timed_out = started.elapsed() > limit && child.kill().is_ok();
    }
    let status = child.wait().expect("the child's status");
    let (stdout, stderr) = (stdout.join().expect("a reader"), stderr.join().expect("a reader"));
    assert!(!timed_out, "{command:?} still ran after {limit:?}\n{stdout}\n{stderr}");
    Finished { status, stdout, stderr }
}

/// Runs `body` in a process of its own with `variables` set, and fails the test if it fails.
///
/// Use it for settings that are read once per process, and for counts that other tests would disturb. The child runs
/// the calling test from its start and skips the other calls of `isolate`, so a test may loop over settings, in an
/// order that is the same in each run. Call it on the test's own thread.
#[track_caller]
pub fn isolate(variables: &[(&str, &str)], body: impl FnOnce()) {
    if let Some(finished) = isolated(variables, body) {
        let Finished { status, stdout, stderr } = finished;
        assert!(status.success(), "with {variables:?} the test ended with {status}\n{stdout}\n{stderr}");
    }
}

/// Whether this process is a child of [`isolate`], which may skip preparations that its parent has made.
pub fn is_isolated() -> bool {
    env::var_os(CASE).is_some()
}

/// [`isolate`], but returns how the child ended instead of judging it. In a child it returns `None`.
#[track_caller]
pub fn isolated(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<Finished> {
    thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });
    let case = CALLS.replace(CALLS.get() + 1).to_string();
    if let Ok(wanted) = env::var(CASE) {
        if wanted == case {
            println!("{CASE_STARTED}");
            body();
            assert_eq!((CALLS.get() - 1).to_string(), case, "`isolate` cannot be nested");
            std::process::exit(0);
        }
        return None;
    }
    let mut command = test(thread::current().name().expect("the thread of a test"));
    let finished = run_allowing_violations(command.env(CASE, case).envs(variables.iter().copied()), TIME_LIMIT);
    assert!(finished.stdout.contains(CASE_STARTED), "the child never reached its case\n{finished:#?}");
    Some(finished)
}
