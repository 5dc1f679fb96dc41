//! `zehat bench`.

use clap::Args;
use serde_json::{Value, json};
use zehat_bench::{Benchmark, Row, benchmarks};

use crate::failure::{Failure, Result};
use crate::output::Output;
use crate::{DeviceChoice, describe};

#[derive(Args)]
pub struct Options {
    /// Run only the benchmarks whose name contains one of these
    filters: Vec<String>,
    #[command(flatten)]
    choice: DeviceChoice,
    /// Use small sizes and few rounds, which shows that all runs but gives rough figures
    #[arg(short, long)]
    quick: bool,
    /// Print the names of the benchmarks instead of running them
    #[arg(long)]
    list: bool,
}

pub fn run(options: &Options, output: &Output) -> Result {
    let chosen = choose(&options.filters)?;
    if options.list {
        let names: Vec<_> = chosen.iter().map(|benchmark| benchmark.name()).collect();
        output.line(names.join("\n"));
        output.field("names", names);
        return Ok(());
    }

    let accelerator = options.choice.open(options.choice.builder())?;
    output.line(describe::heading(accelerator.device()));
    output.field("device", describe::to_json(accelerator.device()));
    let (bar, mut results, mut failed) = (output.progress(chosen.len()), Vec::new(), Vec::new());
    for benchmark in chosen {
        let name = benchmark.name();
        bar.set_message(name.to_owned());
        let (rows, error) = match benchmark.run(&accelerator, options.quick) {
            Ok(rows) => (rows, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        rows.iter().for_each(|row| output.line(row));
        if let Some(error) = &error {
            output.line(format_args!("{name} FAILED: {error}"));
            failed.push(name);
        }
        results.push(json!({ "name": name, "rows": rows.iter().map(to_json).collect::<Value>(), "error": error }));
        bar.inc(1);
    }
    output.field("benchmarks", results);
    if failed.is_empty() {
        return Ok(());
    }
    Err(Failure::failed(format_args!("{} failed; `zehat selftest` checks the device", failed.join(", "))))
}

fn choose(filters: &[String]) -> Result<Vec<&'static Benchmark>> {
    let matches = |benchmark: &Benchmark, filter: &String| benchmark.name().contains(&filter.trim().to_lowercase());
    if let Some(filter) = filters.iter().find(|filter| !benchmarks().iter().any(|known| matches(known, filter))) {
        return Err(Failure::usage(format_args!("no benchmark matches {filter:?}; `zehat bench --list` names them")));
    }
    let wanted = |benchmark: &&Benchmark| filters.is_empty() || filters.iter().any(|filter| matches(benchmark, filter));
    Ok(benchmarks().iter().filter(wanted).collect())
}

fn to_json(row: &Row) -> Value {
    let baseline = row.baseline.as_ref().map(|baseline| json!({ "name": baseline.name, "figure": baseline.figure }));
    json!({ "work": row.work, "figure": row.figure, "unit": row.unit, "baseline": baseline, "ratio": row.ratio() })
}
