//! Lets the scratch buffers of a recording share memory.
//!
//! Only once a buffer has been dropped is it known that nothing but its steps uses it. Those then move into the memory
//! of one whose steps have all come earlier, and its own goes back to the pool.

use std::collections::HashMap;
use std::sync::Arc;

use super::recorder::Step;
use crate::runtime::memory::Storage;

struct Scratch {
    storage: Arc<Storage>,
    /// Those that use it, in order.
    steps: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Scratches {
    /// Those that may still have a buffer, by address.
    live: HashMap<usize, Scratch>,
    /// The others. Each has a step.
    dropped: Vec<Scratch>,
}

/// The steps that used `from` now use `to`.
pub(super) struct Move {
    pub(super) from: Arc<Storage>,
    pub(super) to: Arc<Storage>,
}

impl Scratches {
    /// Takes a storage that nothing has used yet.
    pub(super) fn add(&mut self, storage: &Arc<Storage>) {
        // From here on every write takes its lock, and so is noticed.
        storage.mark_contended();
        self.live.insert(Arc::as_ptr(storage).addr(), Scratch { storage: storage.clone(), steps: Vec::new() });
    }

    pub(super) fn note_use(&mut self, storage: &Arc<Storage>, steps: std::ops::Range<usize>) {
        self.live.get_mut(&Arc::as_ptr(storage).addr()).into_iter().for_each(|it| it.steps.extend(steps.clone()));
    }

    /// The recorder must hold each storage that has a step just once.
    pub(super) fn share_dropped(&mut self, steps: &mut [Step]) -> Vec<Move> {
        let is_dropped = |it: &Scratch| Arc::strong_count(&it.storage) == 1 + usize::from(!it.steps.is_empty());
        let dropped = self.live.extract_if(|_, it| is_dropped(it)).map(|(_, it)| it);
        let mut dropped = Vec::from_iter(dropped.filter(|it| !it.steps.is_empty() && it.storage.is_interchangeable()));
        dropped.sort_by_key(|it| (it.steps[0], it.storage.bytes()));
        dropped.into_iter().filter_map(|later| self.share(later, steps)).collect()
    }

    fn share(&mut self, mut later: Scratch, steps: &mut [Step]) -> Option<Move> {
        let (first, bytes, is_large) = (later.steps[0], later.storage.bytes(), later.storage.is_large());
        // Kernels are compiled for whether their buffers are large.
        let is_free = |it: &&mut Scratch| it.steps.last() < Some(&first) && it.storage.is_large() == is_large;
        let misfit = |it: &&mut Scratch| (it.storage.bytes() < bytes, it.storage.bytes().abs_diff(bytes));
        let Some(kept) = self.dropped.iter_mut().filter(is_free).min_by_key(misfit) else {
            self.dropped.push(later);
            return None;
        };
        let moved = if kept.storage.bytes() < bytes {
            std::mem::swap(&mut kept.storage, &mut later.storage);
            &kept.steps
        } else {
            &later.steps
        };
        let [from, to] = [&later.storage, &kept.storage].map(|storage| storage.span(0, 0).memory);
        moved.iter().for_each(|&step| steps[step].redirect(from, to));
        kept.steps.extend(later.steps);
        Some(Move { from: later.storage, to: kept.storage.clone() })
    }
}
