//! `zehat tune`.

use clap::Args;
use serde_json::{Value, json};

use crate::failure::Result;
use crate::output::{Output, table};
use crate::{DeviceChoice, describe};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    choice: DeviceChoice,
    /// Try fewer and smaller problems
    #[arg(short, long)]
    quick: bool,
}

pub fn run(options: &Options, output: &Output) -> Result {
    let accelerator = options.choice.open(options.choice.builder())?;
    output.line(describe::heading(accelerator.device()));
    output.field("device", describe::to_json(accelerator.device()));
    let bar = output.progress(0);
    let tuned = zehat_bench::tune(&accelerator, options.quick, &mut |done, total, candidate| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(candidate.to_owned());
    })?;
    drop(bar);

    let winners = || tuned.winners.iter();
    let rows: Vec<_> =
        winners().map(|won| (won.work.as_str(), format!("{:>9.1} GFLOP/s  {}", won.gflops, won.kernel))).collect();
    output.line(format_args!("{}Stored in {}", table(&rows), tuned.path.display()));
    let winners = winners().map(|won| json!({ "work": won.work, "kernel": won.kernel, "gflops": won.gflops }));
    output.field("winners", winners.collect::<Value>());
    output.field("file", tuned.path.to_string_lossy());
    Ok(())
}
