//! What is known of a kernel once it is compiled.

use super::Compiled;
use crate::backend::KernelStatistics;

/// What became of a kernel on one device, from [`Accelerator::prepare`](crate::Accelerator::prepare).
///
/// It plays no part in how long the accelerator keeps the compiled kernel.
#[derive(Clone, Debug)]
pub struct Prepared {
    statistics: KernelStatistics,
    max_group_size: u32,
    remaining_checks: Option<String>,
}

impl Prepared {
    pub(super) fn new(compiled: &Compiled) -> Self {
        Self {
            statistics: compiled.kernel.statistics,
            max_group_size: compiled.max_group_size,
            remaining_checks: compiled.lowered.as_ref().map(|lowered| lowered.remaining_checks()),
        }
    }

    /// What the device's compiler made of it.
    pub fn statistics(&self) -> KernelStatistics {
        self.statistics
    }

    /// The most work-items in one of its groups, which can be fewer than the device allows.
    pub fn max_group_size(&self) -> u32 {
        self.max_group_size
    }

    /// The checks that it still makes on the device, one line each. `None` where zehat generates no code for it, as on
    /// the `cpu` and `check` backends.
    pub fn remaining_checks(&self) -> Option<&str> {
        self.remaining_checks.as_deref()
    }
}
