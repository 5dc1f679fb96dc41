//! Reports misuse of the API. A violation ends the process, unless a test asked to collect them; then one that the
//! test never takes fails the process at exit.

use level_zero_sys::ze_result_t;
use parking_lot::Mutex;

/// Reports a violation in the current call and evaluates to the code that the call fails with.
macro_rules! violation {
    ($($message:tt)*) => { $crate::violation::report(format!($($message)*)) };
}

/// Returns from the current call with a violation unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(violation!($($message)*));
        }
    };
}

static COLLECTED: Mutex<Option<Vec<String>>> = Mutex::new(None);

pub fn report(message: String) -> ze_result_t {
    let message = format!("{}: {message}", crate::call::current());
    match &mut *COLLECTED.lock() {
        Some(collected) => collected.push(message),
        None => fatal(&message),
    }
    ze_result_t::ZE_RESULT_ERROR_INVALID_ARGUMENT
}

pub fn fatal(message: &str) -> ! {
    eprintln!("ze-cpu-driver: violation: {message}");
    if std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
        eprintln!("{}", std::backtrace::Backtrace::force_capture());
    }
    std::process::abort()
}

pub fn collect() {
    COLLECTED.lock().get_or_insert_default();
}

pub fn take() -> Vec<String> {
    COLLECTED.lock().as_mut().map(std::mem::take).unwrap_or_default()
}

pub fn fail_if_any_is_unread() {
    let unread = take();
    if !unread.is_empty() {
        fatal(&format!("collected but never taken: {}", unread.join("; ")));
    }
}
