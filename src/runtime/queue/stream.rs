//! One queue, whose commands are numbered so that anyone can name a point in it without an event.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use parking_lot::{Mutex, MutexGuard};

use super::{Engine, MAX_COMPUTE_STREAMS, STREAMS};
use crate::backend::{Command, EventHandle, ListHandle, Queue, QueueKind, QueueOptions};
use crate::runtime::Statistics;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StreamId(u8);

impl StreamId {
    pub(crate) const UPLOAD: Self = Self(MAX_COMPUTE_STREAMS as u8);
    pub(crate) const DOWNLOAD: Self = Self(MAX_COMPUTE_STREAMS as u8 + 1);

    pub(crate) fn first(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count as u8).map(Self)
    }

    pub(super) fn each_of(mut bits: u32) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let lowest = (bits != 0).then(|| Self(bits.trailing_zeros() as u8));
            bits &= bits.wrapping_sub(1);
            lowest
        })
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub(super) fn bit(self) -> u32 {
        1 << self.0
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::UPLOAD => "uploads".to_owned(),
            Self::DOWNLOAD => "downloads".to_owned(),
            Self(index) => format!("stream {index}"),
        }
    }
}

/// The point in a stream after so many commands. The default has always been reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ticket(u64);

impl Ticket {
    #[inline]
    pub(super) fn new(stream: StreamId, position: u64) -> Self {
        Self(position << 8 | u64::from(stream.0))
    }

    #[inline]
    pub(crate) fn stream(self) -> StreamId {
        StreamId(self.0 as u8)
    }

    #[inline]
    pub(crate) fn position(self) -> u64 {
        self.0 >> 8
    }

    #[inline]
    pub(crate) fn to_bits(self) -> u64 {
        self.0
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// What a command is for, as statistics and profiles tell it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Activity<'a> {
    Kernel(&'a Arc<str>),
    Upload,
    Download,
    Copy,
    Fill,
    FaultReset,
    FaultRead,
}

/// Aligned so that threads on different streams share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Stream {
    pub(super) state: Mutex<State>,
    pub(super) submitted: AtomicU64,
    /// How far it is known to have run.
    pub(super) completed: AtomicU64,
    /// The computes that are queueing to it.
    pub(super) users: AtomicU32,
    /// How far into each other stream it has been told to wait.
    pub(super) ordered_after: [AtomicU64; STREAMS],
}

#[derive(Default)]
pub(super) struct State {
    pub(super) queue: Option<Box<dyn Queue>>,
    /// In the order of their positions.
    pub(super) markers: VecDeque<Marker>,
    pub(super) last_marked: u64,
    /// The markers of other streams that it keeps pinned, each with the position of the wait.
    pub(super) awaited: VecDeque<(u64, Ticket)>,
    timed: VecDeque<Timed>,
    pub(super) counts: Statistics,
}

impl State {
    /// The events that it has not given back.
    pub(super) fn events(&self) -> impl Iterator<Item = EventHandle> {
        self.markers.iter().map(|marker| marker.event).chain(self.timed.iter().map(|timed| timed.event))
    }
}

pub(super) struct Marker {
    pub(super) position: u64,
    pub(super) event: EventHandle,
    /// The threads and queues that may still refer to the event.
    pub(super) pins: u32,
}

struct Timed {
    position: u64,
    event: EventHandle,
    name: Arc<str>,
    bytes: u64,
}

/// A stream whose lock is held.
pub(crate) struct OpenStream<'a> {
    engine: &'a Engine,
    id: StreamId,
    stream: &'a Stream,
    pub(super) state: MutexGuard<'a, State>,
}

impl<'a> OpenStream<'a> {
    #[inline]
    pub(super) fn lock(engine: &'a Engine, id: StreamId) -> Self {
        let stream = engine.stream(id);
        Self { engine, id, stream, state: stream.state.lock() }
    }

    /// The point after all that has been queued.
    #[inline]
    pub(crate) fn ticket(&self) -> Ticket {
        Ticket::new(self.id, self.stream.submitted.load(Relaxed))
    }

    /// # Safety
    ///
    /// As for [`Queue::submit`].
    #[inline(always)]
    pub(crate) unsafe fn submit(&mut self, command: &Command<'_>, activity: Activity<'_>) -> Result<()> {
        let engine = self.engine;
        let bytes = match command {
            Command::Launch(_) => 0,
            Command::Copy { to, .. } | Command::Fill { to, .. } => to.bytes as u64,
        };
        if engine.profiler.is_none() || matches!(activity, Activity::FaultReset | Activity::FaultRead) {
            // SAFETY: the caller's promise.
            let queued = engine.watch(unsafe { self.queue()?.submit(command) });
            queued.inspect_err(|error| self.note_failure(command, error))?;
            self.advance();
        } else {
            // SAFETY: the caller's promise, and with a profiler every queue is made with timing.
            let event = engine.watch(unsafe { self.queue()?.submit_timed(command) });
            let event = event.inspect_err(|error| self.note_failure(command, error))?;
            self.note_timed(event, activity, bytes);
        }
        self.state.counts.count(activity, bytes);
        Ok(())
    }

