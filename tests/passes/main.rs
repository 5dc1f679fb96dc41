//! The passes, with the `check` backend's interpreter as the judge.

mod compiled;
mod devices;
mod files;
mod generator;
mod idioms;
mod lowering;
mod proofs;
mod quirks;
mod random;
mod uniformity;

use zehat::backend::interpret::Run;
use zehat::model::passes::{Lowered, Plan};
use zehat::model::{Kernel, Op, Shuffles, Target, Verified, text, walk};

fn plan(kernel: &str) -> Plan {
    let parsed = text::parse(&format!("zehat 1 {kernel}")).unwrap_or_else(|error| panic!("{error} in\n{kernel}"));
    Plan::new(Verified::new(parsed).unwrap())
}

/// A device with nothing but the basics, like PoCL.
fn plain() -> Target {
    Target { f64: true, atomics64: true, ..Target::default() }
}

fn intel() -> Target {
    Target { shuffles: Shuffles::Intel, sub_group_sizes: vec![16, 32, 8, 4], walks_rows: true, ..plain() }
}

/// The variant for this launch.
fn lower(plan: &Plan, run: &Run, target: &Target) -> Lowered {
    plan.lower(&run.clone().variant(plan).unwrap(), target).unwrap()
}

fn count(kernel: &Kernel, test: impl Fn(&Op) -> bool) -> usize {
    let mut count = 0;
    walk(&kernel.body, &mut |statement| count += usize::from(test(&statement.op)));
    count
}

/// Runs a kernel as written and as lowered, and demands the same memory or the same fault of both.
#[track_caller]
fn agree(plan: &Plan, run: &Run, target: &Target) -> zehat::Result<Run> {
    let (mut written, mut lowered) = (run.clone(), run.clone());
    lowered.max_steps = Some(10_000_000);
    let outcomes = [written.source(plan.source()), lowered.chosen(plan, target)];
    let [expected, found] = outcomes.each_ref().map(|outcome| outcome.as_ref().map_err(ToString::to_string));
    let shown = || text::print(&lower(plan, run, target).kernel);
    assert!(expected == found, "{expected:?} became {found:?} in\n{}", shown());
    assert!(expected.is_err() || written.arguments == lowered.arguments, "the results differ in\n{}", shown());
    outcomes.into_iter().try_for_each(|outcome| outcome).map(|()| lowered)
}
