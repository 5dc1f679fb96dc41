//! Barriers, collectives and atomics.

use zehat::FaultKind;

use crate::{fault, result};

#[test]
fn divergence_names_a_work_item_that_stayed_away() {
    for (body, arrived, absent) in [
        ("if global_id.x != 37 { barrier(); }", 32, 37),
        ("if local_id.x == 0 { return; } barrier();", 1, 0),
        ("if local_id.x < 8 { barrier(); } else { barrier(); }", 0, 8),
        ("for i in 0..local_id.x + 1 { barrier(); }", 1, 0),
        ("if local_id.x < 16 { let sum = group.reduce.add(1); }", 0, 16),
        ("if local_id.x != 20 { let sum = sub_group.reduce.add(1); }", 16, 20),
        ("if local_id.x != 15 { let votes = sub_group.ballot(true); }", 0, 15),
        ("let one = sub_group.broadcast(1, sub_group.lane / 4);", 4, 0),
    ] {
        let fault = fault(&format!("kernel k(out: &mut [u32]) {{ {body} }}"), 64, 32);
        let other = format!("work-item ({absent}, 0, 0)");
        assert!(matches!(fault.kind(), FaultKind::Divergence(text) if text.contains(&other)), "{body}: {fault}");
        assert_eq!(fault.work_item(), [arrived, 0, 0], "{body}");
    }
}

#[test]
fn groups_and_sub_groups_may_each_go_their_own_way() {
    let source = "kernel k(out: &mut [u64]) sub_group(4) {
        for i in 0..group_id.x { barrier(); }
        if sub_group.id == 1 { out[global_id.x] = sub_group.reduce.add(global_id.x); }
    }";
    assert_eq!(result(source, 16, 8, &[0u64; 16]), [0, 0, 0, 0, 22, 22, 22, 22, 0, 0, 0, 0, 54, 54, 54, 54]);
}

#[test]
fn collectives_give_their_values() {
    let values = |expression: &str| {
        let source = format!("kernel k(x: &mut [u64]) sub_group(4) {{ let i = local_id.x; x[i] = {expression}; }}");
        result(&source, 8, 8, &[3u64, 1, 4, 1, 5, 9, 2, 6])
    };
    assert_eq!(values("sub_group.shuffle(x[i], i + 1)"), [1, 4, 1, 3, 9, 2, 6, 5]);
    assert_eq!(values("sub_group.broadcast(x[i], 6)"), [4, 4, 4, 4, 2, 2, 2, 2]);
    assert_eq!(values("sub_group.ballot(x[i] > 2)"), [5, 5, 5, 5, 11, 11, 11, 11]);
    assert_eq!(values("sub_group.scan_inclusive.max(x[i])"), [3, 3, 4, 4, 5, 9, 9, 9]);
    assert_eq!(values("group.scan_exclusive.add(x[i])"), [0, 3, 4, 8, 9, 14, 23, 25]);
    assert_eq!(values("group.reduce.min(x[i]) + sub_group.count * sub_group.size"), [9; 8]);
}

#[test]
fn a_float_reduction_joins_neighbours_first() {
    let x = [1e8f32, 1.0, -1e8, 1.0, 0.25];
    let sums = result("kernel k(x: &mut [f32]) { x[local_id.x] = group.reduce.add(x[local_id.x]); }", 5, 5, &x);
    assert_eq!(sums, [((x[0] + x[1]) + (x[2] + x[3])) + x[4]; 5]);
}

#[test]
fn atomics_take_turns() {
    let source = "kernel k(x: &mut [i32]) {
        let i = global_id.x as i32;
        atomic.add(x[0], i);
        atomic.min(x[1], 3 - i);
        atomic.xor(x[2], 1 << i);
        loop {
            let old = atomic.load(x[3]);
            if atomic.compare_exchange(x[3], old, old * 2) == old { break; }
        }
    }";
    assert_eq!(result(source, 10, 5, &[0, 0, 0, 1]), [45, -6, 1023, 1024]);
}
