//! The verifier. It takes any [`Kernel`], however broken, and accepts one that keeps the rules in the crate's documentation.

/// Returns the formatted complaint unless the condition holds.
macro_rules! require {
    ($condition:expr, $($complaint:tt)*) => {
        if !$condition {
            return Err(format!($($complaint)*));
        }
    };
}

mod body;
mod declarations;
mod expression;
pub mod limits;

use std::fmt;

use super::{Arena, Handle, Kernel, Memory, Param};

/// A kernel that keeps every rule of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified(Kernel);

/// The first broken rule, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub(super) site: Site,
    pub(super) complaint: String,
    place: String,
}

/// What broke a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Site {
    Kernel,
    Param(Param),
    Memory(Memory),
    /// Counted from zero in the order of [`walk`](super::walk).
    Statement(usize),
}

/// Nothing, or a complaint.
type Verdict<T = ()> = Result<T, String>;

impl Verified {
    pub fn new(kernel: Kernel) -> Result<Self, VerifyError> {
        match verify(&kernel) {
            Ok(()) => Ok(Self(kernel)),
            Err(error) => {
                drop_without_recursion(kernel);
                Err(error)
            }
        }
    }

    pub fn into_inner(self) -> Kernel {
        self.0
    }
}

pub(super) fn verify(kernel: &Kernel) -> Result<(), VerifyError> {
    declarations::verify(kernel)?;
    body::verify(kernel)
}

/// A refused kernel may be nested deeply enough for a plain drop to overflow the stack.
fn drop_without_recursion(kernel: Kernel) {
    let mut pending = kernel.body;
    while let Some(mut statement) = pending.pop() {
        statement.op.blocks_mut().for_each(|block| pending.append(block));
    }
}

fn declared<'a, T>(arena: &'a Arena<T>, handle: Handle<T>, what: &str) -> Verdict<&'a T> {
    arena.get(handle).ok_or_else(|| format!("{what} {handle:?} is not declared"))
}

impl VerifyError {
    fn new(kernel: &Kernel, site: Site, detail: &str, complaint: String) -> Self {
        Self { site, complaint, place: format!("kernel `{:.80}`{detail}", kernel.name) }
    }
}

impl std::ops::Deref for Verified {
    type Target = Kernel;

    fn deref(&self) -> &Kernel {
        &self.0
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.complaint)
    }
}

impl std::error::Error for VerifyError {}
