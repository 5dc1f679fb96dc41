//! What is known of a kernel before it meets a device.

use super::Lowered;
use crate::model::{Param, Target, Verified};

/// A kernel with its analyses.
#[derive(Debug)]
pub struct Plan {
    source: Verified,
}

/// What the host knows at a dispatch.
#[derive(Clone, Copy, Debug)]
pub struct LaunchFacts<'a> {
    /// The size asked for. None is zero.
    pub global: [u64; 3],
    pub local: [u32; 3],
    /// One for each parameter of the source kernel.
    pub arguments: &'a [ArgumentFact],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentFact {
    /// The bits, zero-extended.
    Scalar(u64),
    /// `len` elements that start `offset` bytes into an allocation, which is itself aligned to 64 bytes.
    Memory { len: u64, offset: u64 },
}

/// Which proofs hold and which values are specialised. One compiled kernel serves every dispatch with equal variants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {}

/// Why a kernel cannot be lowered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The target lacks a feature, which the message names.
    Unsupported(String),
    /// The kernel is wrong for every target.
    Invalid(String),
}

impl Plan {
    pub fn new(source: Verified) -> Self {
        Self { source }
    }

    pub fn source(&self) -> &Verified {
        &self.source
    }

    /// The same kernel, with these scalar parameters read from read-only buffers of one element.
    pub fn with_scalars_in_memory(&self, _params: &[Param]) -> Self {
        todo!()
    }

    /// Whether it uses barriers, local memory or sub-groups, and so cannot run a partial group.
    pub fn needs_whole_groups(&self) -> bool {
        todo!()
    }

    /// Whether it uses sub-groups.
    pub fn uses_sub_groups(&self) -> bool {
        todo!()
    }

    /// Refuses a barrier or a collective that cannot be proved uniform. Every backend but `check` asks.
    pub fn require_uniform(&self) -> Result<(), Refusal> {
        todo!()
    }

    /// Overwrites `variant` with the best one for a dispatch. It allocates nothing once `variant` has been used.
    /// The default variant is right for every dispatch.
    pub fn choose(&self, _facts: &LaunchFacts<'_>, _variant: &mut Variant) {
        todo!()
    }

    /// Whether no index or range check can fail in this dispatch.
    pub fn proves_in_range(&self, _facts: &LaunchFacts<'_>) -> bool {
        todo!()
    }

    /// Whether, in this dispatch, no element of a buffer is written by one group and touched by another, nor,
    /// if the kernel does not need whole groups, by two work-items at all.
    pub fn proves_disjoint(&self, _facts: &LaunchFacts<'_>) -> bool {
        todo!()
    }

    pub fn lower(&self, _variant: &Variant, _target: &Target) -> Result<Lowered, Refusal> {
        todo!()
    }
}
