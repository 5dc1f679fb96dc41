//! The device's timers, as narrow as those of Arc A cards.

use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

pub const TICKS_PER_SECOND: u64 = 19_200_000;
pub const KERNEL_BITS: u32 = 32;
pub const GLOBAL_BITS: u32 = 36;

fn ticks_since(start: Instant) -> u64 {
    (start.elapsed().as_nanos() * u128::from(TICKS_PER_SECOND) / 1_000_000_000) as u64
}

/// The host's time in nanoseconds and the global timer.
pub fn global() -> (u64, u64) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    (START.elapsed().as_nanos() as u64, ticks_since(*START) % (1 << GLOBAL_BITS))
}

/// Times one command. The timer wraps during the first.
pub struct KernelTimer {
    zero: Instant,
    started: u64,
}

impl KernelTimer {
    pub fn start() -> Self {
        static ZERO: OnceLock<Instant> = OnceLock::new();
        let started = ZERO.get().map_or(0, |zero| ticks_since(*zero));
        Self { zero: *ZERO.get_or_init(Instant::now), started }
    }

    pub fn stop(self) -> [u64; 2] {
        let stopped = ticks_since(self.zero).max(self.started + 1);
        [self.started, stopped].map(|ticks| ticks.wrapping_sub(1) % (1 << KERNEL_BITS))
    }
}
