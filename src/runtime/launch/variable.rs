//! A scalar argument that can change after it has been recorded.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Scalar;

/// A number that each [replay](crate::Recording::replay) reads afresh. Give `&variable` for a scalar parameter.
///
/// Outside a recording, it stands for its value at the dispatch. Clones share the value.
///
/// A recorded kernel reads it from memory, so bounds checks that depend on it stay in the kernel.
#[derive(Clone, Default)]
pub struct Variable<T> {
    pub(super) bits: Arc<AtomicU64>,
    value: PhantomData<T>,
}

impl<T: Scalar> Variable<T> {
    /// A variable that starts as `value`.
    pub fn new(value: T) -> Self {
        Self { bits: Arc::new(AtomicU64::new(value.__to_word())), value: PhantomData }
    }

    /// Changes it for the replays and dispatches that start from now on.
    pub fn set(&self, value: T) {
        self.bits.store(value.__to_word(), Ordering::Relaxed);
    }

    /// Its value.
    pub fn get(&self) -> T {
        T::__from_word(self.bits.load(Ordering::Relaxed))
    }
}

impl<T: Scalar> fmt::Debug for Variable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Variable").field(&self.get()).finish()
    }
}
