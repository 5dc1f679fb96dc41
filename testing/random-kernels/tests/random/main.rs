//! Random programs give on each backend what rustc makes of them: the same result, or the same fault on the same line.
//!
//! `generator/` writes them. `ZEHAT_RANDOM_FIRST` and `ZEHAT_RANDOM_COUNT` choose the seeds when the test is built.

mod indices;
mod oracle;
mod prelude;
#[path = "../../../../tests/support/rig.rs"]
mod rig;
mod sub_groups;
mod values;

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/units.rs"));
}

use zehat::Accelerator;
use zehat::backend::CheckBackend;

/// The programs of one generated file.
struct Unit {
    file: &'static str,
    needs_f64: bool,
    values: values::ValuePrograms,
    sub_groups: sub_groups::SubGroupProgram,
    indices: &'static [indices::IndexProgram],
}

/// How the launches of a run were meant to end.
#[derive(Debug, Default)]
struct Tally {
    results: usize,
    faults: usize,
}

/// Each index program gets `trials` sets of arguments, and each of those may make the device compile a variant.
fn compare(accelerator: zehat::Result<Accelerator>, trials: usize) {
    oracle::require_release_arithmetic();
    let accelerator = accelerator.unwrap();
    let (mut on_values, mut on_indices, mut mismatches) = (Tally::default(), Tally::default(), Vec::new());
    let units =
        Vec::from_iter(generated::UNITS.iter().filter(|unit| !unit.needs_f64 || accelerator.device().supports_f64()));
    for unit in &units {
        let mut found = Vec::from_iter(unit.values.compare(&accelerator, &mut on_values).err());
        found.extend(unit.sub_groups.compare(&accelerator).err());
        found.extend(unit.indices.iter().filter_map(|each| each.compare(&accelerator, trials, &mut on_indices).err()));
        mismatches.extend(found.iter().map(|mismatch| format!("{mismatch}\n    in {}", unit.file)));
    }
    println!("{}: {} units, values {on_values:?}, indices {on_indices:?}", accelerator.device(), units.len());
    assert!(mismatches.is_empty(), "{} mismatches:\n{}", mismatches.len(), mismatches.join("\n"));
    assert!([on_values, on_indices].iter().all(|tally| tally.results > 0 && tally.faults > 0), "too tame a run");
}

fn named(device: &str) -> zehat::Result<Accelerator> {
    Accelerator::builder().device(device).build()
}

#[test]
fn cpu() {
    compare(named("cpu"), 12);
}

#[test]
fn check() {
    compare(Accelerator::with_backend(CheckBackend::new()), 2);
}

/// Runs what the passes made of each kernel, and reports an access that a wrong proof left unchecked.
#[test]
fn check_lowered() {
    compare(Accelerator::with_backend(CheckBackend::new().lowered(true)), 12);
}

fn through_opencl(route: &str) {
    rig::isolate(&[("ZEHAT_OPENCL_ROUTE", route)], || compare(named("opencl"), 1));
}

mod rig_cpu {
    use super::*;

    #[test]
    #[ignore = "needs the rig's cpu target"]
    fn level_zero() {
        compare(named("level-zero"), 1);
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

mod rig_sim {
    use super::*;

    #[test]
    #[ignore = "needs a simulator target of the rig"]
    fn level_zero() {
        compare(named("level-zero"), 1);
    }
}

#[test]
#[ignore = "needs the rig's pocl target"]
fn pocl() {
    compare(named("opencl"), 1);
}
