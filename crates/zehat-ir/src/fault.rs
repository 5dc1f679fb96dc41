//! What a kernel reports in place of a panic.

use std::fmt;

/// A kernel's counterpart of a panic, or a defect that the `check` backend found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    kernel: String,
    file: String,
    line: u32,
    work_item: [usize; 3],
    kind: FaultKind,
}

/// Why a kernel faulted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// An index was not below the length.
    #[non_exhaustive]
    Index {
        /// The index.
        index: usize,
        /// The length of the slice or array.
        len: usize,
    },
    /// A sub-slice or a run of elements did not lie within the length.
    #[non_exhaustive]
    Range {
        /// The first index.
        start: usize,
        /// One past the last index.
        end: usize,
        /// The length of the slice or array.
        len: usize,
    },
    /// An integer division or remainder by zero.
    DivisionByZero,
    /// `MIN / -1` or `MIN % -1`.
    DivisionOverflow,
    /// `panic!`, a failed assertion, or a method that panics in Rust. Holds the message.
    Panic(String),
    /// Two work-items touched one element with no barrier between, and one of them wrote. Names the other access.
    Race(String),
    /// Not every work-item of a group reached a barrier or another cooperative operation. Names one that did not.
    Divergence(String),
    /// An operation produced a NaN while the `check` backend was asked to trap them. Names the operation.
    NotANumber(String),
    /// What would be undefined on a device, such as an unchecked access out of range. Only `check` finds it.
    Undefined(String),
}

#[doc(hidden)]
impl FaultKind {
    pub fn index(index: usize, len: usize) -> Self {
        Self::Index { index, len }
    }

    pub fn range(start: usize, end: usize, len: usize) -> Self {
        Self::Range { start, end, len }
    }
}

impl Fault {
    #[doc(hidden)]
    pub fn new(kernel: String, file: String, line: u32, work_item: [usize; 3], kind: FaultKind) -> Self {
        Self { kernel, file, line, work_item, kind }
    }

    /// The name of the kernel.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The source file of the faulting expression, as `file!()` gives it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line of the faulting expression.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The global id of the work-item, as `[x, y, z]`. If several faulted, it is any one of them.
    pub fn work_item(&self) -> [usize; 3] {
        self.work_item
    }

    /// What happened.
    pub fn kind(&self) -> &FaultKind {
        &self.kind
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, file, line, work_item: [x, y, z], kind } = self;
        write!(f, "kernel `{kernel}` faulted at {file}:{line} in work-item ({x}, {y}, {z}): {kind}")
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const REMEDY: &str = "guard the access, or fit the range to the buffers";
        match self {
            Self::Index { index, len } => write!(f, "index {index} is out of range for length {len}; {REMEDY}"),
            Self::Range { start, end, len } => {
                write!(f, "range {start}..{end} is out of range for length {len}; {REMEDY}")
            }
            Self::DivisionByZero => f.write_str("division by zero; test the divisor, or use `checked_div`"),
            Self::DivisionOverflow => f.write_str("division of the minimum by -1 overflows; use `wrapping_div`"),
            Self::Panic(message) => f.write_str(message),
            Self::Race(other) => write!(f, "data race: {other}"),
            Self::Divergence(other) => write!(f, "divergence: {other}"),
            Self::NotANumber(operation) => write!(f, "NaN produced by {operation}"),
            Self::Undefined(what) => write!(f, "undefined behaviour: {what}"),
        }
    }
}
