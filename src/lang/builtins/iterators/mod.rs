//! Iterators. `front/translate/iteration.rs` tells how they run.

mod adaptors;
mod comparing;
mod consumers;
mod pieces;
mod sums;

pub mod twins {
    pub use super::adaptors::{Adaptors as _, AnyIntoIterator as _, AnyPeekable as _};
    pub use super::comparing::Comparing as _;
    pub use super::consumers::{Consumers as _, OfExactSize as _, OfTwoEnds as _};
    pub use super::pieces::{RestOfArray as _, RestOfIter as _, RestOfIterMut as _, Splitting as _};
    pub use super::pieces::{RestOfChunks as _, RestOfChunksMut as _, RestOfRChunks as _, RestOfRChunksMut as _};
}
