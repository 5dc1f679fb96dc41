//! Events that are reused, and their times on a clock that does not wrap.

use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::Result;
use crate::level_zero::{Context, Event, EventPool, Timestamps};

const POOL_SIZE: u32 = 64;

pub(super) struct Slot {
    pub event: Event,
    /// When its command was submitted, if it times one.
    submitted: Option<Instant>,
    /// The event of the first part, if its command was submitted in two.
    first_part: Option<Box<Slot>>,
}

impl Slot {
    pub(super) fn starting_with(mut self: Box<Self>, first_part: Box<Self>) -> Box<Self> {
        self.first_part = Some(first_part);
        self
    }
}

pub(super) struct Events {
    context: Context,
    /// Plain events, then timing ones.
    stocks: [Mutex<Stock>; 2],
    origin: OnceLock<(Timestamps, Instant)>,
}

#[derive(Default)]
struct Stock {
    #[allow(clippy::vec_box, reason = "the box's address is the handle")]
    idle: Vec<Box<Slot>>,
    /// The newest pool, and how many more events it has room for. Older pools are held by their events.
    pool: Option<(EventPool, u32)>,
}

impl Events {
    pub(super) fn new(context: Context) -> Self {
        Self { context, stocks: Default::default(), origin: OnceLock::new() }
    }

    /// An event that is not signalled.
    pub(super) fn take(&self, timed: bool) -> Result<Box<Slot>> {
        let submitted = timed.then(Instant::now);
        let stock = &mut *self.stocks[usize::from(timed)].lock();
        if let Some(mut slot) = stock.idle.pop() {
            slot.submitted = submitted;
            return Ok(slot);
        }
        let (pool, room) = match &mut stock.pool {
            Some(newest @ (_, 1..)) => newest,
            full => full.insert((EventPool::create(&self.context, POOL_SIZE, timed)?, POOL_SIZE)),
        };
        let event = pool.event()?;
        *room -= 1;
        Ok(Box::new(Slot { event, submitted, first_part: None }))
    }

    /// No queued work refers to the event any more.
    pub(super) fn recycle(&self, mut slot: Box<Slot>) -> Result<()> {
        slot.first_part.take().map_or(Ok(()), |first| self.recycle(first))?;
        slot.event.reset()?;
        self.stocks[usize::from(slot.submitted.is_some())].lock().idle.push(slot);
        Ok(())
    }

    pub(super) fn elapsed(&self, slot: &Slot) -> Result<Option<Range<u64>>> {
        let Some(submitted) = slot.submitted else { return Ok(None) };
        let first = slot.first_part.as_ref().map_or(Ok(None), |first| self.elapsed(first))?;
        Ok(slot.event.timestamps()?.map(|times| {
            let start = unwrapped_start(*self.origin.get_or_init(|| (times, submitted)), (times, submitted));
            first.map_or(start, |first| first.start.min(start))
                ..start.saturating_add(nanoseconds(times.duration()) as u64)
        }))
    }
}

/// The start of a command in nanoseconds, where `origin` started one day in. The device's counter gives the place within
/// one of its turns, and the host's clock gives the number of turns.
fn unwrapped_start(
    (origin, origin_submitted): (Timestamps, Instant),
    (times, submitted): (Timestamps, Instant),
) -> u64 {
    const ONE_DAY: i128 = 86_400_000_000_000;
    let on_host = nanoseconds(submitted.saturating_duration_since(origin_submitted))
        - nanoseconds(origin_submitted.saturating_duration_since(submitted));
    let (within_turn, turn) = (nanoseconds(times.since(&origin)), nanoseconds(times.period()).max(1));
    let turns = (on_host - within_turn + turn / 2).div_euclid(turn);
    (ONE_DAY + within_turn + turns * turn).clamp(0, u64::MAX.into()) as u64
}

fn nanoseconds(duration: Duration) -> i128 {
    duration.as_nanos() as i128
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_are_placed_across_many_turns_and_before_the_origin() {
        const FREQUENCY: u64 = 20_000_000;
        let base = Instant::now();
        for bits in [32, 64] {
            let at = |second: u64, queued_for: u64| {
                let start = (second * FREQUENCY) & (u64::MAX >> (64 - bits));
                let submitted = base + Duration::from_secs(second - queued_for);
                (Timestamps::moment(start, bits, FREQUENCY), submitted)
            };
            let origin = at(200, 1);
            let zero = unwrapped_start(origin, origin) as i64;
            for second in [150, 199, 201, 215, 430, 36_000] {
                let start = unwrapped_start(origin, at(second, 30)) as i64;
                assert_eq!(start - zero, (second as i64 - 200) * 1_000_000_000, "{bits} bits, second {second}");
            }
        }
    }
}
