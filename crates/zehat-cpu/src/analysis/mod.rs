//! What the generator needs to know of a kernel before it starts.

mod barriers;
mod joins;
mod liveness;
mod shapes;
mod width;

pub(crate) use barriers::{Barriers, cooperates};
pub(crate) use joins::{Join, Joins};
pub(crate) use liveness::{Liveness, Variables};
pub(crate) use shapes::{Shape, Shapes};
pub(crate) use width::{best_width, needs_one_lane};
use zehat_ir::{Kernel, Op};

/// The 32-bit lanes of one of Cranelift's vectors.
pub(crate) const VECTOR_LANES: u32 = 4;
pub(crate) const MOST_LANES: u32 = 16;

/// Tells one statement from every other, even from an equal one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place(*const Op);

impl Place {
    pub fn of(op: &Op) -> Self {
        Self(op)
    }
}

pub(crate) struct Analysis {
    pub barriers: Barriers,
    pub liveness: Liveness,
    pub shapes: Shapes,
}

impl Analysis {
    pub fn new(kernel: &Kernel, width: u32) -> Self {
        let (barriers, liveness) = (Barriers::of(kernel), Liveness::of(kernel));
        Self { shapes: Shapes::of(kernel, width, &barriers, &liveness), barriers, liveness }
    }
}
