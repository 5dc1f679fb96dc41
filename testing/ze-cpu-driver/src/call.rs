//! What surrounds each call: counting it, failing it on request, and catching two threads on one handle.

use crate::objects::{Handle, STATE};
use crate::{Outcome, tables};
use level_zero_sys::ze_result_t;
use parking_lot::Mutex;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Fails a function's call after `skip` more have passed, and with `repeat` each later one too.
pub struct Failure {
    pub function: &'static str,
    pub skip: u64,
    pub repeat: bool,
    pub code: ze_result_t,
}

pub struct Calls {
    counts: BTreeMap<&'static str, u64>,
    pub armed: Vec<Failure>,
    pub injected: u64,
}

pub static CALLS: Mutex<Calls> = Mutex::new(Calls { counts: BTreeMap::new(), armed: Vec::new(), injected: 0 });

/// Milliseconds for which a call keeps each handle it claims, to widen races.
pub static LINGER: AtomicU64 = AtomicU64::new(0);

static CLAIMED: Mutex<Vec<(Handle, &'static str)>> = Mutex::new(Vec::new());

thread_local!(static CURRENT: Cell<&'static str> = const { Cell::new("") });

impl Calls {
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        tables::functions().map(|function| (function, self.counts.get(function).copied().unwrap_or(0)))
    }

    fn count(&mut self, function: &'static str) -> Option<ze_result_t> {
        *self.counts.entry(function).or_default() += 1;
        let mut code = None;
        self.armed.retain_mut(|failure| {
            if failure.function != function {
                return true;
            }
            if failure.skip > 0 {
                failure.skip -= 1;
                return true;
            }
            code = Some(failure.code);
            failure.repeat
        });
        self.injected += u64::from(code.is_some());
        code
    }
}

/// The function that this thread is in.
pub fn current() -> &'static str {
    CURRENT.get()
}

pub fn enter(function: &'static str, body: impl FnOnce() -> Outcome) -> ze_result_t {
    CURRENT.set(function);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let injected = CALLS.lock().count(function);
        let Some(code) = injected else { return body() };
        // A failed release still releases, so that trying it again shows as a double free.
        if function.ends_with("Destroy") || function == "zeMemFree" {
            body()?;
        }
        if code == ze_result_t::ZE_RESULT_ERROR_DEVICE_LOST {
            STATE.lock().lose_every_context();
        }
        Err(code)
    }));
    match outcome {
        Ok(outcome) => outcome.err().unwrap_or(ze_result_t::ZE_RESULT_SUCCESS),
        Err(_) => crate::violation::fatal(&format!("{function}: the driver panicked")),
    }
}

/// Sole use of a handle, for a call that the specification does not make thread-safe.
pub struct Claim(Handle);

/// Take it before the state's lock, which would hide the overlap.
pub fn claim(handle: Handle) -> Outcome<Claim> {
    let mut claimed = CLAIMED.lock();
    if let Some(&(_, other)) = claimed.iter().find(|(taken, _)| *taken == handle) {
        return Err(violation!("two threads use the handle {handle} at once; the other is in {other}"));
    }
    claimed.push((handle, current()));
    drop(claimed);
    std::thread::sleep(Duration::from_millis(LINGER.load(Relaxed)));
    Ok(Claim(handle))
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.lock().retain(|(taken, _)| *taken != self.0);
    }
}
