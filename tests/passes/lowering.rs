//! The promises of a lowered kernel, on targets with and without each feature.

use zehat::FaultKind;
use zehat::backend::interpret::{Given, Run};
use zehat::model::passes::{Refusal, Variant};
use zehat::model::{Op, Param, Shuffles, Target};

use crate::{agree, count, intel, lower, plain, plan};

fn one_item(arguments: Vec<Given>) -> Run {
    Run::new([1; 3], [1; 3], arguments)
}

#[test]
fn work_items_past_the_range_do_nothing() {
    let plan = plan("kernel k(total: &mut [u64]) { atomic.add(total[0], global_size.x); }");
    let run = Run::new([5, 3, 3], [4, 2, 2], vec![Given::buffer(&[0u64])]);
    assert_eq!(agree(&plan, &run, &plain()).unwrap().arguments[0].to_vec::<u64>(), [45 * 5]);
}

#[test]
fn integer_arithmetic_is_rusts_at_every_edge() {
    for (ty, bits) in [("i8", 8), ("u16", 16), ("i32", 32), ("u32", 32), ("i64", 64), ("u64", 64)] {
        let mask = u64::MAX >> (64 - bits);
        let edges = [0, 1, 3, bits, mask / 2 - 1, mask / 2, mask / 2 + 1, mask - 1, mask];
        for body in [
            "out[0] = (a << b) ^ (a >> b); out[1] = a / b;",
            "out[0] = a % b;",
            "var n = a ^ a; for i in a..b step c { out[0] = i; n = n + 1; if n == 5 { break; } } out[1] = n;",
        ] {
            let plan = plan(&format!("kernel k(a: {ty}, b: {ty}, c: {ty}, out: &mut [{ty}]) {{ {body} }}"));
            let lowered = plan.lower(&Variant::default(), &plain()).unwrap();
            for at in 0..edges.len().pow(if body.contains("step") { 3 } else { 2 }) {
                let scalars = [at % 9, at / 9 % 9, at / 81].map(|edge| Given::Scalar(edges[edge]));
                let mut written = one_item([&scalars[..], &[Given::buffer(&[0u64; 2])]].concat());
                let mut actual = written.clone();
                let expected = written.source(plan.source()).map(|()| written.arguments).map_err(|it| it.to_string());
                let found = actual.lowered(plan.source(), &lowered).map(|()| actual.arguments);
                assert_eq!(found.map_err(|it| it.to_string()), expected, "{ty} {body} {scalars:?}");
            }
        }
    }
}

#[test]
fn casts_saturate_and_dot4_has_a_fallback() {
    let floats = [f64::NAN, f64::INFINITY, -1e30, -128.9, -0.9, 255.9, 2147483647.0, 4294967296.0, 9.3e18, 1.9e19];
    for (from, to) in
        ["f32", "f64"].into_iter().flat_map(|from| ["i8", "u8", "i32", "u32", "i64", "u64"].map(|to| (from, to)))
    {
        let plan = plan(&format!(
            "kernel k(x: &[f64], out: &mut [u64]) {{ out[global_id.x] = x[global_id.x] as {from} as {to} as u64; }}"
        ));
        agree(&plan, &Run::new([10, 1, 1], [1; 3], vec![Given::buffer(&floats), Given::buffer(&[0u64; 10])]), &plain())
            .unwrap();
    }
    let plan = plan("kernel k(a: u32, out: &mut [i32]) { out[0] = dot4.i8.u8(a, !a, dot4.u8.i8(a, a, 5)); }");
    agree(&plan, &one_item(vec![Given::Scalar(0x80ff_017f), Given::buffer(&[0i32])]), &plain()).unwrap();
}

