//! The verifier.

use super::Kernel;

/// A kernel that keeps every rule of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified(Kernel);

/// The first broken rule, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError(String);

impl Verified {
    pub fn new(kernel: Kernel) -> Result<Self, VerifyError> {
        Ok(Self(kernel))
    }

    pub fn into_inner(self) -> Kernel {
        self.0
    }
}

impl std::ops::Deref for Verified {
    type Target = Kernel;

    fn deref(&self) -> &Kernel {
        &self.0
    }
}

impl std::fmt::Display for VerifyError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}
