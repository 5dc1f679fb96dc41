//! Faults, stopping, ids and the choice of a width.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use zehat_ir::FaultKind;

use super::{Run, WIDTHS, bytes, plan};
use crate::{Interruption, Worker};

#[test]
fn a_fault_names_the_lane_that_failed_and_its_values() {
    let plan = plan(
        "kernel k(at: &[u32], out: &mut [u32]) {
         let i = global_id.x; if i % 2 == 1 { check(at[i] != 5, \"at \", -(i as i8), \" \", i > 3); out[at[i]] = 1; } }",
    );
    for width in WIDTHS {
        for (wrong, kind) in [(9, FaultKind::index(9, 4)), (5, FaultKind::Panic("at -27 true".into()))] {
            let mut at = [0u32; 32];
            (at[26], at[27]) = (77, wrong);
            let outcome = Run::row(32, vec![bytes(&at), vec![0; 16]]).at(&plan, width);
            let Err(Interruption::Fault(fault)) = outcome else { panic!("{outcome:?}") };
            assert_eq!((fault.work_item(), fault.kind()), ([27, 0, 0], &kind));
        }
    }
}

#[test]
fn the_flag_stops_every_kind_of_endless_loop() {
    let bodies = [
        "loop { x[global_id.x] = 1; }",
        "for i in 0..0xffffffffffffffff { x[global_id.x] = i as u32; }",
        "loop { x[global_id.x] = 1; barrier(); }",
        "for i in 0u32..0xffffffff { for j in 0u32..1000 { x[global_id.x] = i + j; } }",
        "for i in 0u32..0x100000 { x[global_id.x] = x[global_id.x] * 3 + i; }",
        "for i in 0u32..0xffffffff { x[global_id.x] = i; barrier(); }",
    ];
    for (body, width) in bodies.into_iter().zip(WIDTHS.into_iter().cycle()) {
        let (plan, stop) = (plan(&format!("kernel k(x: &mut [u32]) {{ {body} }}")), AtomicBool::new(false));
        // One call into the code runs them all, so the worker cannot look at the flag in between.
        let items = if body.contains("barrier") { 16 } else { 1 << 14 };
        let mut run = Run::row(items, vec![vec![0; 4 * items as usize]]);
        let program = run.program(&plan).with_width(width);
        let task = program.task(run.launch(&plan, &program)).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(std::time::Duration::from_millis(30));
                stop.store(true, Relaxed);
            });
            let mut printer = |_: &str, _| {};
            // SAFETY: the variant was chosen for this launch, whose buffer outlives the worker.
            let outcome = unsafe { Worker::new(&task, &stop, &mut printer) }.unwrap().run(0..task.units());
            assert!(matches!(outcome, Err(Interruption::Stopped)), "{body}");
        });
    }
}

#[test]
fn each_work_item_of_a_ragged_range_runs_once_with_its_ids() {
    let plan = plan(
        "kernel k(out: &mut [u64]) {
         let at = ((global_id.z * global_size.y + global_id.y) * global_size.x + global_id.x) * 4;
         out[at] = out[at] + 1, local_id.x + 100 * local_id.y, group_id.x + 100 * group_id.z, group_count.x; }",
    );
    for (width, side) in WIDTHS.into_iter().flat_map(|width| [6, 8, 32].map(|side| (width, side))) {
        let run = Run { global: [43, 3, 2], local: [side as u32, 2, 1], buffers: vec![vec![0; 43 * 6 * 32]] };
        let ids = (0..2).flat_map(|z| (0..3).flat_map(move |y| (0..43u64).map(move |x| (x, y, z))));
        let expected =
            ids.flat_map(|(x, y, z)| [1, x % side + 100 * (y % 2), x / side + 100 * z, 43u64.div_ceil(side)]);
        assert_eq!(
            run.at(&plan, width).unwrap()[0],
            bytes(&Vec::from_iter(expected)),
            "{width} lanes, groups of {side}"
        );
    }
}

