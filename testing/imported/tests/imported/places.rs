//! One imported function serves every place that a kernel can keep a value in, and reaches nothing else.

use zehat::FaultKind;
use zehat::prelude::*;

use crate::cases::{self, Particle, Tally};

#[kernel(local = [1])]
fn smooth_everywhere(kc: &KernelContext, buffer: &mut [u32], out: &mut [u32], len: usize) {
    let (mut local, mut private, mut variable) = (kc.local::<u32, 6>(), [0; 6], buffer[0]);
    for i in 0..6 {
        (local[i], private[i]) = (buffer[i] + 1, buffer[i] + 2);
    }
    out[0] = cases::smooth(&mut buffer[1..len], 1);
    out[1] = cases::smooth(&mut local[..len], 2);
    out[2] = cases::smooth(&mut private, 3);
    out[3] = cases::smooth(if len == 5 { &mut private[2..] } else { &mut *buffer }, 4);
    cases::bump(&mut variable);
    cases::bump(&mut local[len]);
    cases::bump(&mut private[len]);
    cases::bump(&mut buffer[len]);
    (out[4], out[5], out[6]) = (variable, local[0] + local[5], private[2] + private[5]);
}

fn numbers(acc: &Accelerator) {
    let mut buffer = [5, 8, 13, 21, 34, 55];
    let (mut on_device, mut out) = (acc.buffer_from(&buffer).unwrap(), acc.buffer::<u32>(7).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), smooth_everywhere(&mut on_device, &mut out, 5))).unwrap();

    let (mut local, mut private, mut variable) = (buffer.map(|it| it + 1), buffer.map(|it| it + 2), buffer[0]);
    let mut expected =
        vec![cases::smooth(&mut buffer[1..5], 1), cases::smooth(&mut local[..5], 2), cases::smooth(&mut private, 3)];
    expected.push(cases::smooth(&mut private[2..], 4));
    [&mut variable, &mut local[5], &mut private[5], &mut buffer[5]].into_iter().for_each(cases::bump);
    expected.extend([variable, local[0] + local[5], private[2] + private[5]]);
    assert_eq!((out.to_vec().unwrap(), on_device.to_vec().unwrap()), (expected, buffer.to_vec()));
}

#[kernel(local = [1])]
fn push_everywhere(
    kc: &KernelContext,
    buffer: &mut [Particle],
    out: &mut [Particle],
    sums: &mut [u64],
    first: Tally,
    axis: usize,
) {
    let (mut local, mut private, mut tally) = (kc.local::<Particle, 3>(), [buffer[2], buffer[1], buffer[0]], first);
    local.copy_from_slice(&buffer[1..]);
    out[0] = cases::push_all(buffer, axis, &mut tally).0;
    out[1] = cases::push_all(&mut *local, axis, &mut tally).0;
    let (second, is_odd) = cases::push_all(&mut private, axis, &mut tally);
    (out[2], out[3], out[4]) = (second, local[axis], private[0]);
    (sums[0], sums[1], sums[2]) = (tally.sum, tally.bins[axis] as u64, is_odd as u64);
}

fn structs(acc: &Accelerator) {
    let mut buffer = [1, 2, 4, 7].map(|id| Particle { position: [0.5, 1.5, id as f32], id, charge: [-3, id as i16] });
    let mut tally = Tally { is_odd: true, sum: 1 << 40, bins: [1, 2, 3] };
    let (mut on_device, mut out, mut sums) =
        (acc.buffer_from(&buffer).unwrap(), acc.buffer(5).unwrap(), acc.buffer(3).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), push_everywhere(&mut on_device, &mut out, &mut sums, tally, 2)))
        .unwrap();

    let (mut local, mut private) = ([buffer[1], buffer[2], buffer[3]], [buffer[2], buffer[1], buffer[0]]);
    let results =
        [&mut buffer[..], &mut local, &mut private].map(|particles| cases::push_all(particles, 2, &mut tally));
    assert_eq!(out.to_vec().unwrap(), [results[0].0, results[1].0, results[2].0, local[2], private[0]]);
    assert_eq!(sums.to_vec().unwrap(), [tally.sum, tally.bins[2].into(), results[2].1.into()]);
    assert_eq!(on_device.to_vec().unwrap(), buffer);
}

#[kernel]
fn read_recklessly(_kc: &KernelContext, x: &[u32], out: &mut [u32], at: usize, in_slot: bool) {
    out[0] = cases::reckless(&x[2..4], at, in_slot);
}

