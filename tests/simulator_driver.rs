//! The simulator behind Intel's driver: both of its APIs, its variables, and how it stops a process.

#[path = "support/rig.rs"]
mod rig;

use std::path::Path;

use zehat::prelude::*;

const ITEMS: usize = 1024;
/// The status of a process that the simulator stopped.
const STOPPED: Option<i32> = Some(70);
const LEVEL_ZERO: (&str, &str) = ("ZEHAT_DEVICE", "level-zero");

#[kernel]
fn take_tickets(kc: &KernelContext, next: &[Atomic<u32>], tickets: &mut [u32]) {
    tickets[kc.global_id().x] = next[0].fetch_add(1);
}

/// Each work-item's place in the order in which they ran.
fn tickets() -> Vec<u32> {
    let acc = Accelerator::new().unwrap();
    let (mut next, mut tickets) = (acc.buffer_from(&[0u32]).unwrap(), acc.buffer::<u32>(ITEMS).unwrap());
    let range = NdRange::d1(ITEMS).local([64]);
    acc.compute(|cc| cc.dispatch(range, take_tickets(&mut next, &mut tickets))).unwrap();
    let tickets = tickets.to_vec().unwrap();
    assert!((0..ITEMS as u32).all(|ticket| tickets.contains(&ticket)), "{tickets:?}");
    tickets
}

#[test]
#[ignore = "needs the rig"]
fn rig_sim_runs_and_counts_the_launches_of_each_api() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("counts-{}.json", rig::target()));
    for (device, route) in [("level-zero", "c"), ("opencl", "c"), ("opencl", "spirv")] {
        let counts = ("XE_SIM_COUNTS", file.to_str().unwrap());
        rig::isolate(&[("ZEHAT_DEVICE", device), ("ZEHAT_OPENCL_ROUTE", route), counts], || {
            std::fs::write(&file, "").unwrap();
            assert!(tickets().is_sorted());
            let lines = std::fs::read_to_string(&file).unwrap();
            let launch: serde_json::Value = serde_json::from_str(lines.lines().last().unwrap()).unwrap();
            assert!(launch["kernel"].as_str().unwrap().contains("take_tickets"), "{launch}");
            assert_eq!((&launch["groups"][0], &launch["group_size"][0]), (&16.into(), &64.into()));
            assert_eq!(launch["threads"].as_u64().unwrap() * launch["simd_size"].as_u64().unwrap(), ITEMS as u64);
            assert!(launch["global"]["bytes_written"].as_u64().unwrap() > 4 * ITEMS as u64, "{launch}");
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_sim_runs_groups_in_the_order_asked_for() {
    let last_first = |tickets: Vec<u32>| tickets.chunks(64).rev().flatten().is_sorted();
    rig::isolate(&[LEVEL_ZERO, ("XE_SIM_ORDER", "unfair")], || assert!(last_first(tickets())));
    rig::isolate(&[LEVEL_ZERO, ("XE_SIM_ORDER", "7")], || {
        let first = tickets();
        assert_eq!(first, tickets());
        assert!(!first.is_sorted() && !last_first(first));
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_sim_stops_the_process_at_its_limit_or_for_a_bad_variable() {
    let cases = [
        (("XE_SIM_LIMIT", "10"), "has not ended after 10 instructions"),
        (("XE_SIM_LIMIT", "1e9"), "must be a number of instructions"),
        (("XE_SIM_ORDER", "any"), "must be `ascending`, `unfair` or a seed"),
        (("XE_SIM_NEGATION", "no"), "must be `wide` or `wrapping`"),
        (("XE_SIM_COUNTS", env!("CARGO_TARGET_TMPDIR")), "cannot be written"),
    ];
    for (variable, cause) in cases {
        if let Some(finished) = rig::isolated(&[LEVEL_ZERO, variable], || drop(tickets())) {
            assert!(finished.status.code() == STOPPED && finished.stderr.contains(cause), "{finished:#?}");
        }
    }
}
