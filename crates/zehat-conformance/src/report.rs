//! What a run of the suite found.

use std::fmt;
use std::time::Duration;

/// How one case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The device gave the expected results.
    Passed,
    /// The kernel compiled, in a run that was asked to execute nothing.
    Built,
    /// A wrong result or an unexpected error, with the details.
    Failed(String),
    /// The case needs a feature that the device does not claim, and zehat refused it with this message.
    Refused(String),
}

/// One case of a [`Report`].
#[derive(Clone, Debug)]
pub struct CaseResult {
    pub(crate) name: &'static str,
    pub(crate) outcome: Outcome,
    pub(crate) elapsed: Duration,
}

impl CaseResult {
    /// Its name, such as `int/u8`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How it ended.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// How long it took, compilation included.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

/// One line, and the details of a failure or a refusal indented below it.
impl fmt::Display for CaseResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, details) = match &self.outcome {
            Outcome::Passed => ("passed", ""),
            Outcome::Built => ("built", ""),
            Outcome::Failed(details) => ("FAILED", details.as_str()),
            Outcome::Refused(details) => ("refused", details.as_str()),
        };
        write!(f, "{word:<8}{:<36}{:>7.2} s", self.name, self.elapsed.as_secs_f64())?;
        details.lines().try_for_each(|line| write!(f, "\n    {line}"))
    }
}

/// The results of a run. Its `Display` form names the device and is fit for a bug report.
#[derive(Clone, Debug)]
#[must_use = "a failure is only in the report; see `is_success`"]
pub struct Report {
    pub(crate) device: String,
    pub(crate) cases: Vec<CaseResult>,
}

impl Report {
    /// The cases, in the order in which they ran.
    pub fn cases(&self) -> &[CaseResult] {
        &self.cases
    }

    /// Whether no case failed, and at least one passed or was built.
    pub fn is_success(&self) -> bool {
        self.failed() == 0 && self.passed() + self.built() > 0
    }

    /// The number of cases that are [`Outcome::Passed`].
    pub fn passed(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Passed))
    }

    /// The number of cases that are [`Outcome::Built`].
    pub fn built(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Built))
    }

    /// The number of cases that are [`Outcome::Failed`].
    pub fn failed(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Failed(_)))
    }

    /// The number of cases that are [`Outcome::Refused`].
    pub fn refused(&self) -> usize {
        self.count(|outcome| matches!(outcome, Outcome::Refused(_)))
    }

    fn count(&self, wanted: fn(&Outcome) -> bool) -> usize {
        self.cases.iter().filter(|case| wanted(&case.outcome)).count()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "zehat-conformance {} on {}", env!("CARGO_PKG_VERSION"), self.device)?;
        self.cases.iter().try_for_each(|case| writeln!(f, "{case}"))?;
        match self.built() {
            _ if self.cases.is_empty() => return f.write_str("no case matches the filter"),
            0 => write!(f, "{} passed", self.passed())?,
            built => write!(f, "{built} built and not run")?,
        }
        write!(f, ", {} failed, {} refused for a missing feature", self.failed(), self.refused())
    }
}
