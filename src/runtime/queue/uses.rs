//! The unfinished work on one allocation.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::{STREAMS, StreamId, Ticket};

/// The last write of an allocation, and its last use on each stream since.
///
/// It needs no lock of its own. A use is noted under its stream's lock, and whoever notes a write has the allocation
/// to itself.
#[derive(Debug, Default)]
pub(crate) struct Uses {
    /// A bit for each entry of `last` that counts.
    streams: AtomicU32,
    write: AtomicU64,
    last: [AtomicU64; STREAMS],
}

impl Uses {
    /// The command of `ticket` must have been ordered after [`Self::conflicts`].
    #[inline]
    pub(crate) fn note(&self, ticket: Ticket, writes: bool) {
        let stream = ticket.stream();
        self.last[stream.index()].store(ticket.position(), Relaxed);
        if writes {
            self.write.store(ticket.to_bits(), Relaxed);
            self.streams.store(stream.bit(), Release);
        } else if self.streams.load(Relaxed) & stream.bit() == 0 {
            self.streams.fetch_or(stream.bit(), Release);
        }
    }

    #[inline]
    pub(crate) fn are_all_on(&self, stream: StreamId) -> bool {
        self.streams.load(Acquire) & !stream.bit() == 0
    }

    /// What a read or a write must wait for.
    pub(crate) fn conflicts(&self, writes: bool) -> impl Iterator<Item = Ticket> {
        let streams = self.streams.load(Acquire);
        let uses = StreamId::each_of(if writes { streams } else { 0 });
        let write = (!writes).then(|| Ticket::from_bits(self.write.load(Relaxed)));
        uses.map(|stream| Ticket::new(stream, self.last[stream.index()].load(Relaxed))).chain(write)
    }
}