    /// Part of a fill that loses the device may still run. Its ticket is never reached, which keeps its memory.
    #[cold]
    fn note_failure(&mut self, command: &Command<'_>, error: &Error) {
        if matches!(command, Command::Fill { .. }) && error.kind() == ErrorKind::DeviceLost {
            self.advance();
        }
    }

    /// # Safety
    ///
    /// As for [`Queue::replay`].
    pub(crate) unsafe fn replay(&mut self, list: ListHandle, dispatches: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        self.engine.watch(unsafe { self.queue()?.replay(list) })?;
        self.advance();
        self.state.counts.dispatches += dispatches;
        Ok(())
    }

    /// Holds back later commands until a marker of another stream, and takes over the caller's pin on it.
    pub(super) fn wait_for(&mut self, marker: Ticket, event: EventHandle) -> Result<()> {
        // SAFETY: the pin keeps the event alive until this stream has passed the wait.
        self.engine.watch(unsafe { self.queue()?.wait_for(event) })?;
        let position = self.advance();
        self.state.awaited.push_back((position, marker));
        self.stream.ordered_after[marker.stream().index()].fetch_max(marker.position(), Release);
        Ok(())
    }

    /// The first marker at or after `position`, which is signalled now if there is none.
    pub(super) fn marker(&mut self, position: u64) -> Result<&mut Marker> {
        let index = self.state.markers.partition_point(|marker| marker.position < position);
        if index == self.state.markers.len() {
            let event = self.engine.watch(self.queue()?.signal())?;
            let position = self.ticket().position();
            self.state.markers.push_back(Marker { position, event, pins: 0 });
            self.state.last_marked = position;
        }
        Ok(&mut self.state.markers[index])
    }

    /// Gives back the events that have happened and that nothing refers to.
    pub(super) fn release_events(&mut self) {
        let (engine, completed) = (self.engine, self.stream.completed.load(Acquire));
        let mut index = 0;
        while let Some(marker) = self.state.markers.get(index).filter(|marker| marker.position <= completed) {
            if marker.pins > 0 {
                index += 1;
                continue;
            }
            // SAFETY: it has happened, and a queue that waited for it unpins it only once past the wait.
            engine.clean_up(unsafe { engine.driver().release_event(marker.event) });
            self.state.markers.remove(index);
        }
        let Some(profiler) = &engine.profiler else { return };
        let finished = self.state.timed.partition_point(|timed| timed.position <= completed);
        let spans = self.state.timed.drain(..finished).map(|Timed { event, name, bytes, .. }| {
            // SAFETY: it came from `submit_timed` and has happened.
            let time = engine.clean_up(unsafe { engine.driver().elapsed(event) }).flatten();
            // SAFETY: it has happened, and no queue waits for a timed event.
            engine.clean_up(unsafe { engine.driver().release_event(event) });
            (name, bytes, time)
        });
        profiler.add(self.id, spans);
    }

    #[cold]
    fn note_timed(&mut self, event: EventHandle, activity: Activity<'_>, bytes: u64) {
        let name = match activity {
            Activity::Kernel(name) => name.clone(),
            Activity::Upload => "[upload]".into(),
            Activity::Download => "[download]".into(),
            Activity::Copy | Activity::FaultRead => "[copy]".into(),
            Activity::Fill | Activity::FaultReset => "[fill]".into(),
        };
        let position = self.advance();
        self.state.timed.push_back(Timed { position, event, name, bytes });
    }

    #[inline]
    fn advance(&mut self) -> u64 {
        let position = self.stream.submitted.load(Relaxed) + 1;
        self.stream.submitted.store(position, Release);
        position
    }

    #[inline]
    fn queue(&mut self) -> Result<&mut dyn Queue> {
        #[cold]
        fn create(engine: &Engine, id: StreamId) -> Result<Box<dyn Queue>> {
            let kind = if id.index() < MAX_COMPUTE_STREAMS { QueueKind::Compute } else { QueueKind::Copy };
            log::debug!("creating the queue of {}", id.name());
            let options = QueueOptions::new(kind, engine.profiler.is_some());
            engine.watch(engine.driver().create_queue(&QueueOptions { time_limit: engine.time_limit, ..options }))
        }
        Ok(match &mut self.state.queue {
            Some(queue) => &mut **queue,
            empty => &mut **empty.insert(create(self.engine, self.id)?),
        })
    }
}
