//! Checks that a [`zehat`] backend computes what the same Rust computes.
//!
//! The suite covers each operator, cast and method on each type at its edge values, the rest of the kernel language,
//! cooperation between work-items, and faults. Plain Rust on the host gives the expected results, which are the same
//! in debug and release builds.
//!
//! ```no_run
//! let report = zehat_conformance::run(&zehat::Accelerator::new()?);
//! assert!(report.is_success(), "{report}");
//! # Ok::<(), zehat::Error>(())
//! ```

#[macro_use]
mod table;

mod cases;
mod edges;
mod harness;
mod judge;
mod report;
mod suite;

pub use report::{CaseResult, Outcome, Report};
pub use suite::{Progress, Suite};

/// Runs the whole suite. [`Suite`] runs a part of it, or tells of its progress.
pub fn run(accelerator: &zehat::Accelerator) -> Report {
    Suite::new().run(accelerator)
}
