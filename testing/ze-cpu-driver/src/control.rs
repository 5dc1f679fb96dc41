//! The functions that tests call to watch and steer the driver. `tests/support/ze_cpu.rs` is their typed face.

use crate::call::{CALLS, Failure, LINGER};
use crate::objects::{PROGRESS, STATE};
use crate::{settings, tables, violation};
use level_zero_sys::ze_result_t;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The settings that may change at run time, with the form of their values.
const CONTROLS: [(&str, &str); 5] = [
    ("FAIL", "FUNCTION:N:CODE or FUNCTION:N+:CODE, with commas between several"),
    ("STALL", "0, 1 or hung"),
    ("LOST", "0"),
    ("LINGER", "milliseconds"),
    ("VIOLATIONS", "collect"),
];

/// Reads the variables and arranges the work at exit. Each way into the library calls it first.
pub fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        std::sync::LazyLock::force(&settings::SETTINGS);
        for (name, expected) in CONTROLS {
            settings::read(name, expected, |value| set(name, value));
        }
        // The loader may close a driver while its exit hook and fault handler are still registered.
        crate::system::pin();
        // SAFETY: the hook stays loaded.
        unsafe { libc::atexit(at_exit) };
    });
}

extern "C" fn at_exit() {
    if let Some(path) = std::env::var_os("ZE_CPU_REPORT").filter(|path| !path.is_empty()) {
        let written = report().ok_or(std::io::ErrorKind::TimedOut.into()).and_then(|text| std::fs::write(&path, text));
        if let Err(error) = written {
            violation::fatal(&format!("cannot write ZE_CPU_REPORT to {}: {error}", path.display()));
        }
    }
    violation::fail_if_any_is_unread();
}

fn set(name: &str, value: &str) -> Option<()> {
    match (name, value) {
        ("FAIL", _) => {
            CALLS.lock().armed = value.split_terminator(',').map(parse_failure).collect::<Option<_>>()?;
        }
        ("STALL", "0" | "1" | "hung") => {
            let state = &mut *STATE.lock();
            (state.stalled, state.hung) = (value != "0", value == "hung");
            PROGRESS.notify_all();
        }
        ("LOST", "0") => STATE.lock().lost = false,
        ("LINGER", _) => LINGER.store(value.parse().ok()?, Relaxed),
        ("VIOLATIONS", "collect") => violation::collect(),
        _ => return None,
    }
    Some(())
}

fn parse_failure(text: &str) -> Option<Failure> {
    let [function, nth, code] = text.trim().split(':').collect::<Vec<_>>().try_into().ok()?;
    let code = match code.strip_prefix("0x") {
        Some(digits) => ze_result_t(u32::from_str_radix(digits, 16).ok()?),
        None => {
            let families = [0, 0x7000_0000, 0x7002_0000, 0x7800_0000, 0x7fff_ff00];
            let mut codes = families.into_iter().flat_map(|first| first..=first + 0xff).map(ze_result_t);
            let is_named =
                |name: &str| ["", "ZE_RESULT_", "ZE_RESULT_ERROR_"].iter().any(|p| name.strip_prefix(p) == Some(code));
            codes.find(|known| known.name().is_some_and(is_named))?
        }
    };
    Some(Failure {
        function: tables::functions().find(|known| *known == function)?,
        skip: nth.trim_end_matches('+').parse::<u64>().ok()?.checked_sub(1)?,
        repeat: nth.ends_with('+'),
        code: Some(code).filter(|code| *code != ze_result_t::ZE_RESULT_SUCCESS)?,
    })
}

/// One `GROUP NAME COUNT` a line. `None` if another thread does not leave the driver.
fn report() -> Option<String> {
    let state = STATE.try_lock_for(Duration::from_secs(60))?;
    let calls = CALLS.lock();
    let lines = (calls.counts().map(|(name, count)| ("calls", name, count)))
        .chain([("failures", "injected", calls.injected)])
        .chain(state.live_counts().map(|(name, count)| ("live", name, count)))
        .chain(state.work.counts().map(|(name, count)| ("work", name, count)));
    Some(lines.map(|(group, name, count)| format!("{group} {name} {count}\n")).collect())
}

/// Receives text that is valid only during the call.
type Sink = unsafe extern "C" fn(user: *mut c_void, text: *const u8, length: usize);

/// Changes one of the run-time settings, named without `ZE_CPU_`. Returns false for a bad name or value.
///
/// # Safety
/// Both arguments are C strings.
#[unsafe(no_mangle)]
unsafe extern "C" fn zeCpuSet(name: *const c_char, value: *const c_char) -> bool {
    start();
    // SAFETY: the caller's promise.
    let (name, value) = unsafe { (CStr::from_ptr(name), CStr::from_ptr(value)) };
    set(&name.to_string_lossy(), &value.to_string_lossy()).is_some()
}

/// Gives `sink` the text that `ZE_CPU_REPORT` would get now.
///
/// # Safety
/// `sink` accepts `user`.
#[unsafe(no_mangle)]
unsafe extern "C" fn zeCpuReport(sink: Sink, user: *mut c_void) {
    start();
    let text = report().unwrap_or_else(|| violation::fatal("a call has not returned for a minute"));
    // SAFETY: the caller's promise.
    unsafe { sink(user, text.as_ptr(), text.len()) }
}

/// Gives `sink` each violation collected since the last call.
///
/// # Safety
/// `sink` accepts `user`.
#[unsafe(no_mangle)]
unsafe extern "C" fn zeCpuTakeViolations(sink: Sink, user: *mut c_void) {
    start();
    for text in violation::take() {
        // SAFETY: the caller's promise.
        unsafe { sink(user, text.as_ptr(), text.len()) }
    }
}
