//! What follows a fault: nothing hangs, and nothing else is harmed.

use zehat::prelude::*;

use super::faults::Kind;
use crate::harness::{Case, Checked, Harness, expect, expect_all};

const GROUP: usize = 32;

/// Without a vote, the other work-items would wait at a barrier for the one that left.
#[kernel(local = [GROUP], sub_group = 16)]
fn fault_among_barriers(kc: &KernelContext, indices: &[usize], rounds: usize, out: &mut [u32]) {
    let (item, place) = (kc.global_id().x, kc.local_id().x);
    let (mut cells, mut value) = (kc.local::<u32, GROUP>(), 0);
    for round in 0..rounds {
        cells[if round == 2 { indices[item] } else { place }] = value + 1;
        kc.barrier();
        if round % 2 == 0 {
            value = kc.sub_group_shuffle(cells[(place + 1) % GROUP], 0);
        }
        kc.barrier();
    }
    out[item] = value;
}

fn check_barriers(harness: &Harness<'_>) -> Checked {
    let mut indices = Vec::from_iter((0..2 * GROUP).map(|item| item % GROUP));
    let (range, mut out) = (NdRange::d1(2 * GROUP), harness.buffer(&[0; 2 * GROUP])?);
    harness.run(range, fault_among_barriers(&harness.buffer(&indices)?, 5, &mut out))?;
    expect_all("the results without a fault", &out.to_vec()?, &[3; 2 * GROUP])?;

    // One group, with rounds that would never end.
    indices[7] = 99;
    let indices = harness.buffer(&indices)?;
    let fault =
        harness.fault("a bad index", NdRange::d1(GROUP), fault_among_barriers(&indices, usize::MAX, &mut out))?;
    Kind::Index(99, GROUP).expect("the fault", &fault)?;
    expect("the work-item", fault.work_item(), [7, 0, 0])
}

/// Only the fault ends the loop.
#[kernel]
fn runaway(kc: &KernelContext, cells: &mut [u32], start: usize) {
    let Dim3 { x, y, z } = kc.global_id();
    if (x, y, z) == (2, 1, 3) {
        let mut at = start;
        loop {
            cells[at] = 7;
            at += 1;
        }
    }
}

fn check_runaway(harness: &Harness<'_>) -> Checked {
    let mut cells = harness.buffer(&[1; 12])?;
    let fault = harness.fault("an endless loop", NdRange::d3(3, 2, 5), runaway(&mut cells.view_mut(4..8)?, 2))?;
    Kind::Index(4, 4).expect("the fault", &fault)?;
    expect("the work-item", fault.work_item(), [2, 1, 3])?;
    let cells = cells.to_vec()?;
    expect("the elements around the view", [&cells[..4], &cells[8..]], [&[1; 4]; 2].map(|side| &side[..]))
}

#[kernel]
fn increment(kc: &KernelContext, cells: &mut [u32]) {
    cells[kc.global_id().x] += 1;
}

fn check_later_work(harness: &Harness<'_>) -> Checked {
    let (mut short, mut later) = (harness.buffer(&[0; 100])?, harness.buffer(&[5; 100])?);
    let fault = harness.fault("a range larger than the buffer", NdRange::d1(10_000), increment(&mut short))?;
    Kind::Index(fault.work_item()[0].max(100), 100).expect("the fault", &fault)?;

    let outcome = harness.accelerator.compute(|cc| {
        cc.dispatch(NdRange::d1(101), increment(&mut short))?;
        cc.dispatch(NdRange::d1(100), increment(&mut later))?;
        cc.dispatch(NdRange::d1(300), increment(&mut later))
    });
    let culprit = outcome.as_ref().err().and_then(zehat::Error::fault).map(zehat::Fault::work_item);
    expect("the first of two faults", culprit, Some([100, 0, 0]))?;
    harness.run(NdRange::d1(100), increment(&mut later))?;
    expect_all("a buffer of the dispatches after a fault", &later.to_vec()?, &[6; 100])
}

#[device]
fn guarded(item: usize, data: &[u32], divisor: u32) -> u32 {
    let mut sum = if item < data.len() { data[item] } else { 1 };
    if divisor != 0 && sum / divisor > 1 || item >= 2 && item - 2 < data.len() && data[item - 2] > 10 {
        sum += 100;
    }
    for at in 0..divisor as usize {
        sum += data[data.len() + at] % divisor;
        println!("this is never printed: {sum:>4} {}", dbg!(at));
    }
    match divisor {
        0 => sum,
        _ => panic!("the divisor is {divisor}"),
    }
}

#[kernel]
fn untaken(kc: &KernelContext, data: &[u32], divisor: u32, out: &mut [u32]) {
    out[kc.global_id().x] = guarded(kc.global_id().x, data, divisor);
}

fn check_untaken(harness: &Harness<'_>) -> Checked {
    let (data, mut out) = ([10, 20, 30], harness.buffer(&[0; 9])?);
    harness.run(NdRange::d1(9), untaken(&harness.buffer(&data)?, 0, &mut out))?;
    expect_all("the results", &out.to_vec()?, &Vec::from_iter((0..9).map(|item| guarded(item, &data, 0))))
}

#[device]
fn gathered(start: i32, end: i32, columns: &[u32], x: &[u32]) -> u32 {
    let mut digest = 1;
    for j in start..end {
        digest = x[columns[j as usize] as usize].wrapping_add(digest * 3);
    }
    digest
}

/// Such a loop runs in a fast copy first, which has no branches.
#[kernel]
fn gather_rows(kc: &KernelContext, ranges: &[[i32; 2]], columns: &[u32], x: &[u32], out: &mut [u32]) {
    let [start, end] = ranges[kc.global_id().x];
    out[kc.global_id().x] = gathered(start, end, columns, x);
}

fn check_gathers(harness: &Harness<'_>) -> Checked {
    let (mut columns, x) = ([4, 0, 3, 3, 1, 2, 0], [5, 70, 11, 900, 13]);
    let ranges = Vec::from_iter((0..64).map(|at| [at / 8, at % 8]));
    let (on_ranges, on_x, mut out) = (harness.buffer(&ranges)?, harness.buffer(&x)?, harness.buffer(&[0; 64])?);
    harness.run(NdRange::d1(64), gather_rows(&on_ranges, &harness.buffer(&columns)?, &on_x, &mut out))?;
    let expected = Vec::from_iter(ranges.iter().map(|&[start, end]| gathered(start, end, &columns, &x)));
    expect_all("the results", &out.to_vec()?, &expected)?;

    columns[4] = 5;
    let columns = harness.buffer(&columns)?;
    for (range, index, len) in
        [([4, 7], 5, 5), ([3, 5], 5, 5), ([2, 6], 5, 5), ([5, 8], 7, 7), ([-1, 1], usize::MAX, 7)]
    {
        let ranges = harness.buffer(&[range])?;
        let fault = harness.fault("a bad index", NdRange::d1(1), gather_rows(&ranges, &columns, &on_x, &mut out))?;
        Kind::Index(index, len).expect("the fault", &fault)?;
    }
    Ok(())
}

pub(super) const CASES: &[Case] = &[
    Case::new("fault/untaken-branches", check_untaken),
    Case::new("fault/later-work", check_later_work),
    Case::new("fault/endless-loop", check_runaway),
    Case::new("fault/among-barriers", check_barriers),
    Case::new("fault/gathers", check_gathers),
];
