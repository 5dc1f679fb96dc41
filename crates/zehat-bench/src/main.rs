//! Runs the benchmarks or the tuner on the device that `ZEHAT_DEVICE` names, or else on the best one.

use std::process::ExitCode;

use zehat::{Accelerator, Result};
use zehat_bench::{Benchmark, benchmarks, tune};

fn main() -> Result<ExitCode> {
    let mut words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let [quick, tunes] = ["--quick", "--tune"].map(|flag| words.extract_if(.., |word| word == flag).count() > 0);
    let matches = |benchmark: &Benchmark, word: &String| benchmark.name().contains(word);
    if !words.iter().all(|word| benchmarks().iter().any(|benchmark| matches(benchmark, word))) {
        let names: Vec<_> = benchmarks().iter().map(Benchmark::name).collect();
        eprintln!("usage: zehat-bench [--quick] [--tune | PART_OF_A_NAME...]\nbenchmarks: {}", names.join(" "));
        return Ok(ExitCode::from(2));
    }

    let acc = Accelerator::new()?;
    println!("{}, driver {}", acc.device(), acc.device().driver_version());
    if tunes {
        let tuned = tune(&acc, quick, &mut |_, _, _| {})?;
        tuned
            .winners
            .iter()
            .for_each(|won| println!("{:<16} {:<16} {:>9.1} GFLOP/s", won.work, won.kernel, won.gflops));
        println!("saved in {}", tuned.path.display());
        return Ok(ExitCode::SUCCESS);
    }
    let mut status = ExitCode::SUCCESS;
    for benchmark in benchmarks().iter().filter(|b| words.is_empty() || words.iter().any(|word| matches(b, word))) {
        match benchmark.run(&acc, quick) {
            Ok(rows) => rows.iter().for_each(|row| println!("{row}")),
            Err(error) => {
                eprintln!("{} failed: {error}", benchmark.name());
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}
