//! Device times, their table, and traces.

use std::path::Path;
use std::time::Instant;

use serde_json::Value;
use zehat::prelude::*;
use zehat::{ErrorKind, TextKernel};

use crate::kernels::*;
use crate::{folder, on, refused, rig};

fn work(acc: &Accelerator) {
    let mut y = acc.buffer_from(&[1u32; 1000]).unwrap();
    acc.compute(|cc| (0..3).try_for_each(|_| cc.dispatch(NdRange::d1(1000), bump(&mut y, 1)))).unwrap();
    acc.record(|cc| cc.dispatch(NdRange::d1(1000), bump(&mut y, 1))).unwrap().replay().unwrap();
    assert_eq!(y.read().unwrap()[0], 5);
}

/// The events of a trace that have a duration.
fn spans(file: &Path) -> Vec<Value> {
    let trace: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").cloned().collect()
}

fn profile_on(device: &str) {
    let started = Instant::now();
    let acc = Accelerator::builder().device(device).placement(Placement::Device).profile(true).build().unwrap();
    work(&acc);
    let profile = acc.take_profile().unwrap();
    let mut rows = Vec::from_iter(profile.entries().iter().map(|entry| (entry.name(), entry.count(), entry.bytes())));
    rows.sort();
    assert_eq!(rows, [("[download]", 1, 4000), ("[upload]", 1, 4000), ("bump", 4, 0)]);
    let kernel = profile.entries().iter().find(|entry| entry.name() == "bump").unwrap();
    assert!(!kernel.max().is_zero() && kernel.min() * 4 <= kernel.total() && kernel.total() < started.elapsed());
    assert!(profile.to_string().lines().any(|line| line.split_whitespace().take(2).eq(["bump", "4"])), "{profile}");

    let file = folder(device).join("trace.json");
    profile.write_trace(&file).unwrap();
    let starts = Vec::from_iter(spans(&file).iter().map(|span| span["ts"].as_f64().unwrap()));
    // The two clocks are matched at the first wait, which may be late.
    assert!(starts.len() == 6 && starts.is_sorted() && starts[5] < started.elapsed().as_secs_f64() * 2e6, "{starts:?}");
    refused(profile.write_trace(file.join("below")), ErrorKind::Config, &["cannot write a trace"]);
    assert!(acc.take_profile().unwrap().entries().is_empty());
}

#[test]
fn a_profile_times_each_kernel_and_transfer() {
    profile_on("cpu");
    refused(on("cpu").take_profile(), ErrorKind::Config, &["ZEHAT_PROFILE"]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_both_apis_are_timed() {
    ["level-zero", "opencl"].into_iter().for_each(profile_on);
}

#[test]
fn accelerators_share_a_trace_that_is_valid_while_they_live() {
    let file = folder("shared-trace").join("trace.json");
    let [first, second] = [(); 2].map(|()| Accelerator::builder().device("cpu").trace(&file).build().unwrap());
    assert!(spans(&file).is_empty());
    work(&first);
    let odd = TextKernel::parse(r#"zehat 1 kernel `"a\\é\n` () {}"#).unwrap();
    second.compute(|cc| cc.dispatch(NdRange::d1(1), odd.launch())).unwrap();
    let spans = spans(&file);
    assert!(spans.len() == 5 && spans[4]["name"] == "\"a\\é\n" && spans[4]["pid"] != spans[0]["pid"], "{spans:?}");
}

#[test]
fn one_variable_prints_the_table_and_one_writes_the_trace() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("runtime-trace-by-variable.json");
    if let Some(child) = rig::isolated(&[("ZEHAT_PROFILE", " On")], || work(&on("cpu"))) {
        assert!(child.assert_success().stderr.lines().any(|line| line.starts_with("bump")), "{child:?}");
        let _ = std::fs::remove_file(&file);
    }
    rig::isolate(&[("ZEHAT_TRACE", file.to_str().unwrap())], || work(Box::leak(Box::new(on("cpu")))));
    assert_eq!(spans(&file).len(), 4);
}
