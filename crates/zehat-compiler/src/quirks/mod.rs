//! The faults of drivers' compilers, and how kernels avoid them. Each file gives the cause of one.
//!
//! A workaround leaves a kernel that lacks its pattern as it is. `docs/compiler-faults.md` describes them for users.

mod broadcast_byte;
mod final_barrier;
mod flow;
mod lost_minus_zero;
mod negation;
mod shared_conversion;
mod short_scratch;
mod source_minus;
mod unknown;
mod zero_minus;

use zehat_ir::Kernel;

use crate::simplify::simplify;
use crate::{Shuffles, Target};

/// Which compilers may be the device's. Through a plugin it can be either of Intel's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compilers {
    pub intel_gpu: bool,
    pub intel_cpu: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Before faults and collectives are lowered.
    First,
    /// When only the interface is still to be lowered.
    Last,
}

/// A fault of a compiler.
pub struct Quirk {
    pub name: &'static str,
    /// The conformance case that fails without the workaround.
    pub case: &'static str,
    affects: fn(&Target) -> bool,
    stage: Stage,
    avoid: fn(Kernel) -> Kernel,
}

const fn intel_gpu(name: &'static str, case: &'static str, avoid: fn(Kernel) -> Kernel) -> Quirk {
    Quirk { name, case, affects: |target| target.compilers.intel_gpu, stage: Stage::Last, avoid }
}

const fn intel_cpu(name: &'static str, case: &'static str, avoid: fn(Kernel) -> Kernel) -> Quirk {
    Quirk { name, case, affects: |target| target.compilers.intel_cpu, stage: Stage::Last, avoid }
}

/// In the order in which they are applied.
pub const QUIRKS: &[Quirk] = &[
    Quirk {
        name: "final-barrier",
        case: "fault/among-barriers",
        // Intel's and NVIDIA's compilers, which are those with shuffles, are known not to need it.
        affects: |target| target.shuffles == Shuffles::Emulated,
        stage: Stage::First,
        avoid: final_barrier::close_with_barrier,
    },
    intel_cpu("sign-of-negation", "int/sign-of-negation", negation::hide),
    intel_gpu("source-minus", "quirk/source-minus", source_minus::hide),
    intel_gpu("broadcast-byte", "quirk/broadcast-byte", broadcast_byte::hide),
    intel_gpu("zero-minus", "quirk/zero-minus", zero_minus::hide),
    intel_gpu("lost-minus-zero", "float/f32-functions", lost_minus_zero::restore),
    intel_gpu("shared-conversion", "float/f64", shared_conversion::widen),
    intel_gpu("short-scratch", "quirk/short-scratch", short_scratch::pad),
];

pub(crate) fn avoid(kernel: Kernel, stage: Stage, target: &Target) -> Kernel {
    let mut quirks = QUIRKS.iter().filter(|quirk| quirk.stage == stage && (quirk.affects)(target)).peekable();
    if quirks.peek().is_none() {
        return kernel;
    }
    simplify(quirks.fold(simplify(kernel), |kernel, quirk| (quirk.avoid)(kernel)))
}