fn unsafe_code_is_checked(acc: &Accelerator) {
    let (x, mut out) = (acc.buffer_from(&[10, 11, 12, 13, 14, 15]).unwrap(), acc.buffer(1).unwrap());
    let mut read = |at, in_slot| {
        acc.compute(|cc| cc.dispatch(NdRange::d1(1), read_recklessly(&x, &mut out, at, in_slot)))
            .map(|()| out.to_vec().unwrap()[0])
    };
    assert_eq!((read(1, false).unwrap(), read(2, true).unwrap()), (13, 3));
    for (at, in_slot) in [(2, false), (usize::MAX, false), (3, true), (usize::MAX, true), (1 << 30, true)] {
        let error = read(at, in_slot).unwrap_err();
        let fault = error.fault().unwrap();
        assert!(
            matches!(fault.kind(), FaultKind::Index { .. }) && fault.file() == "testing/imported/modules/cases.rs",
            "{error}"
        );
    }
}

#[kernel]
fn apply_maths(kc: &KernelContext, x: &[f32], y: &mut [[f32; 8]]) {
    y[kc.global_id().x] = cases::maths(x[kc.global_id().x]);
}

fn maths_is_close(acc: &Accelerator) {
    let inputs = [0.1, 0.7, 2.0, 9.5];
    let (x, mut y) = (acc.buffer_from(&inputs).unwrap(), acc.buffer(4).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(4), apply_maths(&x, &mut y))).unwrap();
    for (got, expected) in y.to_vec().unwrap().concat().into_iter().zip(inputs.map(cases::maths).concat()) {
        assert!(got.to_bits().abs_diff(expected.to_bits()) <= 16, "{got} is not {expected}");
    }
}

#[kernel]
fn flip_flags(_kc: &KernelContext, flags: &mut [bool], out: &mut [u32]) {
    let cases::Padded(count, next) = cases::flip(flags, cases::Padded(1, 41));
    (out[0], out[1]) = (count as u32, next);
}

fn flags(acc: &Accelerator) {
    let (mut flags, mut out) = (acc.buffer_from(&[true, false, false]).unwrap(), acc.buffer(2).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), flip_flags(&mut flags, &mut out))).unwrap();
    assert_eq!((flags.to_vec().unwrap(), out.to_vec().unwrap()), (vec![false, true, true], vec![2, 42]));
}

#[device]
fn bumped(mut x: u32) -> u32 {
    cases::bump(&mut x);
    x
}

#[kernel]
fn call_indirectly<F: Fn(f32) -> f32>(_kc: &KernelContext, x: &mut [u32], rows: &[f32], out: &mut [f32], last: F) {
    x.iter_mut().for_each(cases::bump);
    x[0] = bumped(x[0]);
    out[0] = last(rows.chunks(2).map(|row| cases::dot(row, &[1.0, 10.0])).sum());
}

fn helpers_and_closures(acc: &Accelerator) {
    let (mut x, rows) = (acc.buffer_from(&[1, 2]).unwrap(), acc.buffer_from(&[1.0, 2.0, 3.0]).unwrap());
    let mut out = acc.buffer(1).unwrap();
    let extra = 0.5;
    let launch = call_indirectly(&mut x, &rows, &mut out, zehat::closure!(|sum| cases::total(&[sum, extra])));
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), launch)).unwrap();
    assert_eq!((x.to_vec().unwrap(), out.to_vec().unwrap()), (vec![7, 5], vec![24.5]));
}

fn all(acc: &Accelerator) {
    [numbers, structs, flags, unsafe_code_is_checked, maths_is_close, helpers_and_closures]
        .iter()
        .for_each(|test| test(acc));
}

on_every_backend!(all);

#[kernel]
fn loops(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let Dim3 { x, y, .. } = kc.global_id();
    cases::product(a, b, c, n, (y, x));
    c[y * n + x] += cases::dot(&a[y * n..][..n], b) + cases::total(&b[..n]);
}

#[test]
#[ignore = "needs the rig's cpu target"]
fn rig_cpu_checks_in_loops_are_proved() {
    let acc = Accelerator::builder().device("level-zero").build().unwrap();
    let (a, mut c) = (acc.buffer_from(&[2.0; 25]).unwrap(), acc.buffer::<f32>(25).unwrap());
    let prepared = acc.prepare_for(NdRange::d2(5, 5), loops(&a, &a, &mut c, 5)).unwrap();
    assert_eq!(prepared.remaining_checks(), Some(""));
    acc.compute(|cc| cc.dispatch(NdRange::d2(5, 5), loops(&a, &a, &mut c, 5))).unwrap();
    assert_eq!(c.to_vec().unwrap(), [50.0; 25]);
}
