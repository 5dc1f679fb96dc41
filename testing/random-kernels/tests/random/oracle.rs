//! Runs the untouched functions, and matches their panics with faults.

use std::cell::Cell;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use zehat::{Fault, FaultKind};

#[derive(Debug)]
pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
}

thread_local! {
    static WATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: Cell<Option<Panic>> = const { Cell::new(None) };
}

/// The result of `function`, or its panic, which is not printed.
pub fn run<T>(function: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let Some(location) = info.location().filter(|_| WATCHING.get()) else { return print(info) };
            let payload = info.payload();
            let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            let message = message.unwrap_or_default().to_owned();
            CAUGHT.set(Some(Panic { message, file: location.file().to_owned(), line: location.line() }));
        }));
    });
    WATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(function));
    WATCHING.set(false);
    result.map_err(|_| CAUGHT.take().expect("the hook saw the panic"))
}

pub fn require_release_arithmetic() {
    let wraps = run(|| black_box(i8::MAX) + 1).is_ok() && run(|| black_box(i8::MIN).abs().pow(3)).is_ok();
    assert!(wraps, "the oracle must wrap: build this package with `overflow-checks = false`");
}

impl Panic {
    pub fn is(&self, fault: &Fault) -> bool {
        let says = |text: &str| self.message.contains(text);
        let same_kind = match fault.kind() {
            FaultKind::Index { index, len, .. } => {
                self.message.ends_with(&format!("is {len} but the index is {index}"))
            }
            FaultKind::Range { start, end, .. } => {
                let names = |value: &usize| self.message.split(' ').any(|word| word == value.to_string());
                (says("range") || says("slice")) && (names(start) || names(end))
            }
            FaultKind::DivisionByZero => says("zero"),
            FaultKind::DivisionOverflow => says("with overflow"),
            FaultKind::Panic(message) => *message == self.message,
            _ => false,
        };
        // A function of the standard library may name its own line instead of its caller's.
        same_kind && (!self.file.contains("unit_") || (fault.file(), fault.line()) == (&self.file, self.line))
    }
}
