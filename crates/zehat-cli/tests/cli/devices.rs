use serde_json::json;

use crate::{Run, rig, zehat};

#[test]
fn a_backend_with_no_device_says_why_and_what_to_do() {
    let without_loader = |words| {
        let mut command = zehat(words);
        command.env("ZEHAT_LEVEL_ZERO_LOADER", "no-such-loader");
        command
    };
    let expected = ["level-zero  no device", "cannot open the Level Zero loader", "Install ", "check:0", "by default"];
    without_loader("devices").ends(0, &expected);
    without_loader("devices Level-Zero").ends(3, &["Install "]);
    without_loader("devices vulkan").ends(2, &["level-zero, opencl"]);

    let listed = without_loader("devices").env("ZEHAT_DEVICE", "check").json(0);
    assert_eq!((&listed["backends"][0]["devices"], &listed["default"]), (&json!([]), &json!("check:0")));
    assert!(listed["backends"][0]["problem"].as_str().unwrap().contains("no-such-loader"));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_lists_each_device_or_the_missing_driver() {
    zehat("devices").env("ZE_CPU_DEVICES", "2").ends(0, &["level-zero:1", "opencl:0", "use level-zero:0 by default"]);
    zehat("devices").env("ZE_ENABLE_ALT_DRIVERS", "none.so").ends(0, &["Level Zero found no GPU.\n"]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_build_shows_limits_and_features() {
    let is_bmg = rig::target() == "bmg";
    let device = &zehat("devices level-zero").json(0)["backends"][0]["devices"][0];
    assert_eq!(device["family"], if is_bmg { "bmg" } else { "dg2" });
    assert_eq!(device["features"]["f64"], is_bmg);
    assert_eq!(device["features"]["matrix_engines"], rig::target() != "old");
    assert_eq!(device["sub_group_sizes"][0], 16);
    zehat("devices level-zero").ends(0, &["discrete GPU", "SPIR-V 1.", "sub-groups     16,"]);
}
