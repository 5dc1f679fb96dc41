//! The verifier. It takes any [`Kernel`], however broken, and accepts one that keeps these rules.
//!
//! Declarations:
//!
//! - Counts, lengths, names and nesting are within [`limits`].
//! - A fixed group has no side of zero. A fixed sub-group size is a power of two up to 64.
//! - A buffer or a local memory sized at launch has exactly one parameter, and no other memory has one.
//! - An element has a size, is not `Bool`, and holds whole scalars. A table has values, all of its type.
//!
//! Structure:
//!
//! - Every handle that is used points into its arena.
//! - A value is defined once, and used only later in its block or in blocks nested there.
//! - A label is defined once. `Break` is inside what it names, and `Continue` inside the loop that it names.
//! - `Break`, `Continue` and `Return` end their block.
//!
//! Types:
//!
//! - Operands and results have the types that [`Op`](super::Op) and [`Expr`](super::Expr) state.
//! - An access moves 1, 2, 3, 4, 8 or 16 scalars of a type that its memory holds, at a `U32` or `U64` index, with an
//!   alignment that is a power of two. Nothing writes a table or a read-only buffer.
//! - An atomic works on a 32- or 64-bit scalar in global or local memory.
//! - Tiles are whole, and are used only at a fixed sub-group size of 8 or 16.
//! - A format suits its value, and a fault's message has no more values than a device can carry back.
//!
//! Whether barriers are uniform and accesses in range is for the passes to prove, and for the `check` backend to test.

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
