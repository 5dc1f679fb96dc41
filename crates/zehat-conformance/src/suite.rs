//! Chooses cases and runs them.

use std::time::Instant;

use zehat::Accelerator;

use crate::harness::{Case, Harness};
use crate::{CaseResult, Report, cases};

/// A choice of cases, and of whether to execute them.
///
/// ```no_run
/// use zehat_conformance::Suite;
///
/// let report = Suite::new().filter("atomic/").filter("fault/").run_with(&zehat::Accelerator::new()?, |progress| {
///     if let Some(result) = progress.result() {
///         eprintln!("[{}/{}] {result}", progress.done(), progress.total());
///     }
/// });
/// assert!(report.is_success());
/// # Ok::<(), zehat::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Suite {
    filters: Vec<String>,
    compile_only: bool,
}

impl Suite {
    /// Every case, executed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the cases whose name contains `text`, in any letter case. Each further filter adds its own cases.
    #[must_use]
    pub fn filter(mut self, text: impl AsRef<str>) -> Self {
        self.filters.push(text.as_ref().trim().to_lowercase());
        self
    }

    /// Builds each kernel with the device's compiler and executes none, so no result is checked.
    #[must_use]
    pub fn compile_only(self, compile_only: bool) -> Self {
        Self { compile_only, ..self }
    }

    /// The names of the chosen cases, in order.
    pub fn names(&self) -> Vec<&'static str> {
        self.cases().map(|case| case.name).collect()
    }

    /// Runs the chosen cases. One that fails or panics does not stop the others.
    pub fn run(&self, accelerator: &Accelerator) -> Report {
        self.run_with(accelerator, |_| {})
    }

    /// Like [`Self::run`], and calls `progress` before and after each case.
    pub fn run_with(&self, accelerator: &Accelerator, mut progress: impl FnMut(Progress<'_>)) -> Report {
        let harness = Harness { accelerator, compile_only: self.compile_only };
        let (total, mut results) = (self.cases().count(), Vec::new());
        for (done, case) in self.cases().enumerate() {
            let name = case.name;
            progress(Progress { name, done, total, result: None });
            let started = Instant::now();
            let result = CaseResult { name, outcome: harness.outcome(case), elapsed: started.elapsed() };
            progress(Progress { name, done: done + 1, total, result: Some(&result) });
            results.push(result);
        }
        let device = accelerator.device();
        let driver = match device.driver_version() {
            "" => String::new(),
            version => format!(", driver {version}"),
        };
        Report { device: format!("{} ({}{driver})", device.name(), device.backend()), cases: results }
    }

    fn cases(&self) -> impl Iterator<Item = &'static Case> {
        let is_chosen = |name: &str| self.filters.is_empty() || self.filters.iter().any(|text| name.contains(text));
        cases::all().filter(move |case| is_chosen(case.name))
    }
}

/// Where a run stands.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    name: &'static str,
    done: usize,
    total: usize,
    result: Option<&'a CaseResult>,
}

impl<'a> Progress<'a> {
    /// The case that is about to start, or has just ended.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The number of cases that have ended.
    pub fn done(&self) -> usize {
        self.done
    }

    /// The number of cases in the run.
    pub fn total(&self) -> usize {
        self.total
    }

    /// The result of the case, once it has ended.
    pub fn result(&self) -> Option<&'a CaseResult> {
        self.result
    }
}
