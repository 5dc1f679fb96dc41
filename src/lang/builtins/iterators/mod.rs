//! Iterators. `front/translate/iteration.rs` tells how they run.

mod adaptors;
mod consumers;
mod sums;

pub mod twins {
    pub use super::adaptors::{Adaptors as _, AnyIntoIterator as _, AnyPeekable as _};
    pub use super::consumers::{Consumers as _, OfExactSize as _, OfTwoEnds as _};
}
