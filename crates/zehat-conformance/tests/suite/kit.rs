//! The kit's own promises, above all that a broken backend cannot pass.

use std::time::Duration;

use zehat::backend::*;
use zehat::{Accelerator, Error, ErrorKind, Result};
use zehat_conformance::{Outcome, Suite};

#[derive(Clone, Copy, PartialEq)]
enum Defect {
    ComputesNothing,
    RefusesEverything,
    Panics,
}

/// The `check` backend, one of its drivers or one of its queues, with a defect.
struct Broken<T>(T, Defect);

fn broken(defect: Defect) -> Accelerator {
    Accelerator::with_backend(Broken(CheckBackend::new(), defect)).unwrap()
}

// SAFETY: the devices are those of the inner backend.
unsafe impl Backend for Broken<CheckBackend> {
    fn name(&self) -> &str {
        "broken"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        self.0.devices()
    }

    fn open(&self, index: usize) -> Result<Box<dyn Driver>> {
        Ok(Box::new(Broken(self.0.open(index)?, self.1)))
    }
}

// SAFETY: memory and events are those of the inner driver. A launch that is dropped touches nothing.
#[allow(unsafe_op_in_unsafe_fn, reason = "each method passes its caller's promise on")]
unsafe impl Driver for Broken<Box<dyn Driver>> {
    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<Allocation> {
        self.0.allocate(bytes, kind)
    }

    unsafe fn free(&self, memory: MemoryHandle) -> Result<()> {
        self.0.free(memory)
    }

    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel> {
        match self.1 {
            Defect::ComputesNothing => self.0.compile(program),
            Defect::RefusesEverything => Err(Error::new(ErrorKind::Unsupported, "no f64 and no atomics")),
            Defect::Panics => panic!("not written yet"),
        }
    }

    fn create_queue(&self, options: &QueueOptions) -> Result<Box<dyn Queue>> {
        Ok(Box::new(Broken(self.0.create_queue(options)?, self.1)))
    }

    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool> {
        self.0.wait(event, timeout)
    }

    unsafe fn release_event(&self, event: EventHandle) -> Result<()> {
        self.0.release_event(event)
    }
}

#[allow(unsafe_op_in_unsafe_fn, reason = "each method passes its caller's promise on")]
impl Queue for Broken<Box<dyn Queue>> {
    unsafe fn submit(&mut self, command: &Command<'_>) -> Result<()> {
        if matches!(command, Command::Launch(_)) { Ok(()) } else { self.0.submit(command) }
    }

    fn signal(&mut self) -> Result<EventHandle> {
        self.0.signal()
    }

    unsafe fn wait_for(&mut self, event: EventHandle) -> Result<()> {
        self.0.wait_for(event)
    }
}

#[test]
fn a_device_that_computes_nothing_fails_every_case() {
    let report = zehat_conformance::run(&broken(Defect::ComputesNothing));
    assert_eq!(report.failed(), Suite::new().names().len(), "{report}");
    assert!(report.to_string().contains("`a + b` is wrong"), "{report}");
}

#[test]
fn refusing_a_feature_that_the_device_claims_is_a_failure() {
    let report = Suite::new().filter("launch/").run(&broken(Defect::RefusesEverything));
    assert_eq!((report.failed(), report.refused()), (report.cases().len(), 0), "{report}");
}

#[test]
fn a_panic_fails_its_case_and_the_run_goes_on() {
    let report = Suite::new().filter("launch/scalars").filter("launch/views").run(&broken(Defect::Panics));
    assert_eq!(report.failed(), 2, "{report}");
    assert!(report.to_string().contains("not written yet"), "{report}");
}

#[test]
fn a_missing_feature_is_refused_by_name() {
    let without_f64 = Accelerator::with_backend(CheckBackend::new().family("dg2")).unwrap();
    let report = Suite::new().filter("launch/").run(&without_f64);
    assert!(report.is_success(), "{report}");
    assert_eq!(crate::refused(&report), ["launch/f64"]);
    assert!(!Suite::new().filter("launch/f64").run(&without_f64).is_success(), "nothing passed");
}

#[test]
fn compiling_alone_launches_nothing_and_passes_nothing() {
    let accelerator = crate::named("check");
    let report = Suite::new().filter("launch/").filter("fault/").compile_only(true).run(&accelerator);
    assert!(report.is_success() && report.cases().iter().all(|case| *case.outcome() == Outcome::Built), "{report}");
    assert_eq!(accelerator.statistics().dispatches, 0);
}

#[test]
fn progress_comes_before_and_after_each_chosen_case() {
    let mut seen = Vec::new();
    let suite = Suite::new().filter(" Launch/Views ").filter("scalars");
    let report = suite.run_with(&crate::named("check"), |progress| {
        seen.push((progress.name(), progress.done(), progress.total(), progress.result().is_some()));
    });
    assert_eq!(report.passed(), 2, "{report}");
    let [first, second] = ["launch/scalars", "launch/views"];
    assert_eq!(seen, [(first, 0, 2, false), (first, 1, 2, true), (second, 1, 2, false), (second, 2, 2, true)]);
}

#[test]
fn a_filter_that_matches_nothing_is_no_success() {
    let report = Suite::new().filter("no such case").run(&crate::named("check"));
    assert!(!report.is_success() && report.to_string().contains("no case matches"), "{report}");
}

#[test]
fn names_are_distinct_and_can_be_filtered() {
    let names = Suite::new().names();
    assert_eq!(std::collections::BTreeSet::from_iter(&names).len(), names.len());
    assert!(names.iter().all(|name| Suite::new().filter(name).names().contains(name)));
}
