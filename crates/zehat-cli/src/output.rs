//! Results on standard output, as text or JSON; progress, warnings and errors on standard error.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use log::{Level, LevelFilter};
use serde_json::{Map, Value};

use crate::failure::{Failure, Result};

/// It draws only on a terminal. All other output suspends it.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub struct Output {
    /// The JSON document so far, if one was asked for.
    document: Option<RefCell<Map<String, Value>>>,
    write_error: RefCell<Option<io::Error>>,
}

impl Output {
    pub fn start(json: bool, verbosity: u8) -> Self {
        if log::set_logger(&Logger).is_ok() {
            log::set_max_level([LevelFilter::Warn, LevelFilter::Info, LevelFilter::Trace][verbosity.min(2) as usize]);
        }
        Self { document: json.then(RefCell::default), write_error: RefCell::default() }
    }

    /// Prints at once, unless JSON was asked for.
    pub fn text(&self, text: impl Display) {
        if self.document.is_none() {
            self.write(text);
        }
    }

    pub fn line(&self, line: impl Display) {
        self.text(format_args!("{line}\n"));
    }

    /// Adds a field to the JSON document, if one was asked for.
    pub fn field(&self, name: &str, value: impl Into<Value>) {
        if let Some(document) = &self.document {
            document.borrow_mut().insert(name.into(), value.into());
        }
    }

    /// A bar that disappears when it is dropped.
    pub fn progress(&self, total: usize) -> ProgressBar {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed:>3} {wide_msg}").expect("a template");
        let bar = BARS.add(ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear));
        bar.enable_steady_tick(Duration::from_millis(500));
        bar
    }

    pub fn finish(self, mut result: Result) -> ExitCode {
        self.field("error", result.as_ref().err().map(|failure| failure.message.as_str()));
        if let Some(document) = &self.document {
            self.write(format_args!("{:#}\n", Value::Object(document.take())));
        }
        // A reader that has seen enough, such as `head`, is no failure.
        if let Some(error) = self.write_error.take().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            result = result.and(Err(Failure::failed(format_args!("cannot write the output: {error}"))));
        }
        let Err(failure) = result else { return ExitCode::SUCCESS };
        log::error!("{}", failure.message);
        ExitCode::from(failure.status as u8)
    }

    fn write(&self, text: impl Display) {
        let mut stdout = io::stdout();
        if let Err(error) = BARS.suspend(|| write!(stdout, "{text}").and_then(|()| stdout.flush())) {
            self.write_error.borrow_mut().get_or_insert(error);
        }
    }
}

/// Indented lines of a name and a value, with the values aligned.
pub fn table(rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.iter().map(|(name, value)| format!("  {name:<width$}  {value}\n")).collect()
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let level =
            if record.level() == Level::Warn { "warning".into() } else { record.level().as_str().to_lowercase() };
        // There is nowhere left to report a failure to.
        let _ = BARS.suspend(|| writeln!(io::stderr(), "{level}: {}", record.args()));
    }

    fn flush(&self) {}
}
