//! Where the lowered kernels of a compute print, and how that reaches the host's output.

use std::sync::Arc;

use zehat_compiler::{PRINT_LOG_WORDS, Prints, print_log_len, read_print_log};

use crate::Result;
use crate::backend::host::print;
use crate::runtime::Placement;
use crate::runtime::memory::{Initially, Pool, Storage};

pub(super) struct PrintLog {
    storage: Arc<Storage>,
    /// What each dispatch that writes it can print.
    dispatches: Vec<Arc<Prints>>,
    /// Whether those run again.
    pub(super) is_recorded: bool,
}

impl PrintLog {
    pub(super) fn new(pool: &Arc<Pool>, is_recorded: bool) -> Result<Self> {
        let kind = Placement::Automatic.memory_on(&pool.engine.device)?;
        let storage = Storage::new(pool, PRINT_LOG_WORDS * 4, 4, kind, Initially::Zeros)?;
        Ok(Self { storage, dispatches: Vec::new(), is_recorded })
    }

    /// The memory for a dispatch, and the number of that.
    pub(super) fn admit(&mut self, prints: &Arc<Prints>) -> (Arc<Storage>, u32) {
        self.dispatches.push(prints.clone());
        (self.storage.clone(), self.dispatches.len() as u32)
    }

    /// Writes out what the queued kernels print, once they have run. Nobody may be queueing more.
    pub(super) fn flush(&mut self) -> Result<()> {
        let mut words = vec![0u32];
        self.storage.download(0, bytemuck::cast_slice_mut(&mut words))?;
        if words[0] == 0 {
            return Ok(());
        }
        words.resize(print_log_len(words[0]), 0);
        self.storage.download(4, bytemuck::cast_slice_mut(&mut words[1..]))?;
        if self.is_recorded {
            // SAFETY: only the kernels that have just finished share the storage.
            unsafe { self.storage.upload(0, &[0; 4]) }?;
        }
        read_print_log(&words, &self.dispatches, &mut print);
        Ok(())
    }
}
