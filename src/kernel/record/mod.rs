//! Turns a kernel's syntax tree into the op model.

use super::resolve::{Describe, KernelOptions};
use crate::Result;
use crate::model::Verified;

pub(super) fn kernel(_name: &str, _options: &KernelOptions, _body: Describe) -> Result<Verified> {
    todo!()
}
