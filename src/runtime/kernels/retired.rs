//! The compiled variants of dropped kernels, until the device is done with them.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Compiled;
use crate::Result;
use crate::runtime::queue::{Engine, Ticket};

#[derive(Default)]
pub(super) struct Retired(Mutex<Vec<Batch>>);

struct Batch {
    variants: Vec<Arc<Compiled>>,
    /// The work that was queued when they retired.
    ends: Vec<Ticket>,
}

impl Retired {
    /// Nothing may launch them any more.
    pub(super) fn add(&self, variants: Vec<Arc<Compiled>>, engine: &Engine) {
        if !variants.is_empty() {
            self.0.lock().push(Batch { variants, ends: engine.unfinished().collect() });
        }
    }

    pub(super) fn wait(&self, engine: &Engine) -> Result<()> {
        let ends = self.0.lock().last().map(|batch| batch.ends.clone());
        ends.into_iter().flatten().try_for_each(|end| engine.wait(end))
    }

    /// Takes out those whose launches are known to have finished.
    pub(super) fn take_idle(&self, engine: &Engine) -> Vec<Arc<Compiled>> {
        let mut batches = self.0.lock();
        let idle = batches.iter().take_while(|batch| batch.ends.iter().all(|&end| engine.has_reached(end))).count();
        batches.drain(..idle).flat_map(|batch| batch.variants).collect()
    }
}
