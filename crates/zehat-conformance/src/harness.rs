//! What a case is, and what it uses to launch and to compare.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use zehat::{Accelerator, Buffer, Error, ErrorKind, Fault, Launch, NdRange, Pod};

use crate::Outcome;

/// One kernel and its checks. A run that only compiles ends at the first launch, so a case has no second kernel.
pub(crate) struct Case {
    pub name: &'static str,
    needs: &'static [Feature],
    run: fn(&Harness<'_>) -> Checked,
}

impl Case {
    pub const fn new(name: &'static str, run: fn(&Harness<'_>) -> Checked) -> Self {
        Self { name, needs: &[], run }
    }

    pub const fn needing(self, needs: &'static [Feature]) -> Self {
        Self { needs, ..self }
    }
}

/// The only reasons for which a device may refuse a case.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    F64,
    Atomics64,
    SubGroup(u32),
}

impl Feature {
    /// Whether the device lacks the feature, and the refusal names it.
    fn explains(self, refusal: &str, accelerator: &Accelerator) -> bool {
        let device = accelerator.device();
        match self {
            Self::F64 => !device.supports_f64() && refusal.contains("f64"),
            Self::Atomics64 => !device.supports_atomics64() && refusal.contains("atomics"),
            Self::SubGroup(size) => !device.sub_group_sizes().contains(&size) && refusal.contains("sub-group size"),
        }
    }
}

/// Why a case ended before it passed.
pub(crate) enum Stop {
    Built,
    Wrong(String),
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub(crate) type Checked<T = ()> = Result<T, Stop>;

pub(crate) struct Harness<'a> {
    pub accelerator: &'a Accelerator,
    pub compile_only: bool,
}

impl Harness<'_> {
    pub fn outcome(&self, case: &Case) -> Outcome {
        match catch_unwind(AssertUnwindSafe(|| (case.run)(self))) {
            Ok(Ok(())) => Outcome::Passed,
            Ok(Err(Stop::Built)) => Outcome::Built,
            Ok(Err(Stop::Wrong(details))) => Outcome::Failed(details),
            Ok(Err(Stop::Error(error))) => {
                let message = error.to_string();
                let is_explained = case.needs.iter().any(|feature| feature.explains(&message, self.accelerator));
                if error.kind() == ErrorKind::Unsupported && is_explained {
                    Outcome::Refused(message)
                } else {
                    Outcome::Failed(message)
                }
            }
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                Outcome::Failed(format!("the host panicked: {}", text.unwrap_or("no message")))
            }
        }
    }

    pub fn buffer<T: Pod + Send + Sync>(&self, values: &[T]) -> Checked<Buffer<T>> {
        Ok(self.accelerator.buffer_from(values)?)
    }

    /// A buffer for results, which starts with what no case expects.
    pub fn words(&self, len: usize) -> Checked<Buffer<u64>> {
        self.buffer(&vec![UNWRITTEN; len])
    }

    pub fn run(&self, range: NdRange, launch: impl Launch) -> Checked {
        if self.compile_only {
            self.accelerator.prepare_for(range, launch)?;
            return Err(Stop::Built);
        }
        Ok(self.accelerator.compute(|cc| cc.dispatch(range, launch))?)
    }

    /// Runs a launch that must fault.
    pub fn fault(&self, what: &str, range: NdRange, launch: impl Launch) -> Checked<Fault> {
        match self.run(range, launch) {
            Ok(()) => Err(Stop::Wrong(format!("{what}: expected a fault, but the kernel ran to its end"))),
            Err(Stop::Error(error)) => error.fault().cloned().ok_or(Stop::Error(error)),
            Err(stop) => Err(stop),
        }
    }
}

pub(crate) const UNWRITTEN: u64 = 0xdead_beef_dead_beef;

pub(crate) fn expect<T: PartialEq + Debug>(what: &str, got: T, expected: T) -> Checked {
    if got == expected { Ok(()) } else { Err(Stop::Wrong(format!("{what}: got {got:?}, expected {expected:?}"))) }
}

pub(crate) fn expect_all<T: PartialEq + Debug>(what: &str, got: &[T], expected: &[T]) -> Checked {
    expect(&format!("the length of {what}"), got.len(), expected.len())?;
    let wrong: Vec<_> = (0..got.len()).filter(|&at| got[at] != expected[at]).collect();
    let Some(&at) = wrong.first() else { return Ok(()) };
    expect(&format!("{what}[{at}], first of {} wrong among {}", wrong.len(), got.len()), &got[at], &expected[at])
}

/// Compares the results of each work-item, which `columns` names, with what `expected` gives for it.
pub(crate) fn expect_columns<T: PartialEq + Debug, const N: usize>(
    columns: [&str; N],
    got: &[[T; N]],
    expected: impl Fn(usize) -> [T; N],
) -> Checked {
    let mut lines = [const { None }; N];
    for (item, got) in got.iter().enumerate() {
        for (column, (got, expected)) in got.iter().zip(expected(item)).enumerate().filter(|(_, (a, b))| *a != b) {
            let name = columns[column];
            lines[column].get_or_insert(format!("{name} in work-item {item}: got {got:?}, expected {expected:?}"));
        }
    }
    no_complaints(lines.into_iter().flatten().collect())
}

pub(crate) fn no_complaints(mut lines: Vec<String>) -> Checked {
    const SHOWN: usize = 12;
    if lines.len() > SHOWN {
        let more = lines.split_off(SHOWN).len();
        lines.push(format!("and {more} more"));
    }
    if lines.is_empty() { Ok(()) } else { Err(Stop::Wrong(lines.join("\n"))) }
}