#[test]
fn a_fault_carries_its_line_work_item_and_values() {
    let plan = plan(
        "kernel k(x: f64, on: bool) {
            check((global_id.y != 2) | (global_id.x != 1), \"got \", x:\".1\", \" \", on, \" \", -3i8, \" \", 1u64 << 40);
        }",
    );
    let run = Run::new([3, 3, 1], [2, 2, 1], vec![Given::Scalar(2.5f64.to_bits()), Given::Scalar(1)]);
    let fault = agree(&plan, &run, &plain()).unwrap_err().fault().unwrap().clone();
    assert_eq!((fault.line(), fault.work_item()), (2, [1, 2, 0]));
    assert_eq!(*fault.kind(), FaultKind::Panic("got 2.5 true -3 1099511627776".into()));
}

#[test]
fn one_fault_takes_its_whole_group_out_of_any_loop() {
    let bodies = [
        "loop { n = n + 1; sum = sum + x[at + n / 3]; barrier(); }",
        "loop { barrier(); n = n + 1; if local_id.x == 1 { continue; } sum = sum + x[at + n / 3]; }",
        "loop { n = n + 1; if n > 1 { barrier(); if local_id.x == 1 { continue; } } sum = sum + x[at + n / 3]; }",
        "loop { n = n + 1; sum = sub_group.reduce.add(x[at + n / 3]); barrier(); }",
        "loop { if sub_group.id == 1 { sum = sub_group.reduce.add(x[at]); sum = x[at + 1]; } sum = group.reduce.max(sum); }",
        "if x[0] == 0 { barrier(); sum = x[at + 1]; } sum = sub_group.reduce.add(sum);",
        "for k in 0..x[0] + 2 { sum = group.reduce.add(x[at + (k as u64)]); }",
    ];
    for (body, target) in bodies.into_iter().flat_map(|body| [(body, plain()), (body, intel())]) {
        let plan = plan(&format!(
            "kernel k(x: &[u32], out: &mut [u32]) sub_group(4) {{
                var n: u64; var sum: u32; let at = select(global_id.x == 5, len(x) - 1, 0); {body} out[global_id.x] = sum; }}"
        ));
        let run = Run::new([8, 1, 1], [8, 1, 1], vec![Given::buffer(&[0u32; 50]), Given::buffer(&[0u32; 8])]);
        assert_eq!(agree(&plan, &run, &target).unwrap_err().fault().unwrap().work_item(), [5, 0, 0], "{body}");
    }
}

#[test]
fn collectives_give_the_same_on_shuffles_and_through_memory() {
    let nvidia = Target { shuffles: Shuffles::Ptx, sub_group_sizes: vec![32, 16, 8], ..plain() };
    let input: Vec<f32> = (0..288).map(|at| ((at * 7919) % 1009) as f32 / 7.0 - 70.0).collect();
    for (ty, exact) in [("f32", "min"), ("f64", "max"), ("i8", "add"), ("u64", "xor")] {
        let calls = [
            "sub_group.shuffle(v, i * 3)".into(),
            "sub_group.broadcast(v, 9)".into(),
            format!("sub_group.ballot(v > v - v) as {ty}"),
            "sub_group.reduce.add(v)".into(),
            "group.reduce.add(v)".into(),
            format!("sub_group.scan_inclusive.{exact}(v)"),
            format!("sub_group.scan_exclusive.{exact}(v)"),
            format!("group.scan_inclusive.{exact}(v)"),
            format!("group.scan_exclusive.{exact}(v)"),
        ];
        let stores: String =
            calls.iter().enumerate().map(|(at, call)| format!("out[i * 9 + {at}] = {call};")).collect();
        let plan = plan(&format!(
            "kernel k(x: &[f32], out: &mut [{ty}]) sub_group(8) {{
                let i = global_id.y * global_size.x + global_id.x; let v = x[i] as {ty}; {stores} }}"
        ));
        for [x, y] in [[24, 1], [4, 6], [288, 1]] {
            let buffers = vec![Given::buffer(&input), Given::buffer(&[0u64; 288 * 9])];
            let run = Run::new([x.into(), y.into(), 1], [x, y, 1], buffers);
            for target in [&plain(), &intel(), &nvidia] {
                agree(&plan, &run, target).unwrap();
                let shuffles = count(&lower(&plan, &run, target).kernel, |op| matches!(op, Op::Collective { .. }));
                assert_eq!(shuffles > 0, *target == nvidia || (*target == intel() && y == 1));
            }
        }
    }
}

