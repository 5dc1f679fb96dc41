//! The generators alone, on kernels that are written already lowered.

mod cases;
mod compilers;
mod device;
mod program;
mod random;
mod reference;
#[path = "../support/rig.rs"]
mod rig;
mod text;
