//! Fails each call that a scenario makes, one at a time.

use crate::ze_cpu::{self, Code};
use std::collections::BTreeSet;
use std::path::Path;

/// How a run of a scenario ended, if not with the right result.
pub struct Failure {
    pub out_of_memory: bool,
    pub device_lost: bool,
    pub message: String,
}

/// `scenario` checks its own results and drops all that it made. `ze-cpu-driver` ends the process on a double free or
/// on a free of something in flight. Returns the functions that were failed.
pub fn fail_each_call(scenario: impl Fn() -> Result<(), Failure>) -> BTreeSet<String> {
    let clean_run = || scenario().unwrap_or_else(|failure| panic!("with no failure armed: {}", failure.message));
    clean_run();
    let before = ze_cpu::report();
    clean_run();
    let calls = ze_cpu::report().called_since(&before);

    for (function, &count) in &calls {
        for (nth, code) in (1..=count).flat_map(|nth| [(nth, Code::OUT_OF_DEVICE_MEMORY), (nth, Code::DEVICE_LOST)]) {
            let case = format!("call {nth} of {function} failing with {code:x?}");
            // Shown if the driver ends the process.
            println!("{case}");
            let injected = ze_cpu::report().injected_failures();
            ze_cpu::fail(function, nth, code);
            let result = scenario();
            ze_cpu::stop_failing();
            ze_cpu::forget_loss();
            let report = ze_cpu::report();
            assert_eq!(report.injected_failures(), injected + 1, "{case}: it was never made");
            if let Err(Failure { out_of_memory, device_lost, message }) = result {
                assert!(if code == Code::DEVICE_LOST { device_lost } else { out_of_memory }, "{case}: {message}");
                assert!(message.contains(" returned ZE_RESULT_ERROR_"), "{case}: {message}");
            }
            assert_eq!(report.all_live(), before.all_live(), "{case}: objects were left");
        }
    }
    clean_run();
    calls.into_keys().collect()
}

/// The functions of the API that the wrappers name, so that a new call cannot escape the sweeps.
pub fn functions_in_source() -> BTreeSet<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let words = |file: &Path| -> Vec<String> {
        let text = std::fs::read_to_string(file).unwrap();
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words
            .filter(|word| word.starts_with("ze") && word[2..].starts_with(char::is_uppercase))
            .map(String::from)
            .collect()
    };
    let api = words(&root.join("crates/level-zero-sys/src/generated/functions.rs"));
    let files = std::fs::read_dir(root.join("crates/zehat-level-zero/src")).unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.is_file()).flat_map(|path| words(&path)).filter(|word| api.contains(word)).collect()
}