/// The pages that are never touched cost nothing.
#[test]
fn an_index_that_wraps_between_lanes_stays_in_its_buffer() {
    let plan = plan("kernel k(x: &mut [u8]) { x[global_id.x as u32 - 3] = 7; }");
    let mut run = Run::row(16, vec![vec![0; 1 << 32]]);
    run.until(&plan, 16, &AtomicBool::new(false)).unwrap();
    assert_eq!(
        (&run.buffers[0][..14], &run.buffers[0][(1 << 32) - 4..]),
        (&[[7; 13].as_slice(), &[0]].concat()[..], &[0, 7, 7, 7][..])
    );
}

#[test]
fn neighbours_may_differ_in_their_top_bit_alone() {
    let plan = plan("kernel k(out: &mut [u64]) { out[global_id.x] = global_id.x << 63; }");
    let expected = bytes(&Vec::from_iter((0..32u64).map(|id| id << 63)));
    for width in WIDTHS {
        assert_eq!(Run::row(32, vec![vec![0; 256]]).at(&plan, width).unwrap()[0], expected);
    }
}

#[test]
fn lanes_are_used_where_they_pay_and_never_at_a_lock() {
    let cases = [
        ("y[i] = y[i] * 3 + x[i];", 16),
        ("var sum: u32; for k in 0..8 { sum = sum + x[k * 8 + i]; } y[i] = sum;", 16),
        ("var sum: u32; for k in 0..2 { sum = sum * sum + x[i * (len(y) / 64) + k] * x[k]; } y[i] = sum;", 8),
        ("var sum: u32; for k in x[i]..x[i + 1] { sum = sum + x[x[k]]; } y[i] = sum;", 1),
        ("loop { if atomic.swap(y[0], 1) == 0 { break; } } y[i + 1] = x[i] * x[i] * x[i]; atomic.swap(y[0], 0);", 1),
    ];
    for (body, width) in cases {
        let plan = plan(&format!("kernel k(x: &[u32], y: &mut [u32]) {{ let i = global_id.x; {body} }}"));
        let mut run = Run::row(64, vec![vec![0; 1024]; 2]);
        let program = run.program(&plan);
        let launch = run.launch(&plan, &program);
        assert_eq!(program.task(launch).unwrap().width(), width, "{body}");
    }
}

#[test]
fn many_variables_among_many_branches_wait_in_memory() {
    let steps = 1100;
    // Each starts as zero in every work-item, and lives across a barrier.
    let step = |k| {
        format!(
            "var a{k}: u32; var b{k}: bool; if v % 7 == {} {{ a{k} = v; b{k} = true; y[i] = v; }} v = v * 3 + {k};",
            k % 7
        )
    };
    let first = String::from_iter((0..steps).map(step));
    let second = String::from_iter((0..steps).map(|k| format!("v = select(b{k}, v * 5, v) + a{k};")));
    let plan = plan(&format!(
        "kernel k(y: &mut [u32]) {{ let i = global_id.x; var v = y[i]; {first} barrier(); {second} y[i] = v; }}"
    ));
    let on_host = |mut v: u32| {
        let kept = Vec::from_iter((0..steps as u32).map(|k| {
            let before = v;
            v = v.wrapping_mul(3).wrapping_add(k);
            (before % 7 == k % 7).then_some(before)
        }));
        kept.into_iter().flatten().fold(v, |v, a| v.wrapping_mul(5).wrapping_add(a))
    };
    let mut run = Run::row(32, vec![bytes(&Vec::from_iter(0..32u32))]);
    let program = run.program(&plan);
    assert!(program.lowered().kernel.variables.len() < 2 * steps);
    let (task, stop, mut printer) =
        (program.task(run.launch(&plan, &program)).unwrap(), AtomicBool::new(false), |_: &str, _| {});
    // SAFETY: the variant was chosen for this launch, whose buffers outlive it.
    unsafe { Worker::new(&task, &stop, &mut printer) }.unwrap().run(0..task.units()).unwrap();
    assert_eq!(run.buffers[0], bytes(&Vec::from_iter((0..32).map(on_host))));
}
