//! Races, and launches that meet other uses of the cores.

use std::time::Duration;

use rayon::prelude::*;
use zehat::ErrorKind;
use zehat::prelude::*;

use crate::{cpu, in_child};

/// Each work-item stores an index that is in range, while others follow whatever is there.
#[kernel]
fn race(kc: &KernelContext, cells: &mut [u64], patterns: &[u64]) {
    let own = kc.global_id().x;
    for turn in 0..50 {
        let seen = cells[turn % 2];
        assert!(seen == 0 || seen == patterns[0] || seen == patterns[1], "a torn value");
        cells[(seen % 2) as usize] = patterns[own % 2];
    }
}

#[test]
fn a_race_gives_only_values_that_were_written() {
    let (acc, patterns) = (cpu(), [0x1111_1111_1111_1111, 0xeeee_eeee_eeee_eeee]);
    let (mut cells, given) = (acc.buffer::<u64>(2).unwrap(), acc.buffer_from(&patterns).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(4000), race(&mut cells, &given))).unwrap();
    let cells = cells.to_vec().unwrap();
    assert!(patterns.contains(&cells[0]) && (cells[1] == 0 || patterns.contains(&cells[1])), "{cells:x?}");
}

/// Ends only if every work-item runs at once, on a thread of its own.
#[kernel]
fn gather_round(kc: &KernelContext, arrived: &[Atomic<usize>]) {
    arrived[0].fetch_add(1);
    while arrived[0].load() < kc.global_size().x {}
}

#[test]
fn every_core_takes_part() {
    let acc = Accelerator::builder().device("cpu").time_limit(Duration::from_secs(120)).build().unwrap();
    let (cores, mut arrived) = (acc.device().compute_units() as usize, acc.buffer::<usize>(1).unwrap());
    assert_eq!(cores, std::thread::available_parallelism().unwrap().get());
    acc.compute(|cc| cc.dispatch(NdRange::d1(cores), gather_round(&mut arrived))).unwrap();
    assert_eq!(arrived.to_vec().unwrap(), [cores]);
}

#[kernel]
fn add(kc: &KernelContext, data: &mut [usize], amount: usize) {
    data[kc.global_id().x] += amount;
}

fn add_to_all(acc: &Accelerator, amount: usize) {
    let mut data = acc.buffer::<usize>(10_007).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(10_007), add(&mut data, amount))).unwrap();
    assert_eq!(data.to_vec().unwrap(), [amount; 10_007]);
}

#[test]
fn all_of_rayons_threads_may_wait_for_launches() {
    let acc = cpu();
    (1..32).into_par_iter().for_each(|amount| add_to_all(&acc, amount));
}

#[kernel]
fn spin(_: &KernelContext, flag: &[Atomic<u32>]) {
    while flag[0].load() == 0 {}
}

#[test]
fn a_kernel_that_never_ends_holds_up_no_other_and_stops_with_its_accelerator() {
    in_child("threads::a_kernel_that_never_ends_holds_up_no_other_and_stops_with_its_accelerator", || {
        let stuck = Accelerator::builder().device("cpu").time_limit(Duration::from_millis(200)).build().unwrap();
        let mut flag = stuck.buffer::<u32>(1).unwrap();
        let error = stuck.compute(|cc| cc.dispatch(NdRange::d1(4096), spin(&mut flag))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Timeout);
        add_to_all(&cpu(), 1);

        drop((flag, stuck));
        // It would fail while the other held a thread.
        every_core_takes_part();
    });
}

#[kernel]
fn take_turns(kc: &KernelContext, state: &[Atomic<u32>], amounts: &[u32]) {
    let amount = amounts[kc.global_id().x];
    while state[0].swap(1) == 1 {}
    state[1].store(state[1].load() + amount * amount * amount);
    state[0].store(0);
}

#[test]
fn neighbours_may_wait_for_each_other_at_a_lock() {
    let acc = Accelerator::builder().device("cpu").time_limit(Duration::from_secs(120)).build().unwrap();
    let (mut state, amounts) = (acc.buffer::<u32>(2).unwrap(), acc.buffer_from(&[2; 640]).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(640), take_turns(&mut state, &amounts))).unwrap();
    assert_eq!(state.to_vec().unwrap(), [0, 8 * 640]);
}
