//! A driver with its streams.

use std::mem::ManuallyDrop;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::time::{Duration, Instant};

use super::stream::Stream;
use super::{OpenStream, STREAMS, StreamId, Ticket, Uses};
use crate::backend::{Driver, EventHandle, KernelHandle};
use crate::fork::{self, Process};
use crate::runtime::profile::Profiler;
use crate::runtime::{Device, Statistics};
use crate::{Error, ErrorKind, Result};

/// A wait without end can miss the reset of a hung device. The slices grow, as Intel's driver looks for a hang only in
/// one that lasts over half a second.
const FIRST_SLICE: Duration = Duration::from_millis(75);
const LONGEST_SLICE: Duration = Duration::from_millis(600);
/// The most unfinished commands in a stream. At this many, queueing waits for half of them.
const BACKLOG: u64 = 4096;

/// No thread holds the locks of two streams at once.
pub(crate) struct Engine {
    pub(crate) device: Device,
    pub(crate) profiler: Option<Profiler>,
    driver: ManuallyDrop<Box<dyn Driver>>,
    streams: [Stream; STREAMS],
    compute_streams: usize,
    pub(super) time_limit: Option<Duration>,
    lost: OnceLock<Error>,
    opened_in: Process,
}

/// The loss of a device with work outside its streams that may still run. What that uses is leaked, the driver too.
#[derive(Debug)]
pub(crate) struct Abandoned(pub(crate) Error);

impl std::fmt::Display for Abandoned {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Abandoned {}

/// Counts as a user of its stream until it is dropped.
pub(crate) struct EnteredStream<'a>(&'a Stream, StreamId);

impl EnteredStream<'_> {
    pub(crate) fn id(&self) -> StreamId {
        self.1
    }
}

impl Drop for EnteredStream<'_> {
    fn drop(&mut self) {
        self.0.users.fetch_sub(1, Relaxed);
    }
}

impl Engine {
    pub(crate) fn new(
        device: Device,
        compute_streams: usize,
        time_limit: Option<Duration>,
        profiler: Option<Profiler>,
    ) -> Result<Self> {
        let driver = ManuallyDrop::new(device.open()?);
        Ok(Self {
            device,
            profiler,
            driver,
            streams: Default::default(),
            compute_streams,
            time_limit,
            lost: OnceLock::new(),
            opened_in: Process::current(),
        })
    }

    #[inline]
    pub(crate) fn driver(&self) -> &dyn Driver {
        &**self.driver
    }

    #[inline]
    pub(super) fn stream(&self, id: StreamId) -> &Stream {
        &self.streams[id.index()]
    }

    /// Whether this is a forked child's copy, which must leave the driver alone.
    #[inline]
    pub(crate) fn is_inherited(&self) -> bool {
        !self.opened_in.is_current()
    }

