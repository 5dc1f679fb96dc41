//! Every benchmark verifies its results and finds its baseline; what Intel's compiler makes of the kernels.

mod everyday;
mod machine_code;
#[path = "../../../../tests/support/rig.rs"]
mod rig;

use zehat::Accelerator;
use zehat_bench::{Row, benchmarks};

fn quick_rows(device: &str) -> Vec<Row> {
    let acc = Accelerator::builder().device(device).build().unwrap();
    let run = |benchmark: &zehat_bench::Benchmark| {
        benchmark.run(&acc, true).unwrap_or_else(|error| panic!("{}: {error}", benchmark.name()))
    };
    benchmarks().iter().flat_map(run).collect()
}

#[test]
fn everything_runs_without_opencl() {
    let rows = quick_rows("cpu");
    assert!(rows.len() >= benchmarks().len() && rows.iter().all(|row| row.figure > 0.0), "{rows:?}");
}

#[test]
#[ignore = "needs the rig's cpu target"]
fn rig_cpu_level_zero_is_compared_with_the_c_kernels() {
    let rows = quick_rows("level-zero");
    let names: Vec<_> = rows.iter().filter_map(|row| Some(row.baseline.as_ref()?.name.as_str())).collect();
    for wanted in ["sgemm.cl blocked, padded", "sgemm.cl naive", "streams.cl stencil", "streams.cl spmv", "cube.cl"] {
        assert!(names.contains(&wanted), "{wanted} is not among {names:?}");
    }
}

#[test]
#[ignore = "needs a GPU target of the rig"]
fn rig_build_a_device_that_computes_nothing_gets_no_figure() {
    let acc = Accelerator::builder().device("level-zero").build().unwrap();
    let error = benchmarks()[0].run(&acc, true).unwrap_err().to_string();
    assert!(error.contains("wrong result"), "{error}");
}
