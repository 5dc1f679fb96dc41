//! `zehat selftest`.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};
use zehat_conformance::{CaseResult, Outcome, Report, Suite};

use crate::failure::{Failure, Result};
use crate::output::{Output, table};
use crate::{DeviceChoice, describe, is_set};

/// So that a device that hangs still yields a report.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// The variables that steer zehat, the loaders and Intel's drivers.
const PREFIXES: [&str; 8] = ["ZEHAT_", "ZE_", "ZEL_", "OCL_", "NEO", "IGC_", "POCL_", "CL_CONFIG_"];

#[derive(Args)]
pub struct Options {
    /// Run only the cases whose name contains one of these
    filters: Vec<String>,
    #[command(flatten)]
    choice: DeviceChoice,
    /// Also write the report, as text, to this file
    #[arg(short, long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Build the kernels without running them, so no result is checked
    #[arg(long)]
    compile_only: bool,
    /// Print the names of the cases instead of running them
    #[arg(long, conflicts_with_all = ["report", "compile_only"])]
    list: bool,
}

pub fn run(options: &Options, output: &Output) -> Result {
    if let Some(filter) = options.filters.iter().find(|filter| Suite::new().filter(filter).names().is_empty()) {
        return Err(Failure::usage(format_args!("no case matches {filter:?}; `zehat selftest --list` names them")));
    }
    let suite = options.filters.iter().fold(Suite::new(), Suite::filter).compile_only(options.compile_only);
    let names = suite.names();
    if options.list {
        output.line(names.join("\n"));
        output.field("names", names);
        return Ok(());
    }

    let builder = options.choice.builder();
    let accelerator =
        options.choice.open(if is_set("ZEHAT_TIME_LIMIT") { builder } else { builder.time_limit(TIME_LIMIT) })?;
    let device = accelerator.device();
    let mut writer = ReportWriter::create(options.report.clone(), output)?;
    let (system, variables) = (system(), variables());
    let settings: Vec<_> = variables.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
    writer.write(&format!("zehat {} self-test on {system}\n{}\n", env!("CARGO_PKG_VERSION"), table(&settings)));
    writer.write(&format!("{}\n{}\n", describe::heading(device), describe::details(device)));

    let (bar, width) = (output.progress(names.len()), names.iter().map(|name| name.len()).max().unwrap_or(0));
    let report = suite.run_with(&accelerator, |progress| {
        bar.set_position(progress.done() as u64);
        bar.set_message(progress.name());
        match progress.result() {
            None => writer.write(&format!("{:<width$}  ", progress.name())),
            Some(case) => writer.write(&ending(case)),
        }
    });
    drop(bar);
    writer.write(&format!("\n{}\n", summary(&report)));

    output.field("version", env!("CARGO_PKG_VERSION"));
    output.field("system", system);
    output.field("variables", variables.into_iter().collect::<Value>());
    output.field("device", describe::to_json(device));
    output.field("cases", report.cases().iter().map(to_json).collect::<Value>());
    output.field("passed", report.passed());
    output.field("built", report.built());
    output.field("refused", report.refused());
    output.field("failed", report.failed());
    writer.finish()?;
    match report.failed() {
        _ if report.is_success() => Ok(()),
        0 => Err(Failure::failed("the device lacks a feature for every case, so nothing was tested")),
        failed => Err(Failure::failed(format_args!(
            "{failed} of {} cases failed on {}; please attach this report to a bug report",
            names.len(),
            device.id()
        ))),
    }
}

/// Writes each case's name before it runs, so that the report of a driver that ends the process ends with the culprit.
struct ReportWriter<'a> {
    output: &'a Output,
    file: Option<(PathBuf, io::Result<File>)>,
    /// On a terminal the progress bar names the case, and would overwrite part of a line.
    unfinished_line: Option<String>,
}

impl<'a> ReportWriter<'a> {
    fn create(path: Option<PathBuf>, output: &'a Output) -> Result<Self> {
        let open = |path: PathBuf| match File::create(&path) {
            Ok(file) => Ok((path, Ok(file))),
            Err(error) => Err(Failure::usage(format_args!("cannot write {}: {error}", path.display()))),
        };
        let unfinished_line = io::stdout().is_terminal().then(String::new);
        Ok(Self { output, file: path.map(open).transpose()?, unfinished_line })
    }

    fn write(&mut self, text: &str) {
        match &mut self.unfinished_line {
            Some(line) if !text.ends_with('\n') => line.push_str(text),
            Some(line) => self.output.text(std::mem::take(line) + text),
            None => self.output.text(text),
        }
        if let Some((_, state)) = &mut self.file
            && let Ok(file) = state
            && let Err(error) = file.write_all(text.as_bytes())
        {
            *state = Err(error);
        }
    }

    fn finish(self) -> Result {
        let Some((path, Err(error))) = self.file else { return Ok(()) };
        Err(Failure::failed(format_args!("cannot write {}: {error}", path.display())))
    }
}

fn outcome(case: &CaseResult) -> (&'static str, Option<&str>) {
    match case.outcome() {
        Outcome::Passed => ("passed", None),
        Outcome::Built => ("built", None),
        Outcome::Refused(details) => ("refused", Some(details)),
        Outcome::Failed(details) => ("failed", Some(details)),
        _ => ("other", None),
    }
}

fn ending(case: &CaseResult) -> String {
    let (word, details) = outcome(case);
    let details: String = details.unwrap_or_default().lines().map(|line| format!("    {line}\n")).collect();
    format!("{:<7} {:>6.2} s\n{details}", word.replace("failed", "FAILED"), case.elapsed().as_secs_f64())
}

fn to_json(case: &CaseResult) -> Value {
    let (outcome, details) = outcome(case);
    json!({ "name": case.name(), "outcome": outcome, "details": details, "seconds": case.elapsed().as_secs_f64() })
}

fn summary(report: &Report) -> String {
    let good = match report.built() {
        0 => format!("{} passed", report.passed()),
        built => format!("{built} built and not run"),
    };
    format!("{good}, {} failed, {} refused for a missing feature", report.failed(), report.refused())
}

fn system() -> String {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let (release, kernel) = (read("/etc/os-release"), read("/proc/sys/kernel/osrelease"));
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")).unwrap_or(std::env::consts::OS);
    let parts = [name.trim_matches('"'), kernel.trim(), std::env::consts::ARCH];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

fn variables() -> Vec<(String, String)> {
    let all = std::env::vars_os().map(|(name, value)| [name, value].map(|text| text.to_string_lossy().into_owned()));
    let steers = |[name, _]: &[String; 2]| PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let mut variables: Vec<_> = all.filter(steers).map(<(_, _)>::from).collect();
    variables.sort();
    variables
}
