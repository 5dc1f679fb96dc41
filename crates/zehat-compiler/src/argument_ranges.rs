//! How far a dispatch may differ from an earlier one and still get its variant, so that a loop need not prove anew.

use super::ArgumentFact;

/// What one argument may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentRange {
    /// Of the bits of a scalar, or the length of a memory.
    least: u64,
    span: u64,
    offset: u64,
}

#[inline]
fn parts(fact: &ArgumentFact) -> (u64, u64) {
    match *fact {
        ArgumentFact::Scalar(bits) => (bits, 0),
        ArgumentFact::Memory { len, offset } => (len, offset),
    }
}

impl ArgumentRange {
    /// Any scalar, or any length at this offset.
    pub(super) fn around(fact: &ArgumentFact) -> Self {
        Self { least: 0, span: u64::MAX, offset: parts(fact).1 }
    }

    /// Keeps only what is at most `down` below `fact`, which it admits, and at most `up` above.
    pub(super) fn narrow(&mut self, fact: &ArgumentFact, down: u64, up: u64) {
        let (value, _) = parts(fact);
        let (least, most) = (value.saturating_sub(down), value.saturating_add(up).min(self.least + self.span));
        self.least = self.least.max(least);
        self.span = most - self.least;
    }

    /// The least and the most.
    pub fn ends(&self) -> [u64; 2] {
        [self.least, self.least + self.span]
    }

    #[inline]
    pub fn admits(&self, fact: &ArgumentFact) -> bool {
        let (value, offset) = parts(fact);
        value.wrapping_sub(self.least) <= self.span && offset == self.offset
    }
}
