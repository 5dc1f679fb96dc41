//! Events and their timestamps.

use super::call::Handle;
use super::context::WAIT_SLICE;
use super::encoder::ListObject;
use super::{Context, Error, ErrorKind, EventPool, Result};
use level_zero_sys::*;
use parking_lot::Mutex;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A point in a command list that the host and other lists can wait for. [`EventPool::event`] makes one.
///
/// Only a list signals it, and it can be waited for only once that signal is queued. So no wait can form a cycle.
pub struct Event {
    pub(super) object: Arc<EventObject>,
    pub(super) queued: bool,
}

pub(super) struct EventObject {
    pub pool: EventPool,
    handle: Handle<_ze_event_handle_t>,
    index: u32,
    since_reset: Mutex<History>,
}

#[derive(Default)]
struct History {
    /// The list that was last asked to signal it.
    signaller: Option<Arc<ListObject>>,
    /// Since when it has been polled in vain with no look at the device.
    unwatched: Option<Instant>,
}

impl Event {
    pub(super) fn wrap(pool: EventPool, handle: ze_event_handle_t, index: u32) -> Self {
        let object = EventObject { pool, handle: Handle(handle), index, since_reset: Mutex::default() };
        Self { object: Arc::new(object), queued: false }
    }

    /// The handle, for `list` to signal.
    pub(super) fn entrust(&self, list: &Arc<ListObject>) -> ze_event_handle_t {
        self.object.since_reset.lock().signaller = Some(list.clone());
        self.as_raw()
    }

    /// Whether the event has happened.
    pub fn is_signalled(&self) -> Result<bool> {
        Ok(self.queued && self.happens_within(Duration::ZERO)?)
    }

    #[doc(hidden)]
    pub fn happens_within(&self, limit: Duration) -> Result<bool> {
        let context = self.context();
        let happened =
            context.wait_within("zeEventHostSynchronize", limit, |nanoseconds| self.wait_once(nanoseconds))?;
        // No poll notices a hang, and the device's status costs too much to read at each.
        if !happened && limit.is_zero() && self.has_been_polled_for_long() {
            context.status()?;
        }
        Ok(happened)
    }

    fn has_been_polled_for_long(&self) -> bool {
        let unwatched = &mut self.object.since_reset.lock().unwatched;
        unwatched.get_or_insert_with(Instant::now);
        unwatched.take_if(|since| since.elapsed() >= WAIT_SLICE).is_some()
    }

    /// Blocks until the event has happened, the device is lost or `limit` has passed.
    pub fn wait(&self, limit: Option<Duration>) -> Result<()> {
        self.require_queued()?;
        self.context().wait("zeEventHostSynchronize", limit, |nanoseconds| self.wait_once(nanoseconds))
    }

    /// Makes the event usable again. Fails with [`ErrorKind::InUse`] until every list that signals it or waits for it
    /// has been synchronised.
    pub fn reset(&mut self) -> Result<()> {
        if Arc::get_mut(&mut self.object).is_none() {
            return Err(Error::new(ErrorKind::InUse, "a command list still refers to the event. Synchronise it first"));
        }
        // SAFETY: no queued work refers to the event.
        unsafe { call!(self.context(), zeEventHostReset(self.as_raw()))? };
        (self.queued, *self.object.since_reset.lock()) = (false, History::default());
        Ok(())
    }

    /// When the command of [`CommandList::timed`](super::CommandList::timed) ran, or `None` until it has.
    pub fn timestamps(&self) -> Result<Option<Timestamps>> {
        self.require_timestamps()?;
        let (context, mut result) = (self.context(), ze_kernel_timestamp_result_t::default());
        let _inside = context.enter()?;
        // SAFETY: the event is from a timestamp pool, and any thread may query it.
        match unsafe { (context.api().zeEventQueryKernelTimestamp)(self.as_raw(), &mut result) } {
            ze_result_t::ZE_RESULT_NOT_READY => return Ok(None),
            code => context.check("zeEventQueryKernelTimestamp", code)?,
        }
        let device = context.device().properties();
        Ok(Some(Timestamps {
            start: result.global.kernelStart,
            end: result.global.kernelEnd,
            bits: device.kernel_timestamp_bits(),
            frequency: device.timer_frequency(),
        }))
    }

    /// The handle, valid while the event lives.
    pub fn as_raw(&self) -> ze_event_handle_t {
        self.object.handle.0
    }

    pub(super) fn context(&self) -> &Context {
        &self.object.pool.0.context
    }

    /// The caller is inside the exit gate.
    pub(super) fn wait_once(&self, nanoseconds: u64) -> ze_result_t {
        // SAFETY: any thread may wait for an event.
        unsafe { (self.context().api().zeEventHostSynchronize)(self.as_raw(), nanoseconds) }
    }

    pub(super) fn require_queued(&self) -> Result<()> {
        if self.queued { Ok(()) } else { Err(Error::invalid("no list signals the event. Queue its signal first")) }
    }

    pub(super) fn require_timestamps(&self) -> Result<()> {
        if self.object.pool.0.timestamps {
            return Ok(());
        }
        Err(Error::invalid("the event has no timestamps. Take it from EventPool::with_timestamps"))
    }
}

impl Drop for EventObject {
    fn drop(&mut self) {
        let mut indices = self.pool.0.indices.lock();
        // SAFETY: a list holds a reference until its work has ended, and the pool is locked.
        unsafe { destroy!(self.pool.0.context.driver(), zeEventDestroy(self.handle.0)) };
        indices.returned.push(self.index);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("handle", &self.as_raw()).field("queued", &self.queued).finish()
    }
}

/// When a command ran, on the device's kernel counter. Before Xe2 that has 32 bits and wraps every few minutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamps {
    pub(crate) start: u64,
    pub(crate) end: u64,
    pub(crate) bits: u32,
    pub(crate) frequency: u64,
}

impl Timestamps {
    /// The moment `tick` of a counter of `bits` bits.
    #[doc(hidden)]
    pub fn moment(tick: u64, bits: u32, frequency: u64) -> Self {
        Self { start: tick, end: tick, bits, frequency }
    }

    /// How long the command ran, provided that was less than one turn of the counter.
    pub fn duration(&self) -> Duration {
        self.to_duration(self.end.wrapping_sub(self.start) & self.mask())
    }

    /// The time from the start of `earlier` to this start, provided that was less than one turn of the counter.
    pub fn since(&self, earlier: &Self) -> Duration {
        self.to_duration(self.start.wrapping_sub(earlier.start) & self.mask())
    }

    /// One turn of the counter.
    #[doc(hidden)]
    pub fn period(&self) -> Duration {
        self.to_duration(self.mask()).saturating_add(self.to_duration(1))
    }

    fn mask(&self) -> u64 {
        if (1..64).contains(&self.bits) { (1 << self.bits) - 1 } else { u64::MAX }
    }

    fn to_duration(self, ticks: u64) -> Duration {
        let frequency = self.frequency.max(1);
        let nanoseconds = u128::from(ticks % frequency) * 1_000_000_000 / u128::from(frequency);
        Duration::new(ticks / frequency, nanoseconds as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_survive_a_wrap_at_each_width() {
        for bits in [32, 36, 64] {
            let last = u64::MAX >> (64 - bits);
            let wrapped = Timestamps { start: last - 9_599_999, end: 19_200_000, bits, frequency: 19_200_000 };
            assert_eq!(wrapped.duration(), Duration::from_millis(1500), "{bits} bits");
            let later = Timestamps { start: 192, ..wrapped };
            assert_eq!(later.since(&wrapped), Duration::from_micros(500_010), "{bits} bits");
        }
    }
}
