//! Translates a lowered kernel, operation by operation, into what a driver compiles.
//!
//! The generators take only what [`Lowered`](crate::Lowered) promises, and refuse the rest.

mod names;
pub mod opencl_c;
mod overview;
mod rolled;
pub mod spirv;

use std::fmt;

/// A module with one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// SPIR-V words in the host's byte order, or ASCII text.
    pub code: Vec<u8>,
    /// The kernel's name in the code: an identifier made from its name in the model.
    pub entry: String,
}

/// Why a kernel cannot be translated for a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    fn not_lowered(what: impl fmt::Display) -> Self {
        Self(format!("{what} cannot be translated; lower the kernel for this target first"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
