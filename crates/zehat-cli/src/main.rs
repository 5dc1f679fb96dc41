//! The `zehat` command. `docs/cli.md` is its manual.

mod bench;
mod describe;
mod devices;
mod failure;
mod inspect;
mod output;
mod selftest;
mod tune;

use std::process::ExitCode;

use clap::{ArgAction, Args, Parser, Subcommand};
use zehat::{Accelerator, Builder};

use crate::failure::Result;
use crate::output::Output;

const EXIT_CODES: &str = "\
Exit codes:
  0  Success
  1  A test, a result or a build failed, or the driver did
  2  A bad argument, setting or file
  3  The device was not found";

/// List, test, benchmark and tune GPUs, and inspect kernels.
#[derive(Parser)]
#[command(name = "zehat", version, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document instead of text
    #[arg(long, global = true)]
    json: bool,
    /// Log what the library does to standard error; twice for more
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// List each backend's devices, or say why it has none
    Devices(devices::Options),
    /// Run the conformance suite on a device, and write a report
    Selftest(selftest::Options),
    /// Measure a device, beside hand-written baselines
    Bench(bench::Options),
    /// Find a device's fastest kernels, and store the choice
    Tune(tune::Options),
    /// Show a dumped kernel, and what a device's compiler makes of it
    Inspect(inspect::Options),
}

#[derive(Args)]
struct DeviceChoice {
    /// A backend or one of its devices, such as level-zero or opencl:1 [default: ZEHAT_DEVICE, or the best device]
    #[arg(short, long)]
    device: Option<String>,
}

impl DeviceChoice {
    fn builder(&self) -> Builder<'static> {
        self.device.iter().fold(Accelerator::builder(), |builder, device| builder.device(device))
    }

    /// Opens the device, and warns if that is the host only because no GPU was found.
    fn open(&self, builder: Builder<'_>) -> Result<Accelerator> {
        let accelerator = builder.build()?;
        if self.device.is_none() && !is_set("ZEHAT_DEVICE") && accelerator.device().backend() == "cpu" {
            log::warn!("no GPU was found, so this uses the cpu backend; `zehat devices` says why");
        }
        Ok(accelerator)
    }
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.to_string_lossy().trim().is_empty())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let output = Output::start(arguments.json, arguments.verbose);
    let result = match &arguments.command {
        Command::Devices(options) => devices::run(options, &output),
        Command::Selftest(options) => selftest::run(options, &output),
        Command::Bench(options) => bench::run(options, &output),
        Command::Tune(options) => tune::run(options, &output),
        Command::Inspect(options) => inspect::run(options, &output),
    };
    output.finish(result)
}
