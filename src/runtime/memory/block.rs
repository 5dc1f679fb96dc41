//! One allocation of the driver's, on loan from the pool.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;

use super::Pool;
use crate::Result;
use crate::backend::{Allocation, Command, MemoryHandle, MemoryKind, Span};
use crate::runtime::queue::{Activity, Engine, StreamId, Ticket, Uses};

/// The uses stay with the memory from one owner to the next, which is what makes early reuse safe.
#[derive(Debug)]
pub(super) struct RawBlock {
    pub(super) allocation: Allocation,
    pub(super) bytes: usize,
    pub(super) kind: MemoryKind,
    /// It belongs to someone else, so it is neither counted nor reused.
    pub(super) adopted: bool,
    pub(super) uses: Uses,
}

/// It may be dropped at any time: the pool frees it only after its uses.
pub(crate) struct Block {
    raw: ManuallyDrop<RawBlock>,
    pool: Arc<Pool>,
}

impl Block {
    pub(super) fn new(raw: RawBlock, pool: Arc<Pool>) -> Self {
        Self { raw: ManuallyDrop::new(raw), pool }
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Pool> {
        &self.pool
    }

    #[inline]
    pub(crate) fn engine(&self) -> &Engine {
        &self.pool.engine
    }

    #[inline]
    pub(crate) fn uses(&self) -> &Uses {
        &self.raw.uses
    }

    #[inline]
    pub(crate) fn handle(&self) -> MemoryHandle {
        self.raw.allocation.handle()
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.raw.bytes
    }

    pub(crate) fn kind(&self) -> MemoryKind {
        self.raw.kind
    }

    #[inline]
    pub(crate) fn span(&self, offset: usize, bytes: usize) -> Span {
        debug_assert!(offset + bytes <= self.bytes());
        Span::new(self.handle(), offset, bytes)
    }

    /// The host's address of a byte in shared or host memory.
    pub(crate) fn host(&self, offset: usize) -> NonNull<u8> {
        assert!(self.kind() != MemoryKind::Device && offset <= self.bytes());
        let start = self.raw.allocation.host().expect("the pool refuses host memory with no address");
        // SAFETY: the offset lies within the allocation.
        unsafe { start.add(offset) }
    }

    /// Waits until the device no longer uses it.
    pub(crate) fn wait_idle(&self) -> Result<()> {
        self.engine().wait_for_uses(self.uses(), true)
    }

    /// Queues a copy into this block, after the work that conflicts with it.
    ///
    /// # Safety
    ///
    /// The caller has this block to itself, nobody is writing `source`, and both runs lie within their blocks.
    pub(crate) unsafe fn copy_from(
        &self,
        offset: usize,
        (source, source_offset): (&Self, usize),
        bytes: usize,
        stream: StreamId,
        activity: Activity<'_>,
    ) -> Result<Ticket> {
        if bytes == 0 {
            return Ok(Ticket::default());
        }
        let engine = self.engine();
        engine.order(stream, source.uses(), false)?;
        engine.order(stream, self.uses(), true)?;
        let command = Command::Copy { from: source.span(source_offset, bytes), to: self.span(offset, bytes) };
        let mut open = engine.open(stream)?;
        // SAFETY: the caller's promise and the ordering above; the uses noted below keep both blocks alive.
        unsafe { open.submit(&command, activity) }?;
        source.uses().note(open.ticket(), false);
        self.uses().note(open.ticket(), true);
        Ok(open.ticket())
    }

    /// Queues the zeroing of a run on a compute stream, after the work that conflicts with it.
    ///
    /// # Safety
    ///
    /// The caller has this block to itself, and the run lies within it.
    pub(crate) unsafe fn zero(
        &self,
        offset: usize,
        bytes: usize,
        stream: StreamId,
        activity: Activity<'_>,
    ) -> Result<Ticket> {
        if bytes == 0 {
            return Ok(Ticket::default());
        }
        self.engine().order(stream, self.uses(), true)?;
        let mut open = self.engine().open(stream)?;
        // SAFETY: the caller's promise and the ordering above; the use noted below keeps the block alive.
        let submitted =
            unsafe { open.submit(&Command::Fill { to: self.span(offset, bytes), pattern: &[0] }, activity) };
        self.uses().note(open.ticket(), true);
        submitted.map(|()| open.ticket())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: nothing uses the field afterwards.
        self.pool.put_back(unsafe { ManuallyDrop::take(&mut self.raw) });
    }
}