#[test]
fn float_atomics_and_bools_work_on_plain_memory() {
    let plan = plan(
        "kernel k(out: &mut [f32], wide: &mut [f64], sized: local [f32]) {
            local cell: [f32; 2]; local flags: [bool; 8]; table odd: [bool] = [false, true];
            let i = local_id.x; let v = i as f32;
            flags[i] = odd[i % 2]; atomic.add(cell[0], v); atomic.max(sized[1], v); atomic.min(wide[0], -(v as f64));
            barrier();
            if flags[7 - i] { atomic.add(out[0], cell[0] + sized[1] + sized[0]); }
            if i == 0 { out[2] = atomic.swap(out[1], 4.0) + atomic.compare_exchange(out[1], 4.0, 5.0); } }",
    );
    let run = Run::new([8, 1, 1], [8, 1, 1], vec![Given::buffer(&[1f32; 3]), Given::buffer(&[0f64]), Given::Local(8)]);
    let after = agree(&plan, &run, &plain()).unwrap().arguments;
    assert_eq!((after[0].to_vec::<f32>(), after[1].to_vec::<f64>()), (vec![141.0, 5.0, 5.0], vec![-7.0]));
}

#[test]
fn a_refusal_names_what_the_device_lacks() {
    let target = Target { shuffles: Shuffles::Intel, sub_group_sizes: vec![16, 32], ..Target::default() };
    for (kernel, expected) in [
        ("kernel k(x: &mut [f32]) {\n x[0] = (x[0] as f64 * 0.1) as f32; }", "`f64` at <model text>:2"),
        ("kernel k(x: &mut [u64]) {\n atomic.add(x[0], 1); }", "64-bit atomics at <model text>:2"),
        ("kernel k(x: &mut [u64]) sub_group(8) { x[0] = sub_group.lane; }", "sub-group size of 8"),
    ] {
        let refusal = plan(kernel).lower(&Variant::default(), &target).unwrap_err();
        assert!(matches!(&refusal, Refusal::Unsupported(message) if message.contains(expected)), "{refusal:?}");
    }
}

#[test]
fn scalars_can_come_from_memory() {
    let plan = plan("kernel k(n: u32 specialize, on: bool, out: &mut [u32]) { if on { out[n] = n; } }");
    let plan = plan.with_scalars_in_memory(&[0, 1].map(Param::from_index));
    let run = |n: u32| one_item(vec![Given::buffer(&[n]), Given::buffer(&[1u8]), Given::buffer(&[0u32; 3])]);
    assert_eq!(agree(&plan, &run(2), &plain()).unwrap().arguments[2].to_vec::<u32>(), [0, 0, 2]);
    assert!(matches!(agree(&plan, &run(3), &plain()).unwrap_err().fault().unwrap().kind(), FaultKind::Index { .. }));
}

#[test]
fn shuffles_are_native_only_where_sub_groups_surely_follow_rows() {
    let plan = plan("kernel k(x: &mut [u32]) { x[local_id.x] = sub_group.reduce.add(x[local_id.x]); }");
    for (group, on_any_driver) in [([48, 1, 1], true), ([32, 3, 1], true), ([48, 4, 1], false), ([16, 3, 2], false)] {
        let run = Run::new(group.map(u64::from), group, vec![Given::buffer(&[0u32; 48])]);
        for walks_rows in [false, true] {
            let lowered = lower(&plan, &run, &Target { walks_rows, ..intel() });
            let is_native = count(&lowered.kernel, |op| matches!(op, Op::Collective { .. })) > 0;
            assert_eq!(is_native, walks_rows || on_any_driver, "{group:?}");
        }
    }
}
