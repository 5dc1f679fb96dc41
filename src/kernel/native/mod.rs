//! What the body that rustc compiles for the `cpu` backend is made of.

/// The compiled body of one instantiation of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct NativeEntry {}
