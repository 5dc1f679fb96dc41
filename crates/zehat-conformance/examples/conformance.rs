//! Runs the suite on the device that `ZEHAT_DEVICE` names: `conformance [--compile-only] [FILTER...]`.

use std::process::ExitCode;

use zehat_conformance::Suite;

fn main() -> zehat::Result<ExitCode> {
    let suite = std::env::args().skip(1).fold(Suite::new(), |suite, argument| match argument.as_str() {
        "--compile-only" => suite.compile_only(true),
        filter => suite.filter(filter),
    });
    let report = suite.run_with(&zehat::Accelerator::new()?, |progress| {
        if progress.result().is_none() {
            eprintln!("[{}/{}] {}", progress.done() + 1, progress.total(), progress.name());
        }
    });
    println!("{report}");
    Ok(if report.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
