//! Runs the suite on every backend, and tests the kit itself.

mod kit;
mod other_crate;
#[path = "../../../../tests/support/rig.rs"]
mod rig;

use std::path::Path;
use std::time::Duration;

use zehat::Accelerator;
use zehat::backend::CheckBackend;
use zehat_conformance::{Outcome, Report, Suite};

fn named(device: &str) -> Accelerator {
    Accelerator::builder().device(device).build().unwrap()
}

/// These devices have every feature, so none may refuse a case.
fn passes_all(accelerator: &Accelerator) {
    let report = zehat_conformance::run(accelerator);
    assert_eq!(report.passed(), Suite::new().names().len(), "{report}");
}

fn refused(report: &Report) -> Vec<&str> {
    report.cases().iter().filter(|case| matches!(case.outcome(), Outcome::Refused(_))).map(|case| case.name()).collect()
}

/// The cases that need what the device does not have.
fn lacked(accelerator: &Accelerator) -> Vec<&'static str> {
    let device = accelerator.device();
    let lacks = |name: &&str| match *name {
        "sub-group/size-8" => !device.sub_group_sizes().contains(&8),
        name => name.contains("f64") && !device.supports_f64(),
    };
    Suite::new().names().into_iter().filter(lacks).collect()
}

#[test]
fn cpu() {
    passes_all(&named("cpu"));
}

#[test]
fn check_raises_no_false_alarm() {
    passes_all(&named("check"));
}

#[test]
fn check_lowered() {
    passes_all(&Accelerator::with_backend(CheckBackend::new().lowered(true)).unwrap());
}

fn through_opencl(route: &str) {
    rig::isolate(&[("ZEHAT_OPENCL_ROUTE", route)], || passes_all(&named("opencl")));
}

mod rig_cpu {
    use super::*;

    #[test]
    #[ignore = "needs the rig's cpu target"]
    fn level_zero_and_spirv_val() {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("conformance-{}", std::process::id()));
        passes_all(&Accelerator::builder().device("level-zero").dump(&folder).build().unwrap());
        let files = std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
        let modules = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|end| end == "spv")));
        assert!(modules.len() >= Suite::new().names().len(), "only {} modules were dumped", modules.len());
        for module in modules {
            rig::run(rig::tool("spirv-val").arg(module), Duration::from_secs(60)).assert_success();
        }
        std::fs::remove_dir_all(folder).unwrap();
    }

    #[test]
    #[ignore = "needs the rig's cpu target"]
    fn opencl_c() {
        through_opencl("c");
    }

    #[test]
    #[ignore = "needs the rig's cpu target"]
    fn opencl_spirv() {
        through_opencl("spirv");
    }
}

#[test]
#[ignore = "needs the rig's pocl target"]
fn pocl() {
    passes_all(&named("opencl"));
}

/// Intel's own machine code. A family refuses only what it lacks.
mod rig_sim {
    use super::*;

    fn passes_what_it_has(device: &str) {
        let accelerator = named(device);
        let report = zehat_conformance::run(&accelerator);
        assert!(report.is_success(), "{report}");
        assert_eq!(refused(&report), lacked(&accelerator));
    }

    #[test]
    #[ignore = "needs a simulator target of the rig"]
    fn level_zero() {
        passes_what_it_has("level-zero");
    }

    #[test]
    #[ignore = "needs a simulator target of the rig"]
    fn opencl_c() {
        rig::isolate(&[("ZEHAT_OPENCL_ROUTE", "c"), ("XE_SIM_ORDER", "1")], || passes_what_it_has("opencl"));
    }
}

mod rig_build {
    use super::*;

    #[test]
    #[ignore = "needs a GPU target of the rig"]
    fn every_kernel_builds_or_names_a_missing_feature() {
        let accelerator = named("level-zero");
        accelerator.trust_matrix_engines();
        let report = Suite::new().compile_only(true).run(&accelerator);
        assert!(report.is_success() && report.passed() == 0, "{report}");
        assert_eq!(refused(&report), lacked(&accelerator));
    }

    /// In null mode the driver accepts everything and executes nothing.
    #[test]
    #[ignore = "needs a GPU target of the rig"]
    fn a_driver_that_computes_nothing_fails() {
        let report = Suite::new().filter("launch/scalars").filter("fault/later-work").run(&named("level-zero"));
        assert_eq!(report.failed(), 2, "{report}");
    }
}
