//! Spreads the units of a launch over the cores.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::helpers;
use crate::{Error, ErrorKind, Result};

/// Enough that uneven work evens out, and few enough that handing them out costs nothing.
const PIECES_PER_THREAD: u64 = 16;
/// A launch that takes less than this is over before another thread has woken.
const BRIEF: Duration = Duration::from_micros(40);

pub(super) type Pieces<'a> = &'a mut dyn Iterator<Item = Range<u64>>;

/// Remembers whether a kernel's last launch was worth other threads.
#[derive(Default)]
pub(super) struct Spreader {
    was_brief: AtomicBool,
}

pub(super) fn threads() -> usize {
    1 + helpers::count()
}

pub(super) fn stopped() -> Error {
    Error::new(ErrorKind::Timeout, "the kernel was stopped, since it had not ended within the time limit")
}

impl Spreader {
    /// Calls `work` on each thread that takes part. After an error, no more pieces are handed out.
    pub(super) fn run(&self, units: u64, work: &(dyn Fn(Pieces<'_>) -> Result<()> + Sync)) -> Result<()> {
        let size = units.div_ceil(threads() as u64 * PIECES_PER_THREAD).max(1);
        let (count, next, first_error) = (units.div_ceil(size), AtomicU64::new(0), Mutex::new(None));
        let left = || count.saturating_sub(next.load(Relaxed)).min(threads() as u64) as usize;
        let take = || {
            let start = Some(next.fetch_add(1, Relaxed)).filter(|&piece| piece < count)? * size;
            Some(start..start + size.min(units - start))
        };
        let take_part = |goes_on: &dyn Fn() -> bool| {
            if left() > 0
                && let Err(error) = work(&mut std::iter::from_fn(|| goes_on().then(take)?))
            {
                next.store(count, Relaxed);
                first_error.lock().get_or_insert(error);
            }
        };

        let started = Instant::now();
        if self.was_brief.load(Relaxed) {
            take_part(&|| started.elapsed() < BRIEF);
        }
        helpers::share(left().saturating_sub(1), &|| take_part(&|| true));
        self.was_brief.store(started.elapsed() < BRIEF, Relaxed);
        first_error.into_inner().map_or(Ok(()), Err)
    }
}