    /// Fails once the device has been lost, and in a forked child.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.is_inherited() {
            return Err(Error::new(ErrorKind::DeviceLost, fork::REFUSAL));
        }
        self.lost.get().map_or(Ok(()), |error| Err(error.clone()))
    }

    /// Every result of the driver's passes through here, so that a loss is remembered.
    #[inline]
    pub(crate) fn watch<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| self.note_failure(error))
    }

    /// [`Self::watch`] for a call whose failure harms no result and has nobody to report to.
    pub(crate) fn clean_up<T>(&self, result: Result<T>) -> Option<T> {
        self.watch(result).inspect_err(|error| log::warn!("{error}")).ok()
    }

    #[cold]
    fn note_failure(&self, error: &Error) {
        if error.kind() == ErrorKind::DeviceLost && self.lost.set(error.clone()).is_ok() {
            log::error!("{} is lost: {error}", self.device.name());
        }
    }

    /// A stream for one compute: the first that is free and idle, or else the least busy.
    pub(crate) fn enter_stream(&self) -> EnteredStream<'_> {
        let streams = StreamId::first(self.compute_streams);
        let take = |&id: &StreamId| {
            let users = &self.stream(id).users;
            users.load(Relaxed) == 0 && self.backlog(id) == 0 && users.compare_exchange(0, 1, Relaxed, Relaxed).is_ok()
        };
        let id = streams.clone().find(take).unwrap_or_else(|| {
            let load = |&id: &StreamId| (self.stream(id).users.load(Relaxed), self.backlog(id));
            let id = streams.min_by_key(load).expect("there is a compute stream");
            self.stream(id).users.fetch_add(1, Relaxed);
            id
        });
        EnteredStream(self.stream(id), id)
    }

    #[inline]
    fn backlog(&self, id: StreamId) -> u64 {
        let stream = self.stream(id);
        stream.submitted.load(Relaxed).saturating_sub(stream.completed.load(Relaxed))
    }

    /// Locks a stream for queueing, once its backlog is within bounds.
    #[inline]
    pub(crate) fn open(&self, id: StreamId) -> Result<OpenStream<'_>> {
        if self.backlog(id) >= BACKLOG / 2 {
            return self.open_busy(id);
        }
        self.check()?;
        Ok(OpenStream::lock(self, id))
    }

    fn open_busy(&self, id: StreamId) -> Result<OpenStream<'_>> {
        if self.backlog(id) >= BACKLOG {
            self.wait(Ticket::new(id, self.stream(id).submitted.load(Relaxed) - BACKLOG / 2))?;
        }
        self.check()?;
        let mut open = OpenStream::lock(self, id);
        let position = open.ticket().position();
        if position - open.state.last_marked >= BACKLOG / 2 {
            open.marker(position)?;
        }
        Ok(open)
    }

    /// Returns once every thread that was queueing a kernel has noted its uses.
    pub(crate) fn pass_submitters(&self) {
        StreamId::first(self.compute_streams).for_each(|id| drop(self.stream(id).state.lock()));
    }

    /// Makes later commands of `stream` wait for what conflicts with a read or a write of an allocation.
    #[inline]
    pub(crate) fn order(&self, stream: StreamId, uses: &Uses, writes: bool) -> Result<()> {
        if uses.are_all_on(stream) { Ok(()) } else { self.order_across(stream, uses, writes) }
    }

    fn order_across(&self, stream: StreamId, uses: &Uses, writes: bool) -> Result<()> {
        for ticket in uses.conflicts(writes).filter(|ticket| ticket.stream() != stream) {
            if self.stream(stream).ordered_after[ticket.stream().index()].load(Acquire) >= ticket.position() {
                continue;
            }
            if let Some((marker, event)) = self.pin(ticket)? {
                let queued = self.open(stream).and_then(|mut open| open.wait_for(marker, event));
                queued.inspect_err(|_| self.unpin(marker))?;
            }
        }
        Ok(())
    }

    /// Whether the ticket is known to have been reached. It does not ask the driver.
    #[inline]
    pub(crate) fn has_reached(&self, ticket: Ticket) -> bool {
        self.stream(ticket.stream()).completed.load(Acquire) >= ticket.position()
    }

    pub(crate) fn is_idle(&self, uses: &Uses) -> bool {
        uses.conflicts(true).all(|ticket| self.has_reached(ticket))
    }

    /// Makes sure that the work up to `ticket` starts without a wait.
    pub(crate) fn flush(&self, ticket: Ticket) -> Result<()> {
        self.pin(ticket)?.inspect(|&(marker, _)| self.unpin(marker));
        Ok(())
    }

    pub(crate) fn poll(&self, ticket: Ticket) -> Result<bool> {
        self.wait_once(ticket, Duration::ZERO)
    }

    pub(crate) fn wait(&self, ticket: Ticket) -> Result<()> {
        self.wait_while(ticket, || true)
    }

    /// Waits for the ticket, or until `wanted` turns false.
    pub(super) fn wait_while(&self, ticket: Ticket, wanted: impl Fn() -> bool) -> Result<()> {
        let limit = self.time_limit.map(|limit| (limit, Instant::now()));
        let mut slice = FIRST_SLICE;
        loop {
            let left = limit.map_or(slice, |(limit, start)| limit.saturating_sub(start.elapsed()));
            if self.wait_once(ticket, left.min(slice))? || !wanted() {
                return Ok(());
            }
            if let Some((limit, _)) = limit.filter(|_| left.is_zero()) {
                let message = format!(
                    "{} has not finished within the time limit of {limit:?}, and may still be working; look for a \
                     kernel that never ends, or raise the limit (ZEHAT_TIME_LIMIT or `Builder::time_limit`)",
                    self.device.name()
                );
                return Err(Error::new(ErrorKind::Timeout, message));
            }
            slice = LONGEST_SLICE.min(2 * slice);
        }
    }

    /// Waits until the host may read, or write, an allocation.
    pub(crate) fn wait_for_uses(&self, uses: &Uses, writes: bool) -> Result<()> {
        uses.conflicts(writes).filter(|&ticket| !self.has_reached(ticket)).try_for_each(|ticket| self.wait(ticket))
    }

    /// Waits for all that has been queued so far.
    pub(crate) fn drain(&self) -> Result<()> {
        self.unfinished().try_for_each(|ticket| self.wait(ticket))
    }

    /// The end of each stream that may still have work.
    pub(crate) fn unfinished(&self) -> impl Iterator<Item = Ticket> {
        let ends = StreamId::first(STREAMS).map(|id| Ticket::new(id, self.stream(id).submitted.load(Acquire)));
        ends.filter(|&ticket| !self.has_reached(ticket))
    }

    /// # Safety
    ///
    /// The kernel is this driver's, its launches have finished, no list has one, and there will be no more.
    pub(crate) unsafe fn release_kernel(&self, kernel: KernelHandle) {
        // SAFETY: the caller's promise, and every queue is told first.
        unsafe {
            for stream in &self.streams {
                stream.state.lock().queue.iter_mut().for_each(|queue| queue.forget_kernel(kernel));
            }
            self.clean_up(self.driver.release_kernel(kernel));
        }
    }

    /// Whether the device is lost, and its queues know that the work they left will never run.
    pub(crate) fn has_stopped(&self) -> bool {
        let stopped = |stream: &Stream| stream.state.lock().queue.as_mut().is_none_or(|queue| queue.has_stopped());
        self.lost.get().is_some() && self.streams.iter().all(stopped)
    }

    fn wait_once(&self, ticket: Ticket, timeout: Duration) -> Result<bool> {
        let Some((marker, event)) = self.pin(ticket)? else { return Ok(true) };
        // SAFETY: the pin keeps the event alive.
        let happened = self.watch(unsafe { self.driver().wait(event, timeout) });
        if let Ok(true) = happened {
            self.stream(marker.stream()).completed.fetch_max(marker.position(), AcqRel);
        }
        self.unpin(marker);
        happened
    }

    /// An event at or after a ticket that has not been reached. It lives until [`Self::unpin`].
    fn pin(&self, ticket: Ticket) -> Result<Option<(Ticket, EventHandle)>> {
        self.check()?;
        if self.has_reached(ticket) {
            return Ok(None);
        }
        let mut open = OpenStream::lock(self, ticket.stream());
        if self.has_reached(ticket) {
            return Ok(None);
        }
        let marker = open.marker(ticket.position())?;
        marker.pins += 1;
        Ok(Some((Ticket::new(ticket.stream(), marker.position), marker.event)))
    }

    fn unpin(&self, marker: Ticket) {
        let mut progressed = marker.stream().bit();
        self.drop_pin(marker);
        // A stream that has passed a wait proves that the other stream has reached the marker.
        while let Some(id) = StreamId::each_of(progressed).next() {
            progressed &= !id.bit();
            while let Some(marker) = self.next_passed_wait(id) {
                self.stream(marker.stream()).completed.fetch_max(marker.position(), AcqRel);
                self.drop_pin(marker);
                progressed |= marker.stream().bit();
            }
        }
    }

    fn drop_pin(&self, marker: Ticket) {
        let mut open = OpenStream::lock(self, marker.stream());
        let index = open.state.markers.partition_point(|other| other.position < marker.position());
        open.state.markers[index].pins -= 1;
        open.release_events();
    }

    fn next_passed_wait(&self, id: StreamId) -> Option<Ticket> {
        let mut state = self.stream(id).state.lock();
        let &(position, marker) = state.awaited.front()?;
        self.has_reached(Ticket::new(id, position)).then(|| {
            state.awaited.pop_front();
            marker
        })
    }

    /// The counts that the streams keep.
    pub(crate) fn statistics(&self) -> Statistics {
        self.streams.iter().fold(Statistics::default(), |sum, stream| sum.plus_work(&stream.state.lock().counts))
    }
}

impl Drop for Engine {
    /// The pool has waited for the device. If that failed, what the device may still use is leaked.
    fn drop(&mut self) {
        if self.is_inherited() {
            return std::mem::forget((std::mem::take(&mut self.streams), self.profiler.take()));
        }
        let abandoned = self.lost.get().is_some_and(|error| error.downcast_ref::<Abandoned>().is_some());
        let idle = !abandoned && (self.has_stopped() || StreamId::first(STREAMS).all(|id| self.backlog(id) == 0));
        let queues = self.streams.iter_mut().filter_map(|stream| stream.state.get_mut().queue.take());
        if idle {
            queues.for_each(drop);
            for event in self.streams.iter_mut().flat_map(|stream| stream.state.get_mut().events()) {
                // SAFETY: no queue is left to refer to it. Only a loss leaves any, and that has been reported.
                let _ = unsafe { self.driver.release_event(event) };
            }
            // SAFETY: nothing uses the field afterwards.
            unsafe { ManuallyDrop::drop(&mut self.driver) };
        } else {
            queues.for_each(std::mem::forget);
            log::warn!("{} has work that will not finish, so its resources are leaked", self.device.name());
        }
    }
}
