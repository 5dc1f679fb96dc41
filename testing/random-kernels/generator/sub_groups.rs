//! Sub-group programs: rounds in which each lane offers a value, the sub-group combines them, and each uses the result.

use std::fmt::Write;

use crate::statements::note;
use crate::types::Type;
use crate::writer::Writer;

/// The kernel `kernel_SEED`, and `sub_groups_SEED`, which runs the same rounds on one sub-group's states.
pub fn program(seed: u64) -> String {
    let mut plan = Writer::new(seed, "", 0..=0);
    let size = size(seed);
    let (mut functions, mut on_device, mut on_host) = (String::new(), String::new(), String::new());
    for round in 0..plan.rng.u64(1..4) {
        let (ty, name) = (plan.number_type(), format!("{seed}_{round}"));
        let mut step = |signature: String| {
            let mut writer = Writer::with_rng(seed, plan.rng.fork(), &signature);
            writer.may_fault = false;
            writer.inputs();
            writer
        };
        let (mut offer, mut take) = (
            step(format!("fn offer_{name}([x, y, z]: [u64; 3]) -> {ty}")),
            step(format!("fn take_{name}([x, y, z]: [u64; 3], mut digest: u64, got: {ty}) -> u64")),
        );
        let offered = offer.expr(ty, 1);
        functions += &offer.finish(&offered);
        take.declare("got", ty, None, false);
        let result_type = take.number_type();
        let result = take.expr(result_type, 2);
        take.line(note(&result, result_type));
        take.line(note("got", ty));
        functions += &take.finish("digest");

        let (device, host) = collective(&mut plan, ty, size);
        writeln!(
            on_device,
            "    let value = offer_{name}(state);
    state = [take_{name}(state, state[0], {device}), state[2], state[1]];"
        )
        .unwrap();
        writeln!(
            on_host,
            "    let values = Vec::from_iter(states.iter().map(|&state| offer_{name}(state)));
    for (lane, state) in states.iter_mut().enumerate() {{
        *state = [take_{name}(*state, state[0], {host}), state[2], state[1]];
    }}"
        )
        .unwrap();
    }
    format!(
        "{functions}#[kernel(local = [32], sub_group = {size})]
fn kernel_{seed}(kc: &KernelContext, states: &mut [[u64; 3]]) {{
    let (mut state, lane) = (states[kc.global_id().x], kc.lane());
{on_device}    states[kc.global_id().x] = state;
}}

fn sub_groups_{seed}(states: &mut [[u64; 3]]) {{
{on_host}}}

"
    )
}

/// Every Intel GPU has both sizes.
pub fn size(seed: u64) -> usize {
    if (seed / 10).is_multiple_of(3) { 32 } else { 16 }
}

/// One operation, as the kernel writes it and as the host computes it for `lane` from all `values`.
fn collective(writer: &mut Writer, ty: Type, size: usize) -> (String, String) {
    let constant = writer.rng.usize(..size);
    let combined = |writer: &mut Writer, method: &str, lanes: &str| {
        let (combine, join, identity) = writer.pick(&[
            ("Add", "a.wrapping_add(b)", "0"),
            ("Min", "a.min(b)", "T::MAX"),
            ("Max", "a.max(b)", "T::MIN"),
            ("And", "a & b", "!0"),
            ("Or", "a | b", "0"),
            ("Xor", "a ^ b", "0"),
        ]);
        let identity = identity.replace('T', &ty.to_string());
        (
            format!("kc.sub_group_{method}(value, Combine::{combine})"),
            format!("values[{lanes}].iter().fold({identity}, |a: {ty}, &b| {join})"),
        )
    };
    // Sums of floats have an order of their own, which the conformance suite checks.
    match writer.rng.u8(..if ty.is_float() { 6 } else { 10 }) {
        0 | 1 => (format!("kc.sub_group_broadcast(value, {constant})"), format!("values[{constant}]")),
        2..5 => {
            let from = match writer.rng.u8(..6) {
                0 => format!("lane ^ {constant}"),
                1 => format!("lane + {constant}"),
                2 => format!("lane.wrapping_sub({constant})"),
                3 => format!("lane * {} + {}", 1 << (constant % 3), constant / 3),
                4 => format!("lane & {constant}"),
                _ => "state[1] as usize".to_owned(),
            };
            (format!("kc.sub_group_shuffle(value, {from})"), format!("values[({from}) % {size}]"))
        }
        5 => {
            let test = format!("{} {}", writer.comparison(), ty.literal(&mut writer.rng));
            (
                format!("kc.sub_group_ballot(value {test}) as {ty}"),
                format!("values.iter().rev().fold(0u64, |bits, &value| bits << 1 | u64::from(value {test})) as {ty}"),
            )
        }
        6 | 7 => combined(writer, "reduce", ".."),
        8 => combined(writer, "scan_inclusive", "..=lane"),
        _ => combined(writer, "scan_exclusive", "..lane"),
    }
}
