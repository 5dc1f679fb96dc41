//! Keeps threads out of drivers while the process exits, and a forked child out of its parent's.
//!
//! A driver frees its state from exit handlers, while other threads still run. Handlers run last in, first out, so
//! one of ours, registered after the driver's, closes a gate and waits for the calls in progress.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::fork::{self, Process};

/// Calls in progress. Threads are spread over cache lines so that they do not contend.
#[repr(align(128))]
struct Counter(AtomicUsize);

static COUNTERS: [Counter; 64] = [const { Counter(AtomicUsize::new(0)) }; 64];
static CLOSED: AtomicBool = AtomicBool::new(false);
/// Where the first driver was loaded.
static LOADED_IN: OnceLock<Process> = OnceLock::new();

thread_local! {
    static COUNTER: Cell<Option<&'static Counter>> = const { Cell::new(None) };
    static RUNS_EXIT_HANDLERS: Cell<bool> = const { Cell::new(false) };
}

/// Proof that the driver stays up until this is dropped.
pub struct Inside(&'static Counter);

impl Drop for Inside {
    #[inline]
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Release);
    }
}

#[inline]
pub fn try_enter() -> Option<Inside> {
    let counter = COUNTER.get().unwrap_or_else(assign_counter);
    // Sequential consistency: either the handler sees this count, or this thread sees the flag.
    counter.0.fetch_add(1, Ordering::SeqCst);
    let inside = Inside(counter);
    (!CLOSED.load(Ordering::SeqCst)).then_some(inside)
}

/// For callers that report a refusal, with [`refusal`].
#[inline]
pub fn enter() -> Option<Inside> {
    try_enter().or_else(pause)
}

pub fn refusal() -> &'static str {
    if is_in_child() { fork::REFUSAL } else { "the process is exiting, and the device's driver has shut down" }
}

fn is_in_child() -> bool {
    LOADED_IN.get().is_some_and(|process| !process.is_current())
}

#[cfg(unix)]
pub(super) fn close_in_child() {
    CLOSED.fetch_or(is_in_child(), Ordering::SeqCst);
}

#[cold]
fn assign_counter() -> &'static Counter {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let counter = &COUNTERS[NEXT.fetch_add(1, Ordering::Relaxed) % COUNTERS.len()];
    COUNTER.set(Some(counter));
    counter
}

/// The process normally ends during this pause, so a worker never gets an error to panic about. It is finite because a
/// later exit handler may be joining that worker.
#[cold]
fn pause() -> Option<Inside> {
    if !RUNS_EXIT_HANDLERS.get() && !is_in_child() {
        std::thread::sleep(Duration::from_secs(5));
    }
    None
}

/// A kind of step in which a driver may load libraries, and so register exit handlers.
pub struct Step(AtomicUsize);

impl Step {
    #[allow(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    /// Puts our handler ahead of all that are registered now.
    pub fn done(&self) {
        unsafe extern "C" {
            safe fn atexit(handler: extern "C" fn()) -> c_int;
        }
        LOADED_IN.get_or_init(Process::current);
        // The C library never shortens its list, and a driver has loaded all it needs after a few steps of each kind.
        if self.0.fetch_add(1, Ordering::Relaxed) < 64 {
            atexit(close_gate);
        }
    }
}

extern "C" fn close_gate() {
    RUNS_EXIT_HANDLERS.set(true);
    if CLOSED.swap(true, Ordering::SeqCst) {
        return;
    }
    let give_up = Instant::now() + Duration::from_secs(10);
    while COUNTERS.iter().any(|counter| counter.0.load(Ordering::SeqCst) != 0) && Instant::now() < give_up {
        std::thread::sleep(Duration::from_millis(1));
    }
}
