//! OpenCL C 1.2.

use super::{Error, Output};
use crate::model::{Target, Verified};

/// Translates a kernel that was lowered for `target`.
pub fn generate(_kernel: &Verified, _target: &Target) -> Result<Output, Error> {
    Err(Error("OpenCL C cannot be generated yet".to_owned()))
}
