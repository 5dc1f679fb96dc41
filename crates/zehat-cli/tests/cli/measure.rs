//! `bench` and `tune`.

use crate::{Run, folder, zehat};

#[test]
fn benchmarks_are_chosen_by_name() {
    zehat("bench --list").ends(0, &["matmul\n", "sort\n"]);
    assert_eq!(zehat("bench --list SAXPY").json(0)["names"], serde_json::json!(["twin-saxpy"]));
    zehat("bench saxpy nothing").ends(2, &["\"nothing\"", "--list"]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_benchmark_runs_beside_its_baseline() {
    let row = &zehat("bench --quick -d level-zero saxpy").json(0)["benchmarks"][0]["rows"][0];
    let [figure, baseline, ratio] =
        [&row["figure"], &row["baseline"]["figure"], &row["ratio"]].map(|n| n.as_f64().unwrap());
    assert!(figure > 0.0 && (figure / baseline / ratio - 1.0).abs() < 1e-9, "{row:#}");
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_tuning_stores_its_winners() {
    let tuned = zehat("tune --quick -d level-zero").json(0);
    let stored = std::fs::read_to_string(folder().join(tuned["file"].as_str().unwrap())).unwrap();
    assert!(stored.contains(tuned["winners"][0]["kernel"].as_str().unwrap()), "{stored}\n{tuned:#}");
}

#[test]
#[ignore = "needs the rig"]
fn rig_build_a_device_that_computes_nothing_gets_no_figure() {
    let measured = zehat("bench --quick saxpy").json(1);
    assert_eq!(measured["benchmarks"][0]["rows"], serde_json::json!([]));
}
