use std::process::Command;

use crate::{Run, ZEHAT, folder, rig, zehat};

/// A case with one small kernel.
const CASE: &str = "launch/ids";

#[test]
fn a_right_device_passes_and_the_report_is_the_output() {
    let mut selftest = zehat("selftest --device check --report report.txt");
    let expected = ["self-test on", "ZEHAT_TUNING", "check:0", "local memory", CASE, "1 passed, 0 failed"];
    let finished = selftest.arg(CASE).ends(0, &expected);
    assert_eq!(std::fs::read_to_string(folder().join("report.txt")).unwrap(), finished.stdout);
    assert_eq!(finished.stderr, "", "there is no progress bar without a terminal");

    let report = zehat("selftest -d check").arg(CASE).json(0);
    assert_eq!((&report["cases"][0]["name"], &report["cases"][0]["outcome"]), (&CASE.into(), &"passed".into()));
}

#[test]
fn mistakes_are_found_before_anything_runs() {
    zehat("selftest --list").ends(0, &[CASE]);
    zehat("selftest -d check no-such-case").arg(CASE).ends(2, &["\"no-such-case\"", "--list"]);
    zehat("selftest -d check --report no/such/folder").ends(2, &["cannot write no/such/folder"]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_driver_that_fails_or_hangs_is_reported() {
    let mut selftest = zehat("selftest -d level-zero");
    selftest.arg(CASE).ends(0, &["1 passed"]);
    selftest.env("ZE_CPU_FAIL", "zeModuleCreate:1+:DEVICE_LOST").ends(1, &["FAILED", "zeModuleCreate", "ZE_CPU_FAIL"]);
    selftest.envs([("ZE_CPU_FAIL", ""), ("ZE_CPU_STALL", "1"), ("ZEHAT_TIME_LIMIT", "50ms")]).ends(1, &["time limit"]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_terminal_gets_a_progress_bar() {
    let mut in_terminal = Command::new("script");
    in_terminal.args(["-qec", "stty cols 100; \"$ZEHAT\" selftest -d check \"$CASE\"", "/dev/null"]);
    in_terminal.envs([("ZEHAT", ZEHAT), ("CASE", CASE), ("TERM", "xterm")]).ends(0, &["░ 0/1", "1 passed"]);
}

/// Intel's driver executes nothing in null mode.
#[test]
#[ignore = "needs the rig"]
fn rig_build_a_device_that_computes_nothing_fails() {
    let report = zehat("selftest").arg(CASE).json(1);
    assert_eq!((&report["passed"], &report["failed"]), (&0.into(), &1.into()), "on {}", rig::target());
    zehat("selftest --compile-only").arg(CASE).ends(0, &["1 built and not run"]);
}
