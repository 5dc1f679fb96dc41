//! Code that zehat did not generate.

use crate::backend::{Format, Parameter};

/// Nothing masks its extra work-items, so it runs whole groups only. Its local memory is given in bytes.
pub(in crate::runtime) struct ForeignProgram {
    pub(in crate::runtime) id: u64,
    pub(in crate::runtime) format: Format,
    pub(in crate::runtime) code: Vec<u8>,
    pub(in crate::runtime) entry: String,
    pub(in crate::runtime) parameters: Vec<Parameter>,
    /// The group size that the code requires.
    pub(in crate::runtime) local: Option<[u32; 3]>,
}

impl ForeignProgram {
    /// # Safety
    ///
    /// The code is valid, and takes `parameters`.
    pub(in crate::runtime) unsafe fn new(
        format: Format,
        code: Vec<u8>,
        entry: String,
        parameters: Vec<Parameter>,
        local: Option<[u32; 3]>,
    ) -> Self {
        Self { id: super::next_kernel_id(), format, code, entry, parameters, local }
    }
}
