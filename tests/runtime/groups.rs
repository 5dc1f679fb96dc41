//! Groups of sizes that are not the usual ones.

use zehat::prelude::*;

use crate::counting;

#[kernel]
fn probe(kc: &KernelContext, x: &[u32], out: &mut [[u32; 4]]) {
    let i = kc.global_id().x;
    let odd = kc.sub_group_ballot(x[i] % 2 == 1).count_ones();
    out[i] = [kc.sub_group_reduce(x[i], Combine::Add), odd, kc.lane() as u32, kc.sub_group_size() as u32];
}

fn assert_sub_groups(acc: &Accelerator, range: NdRange, len: u32, size: u32) {
    let (x, mut out) = (acc.buffer_from(&counting(len)).unwrap(), acc.buffer(len as usize).unwrap());
    acc.compute(|cc| cc.dispatch(range, probe(&x, &mut out))).unwrap();
    let expected = |i: u32| {
        let mates = i - i % size..i - i % size + size;
        [mates.clone().sum(), mates.filter(|v| v % 2 == 1).count() as u32, i % size, size]
    };
    assert_eq!(out.to_vec().unwrap(), Vec::from_iter((0..len).map(expected)));
}

pub fn sub_groups_fit_the_group_of_a_range(acc: &Accelerator) {
    for (group, size) in [(20, 4), (7, 1), (48, 16)] {
        assert_sub_groups(acc, NdRange::d1(2 * group).local([group]), 2 * group as u32, size);
    }
}

/// Each work-item learns from the last of its group how large that is.
#[kernel]
fn sizes(kc: &KernelContext, out: &mut [u32]) {
    let mut shared = kc.local::<u32, 1>();
    if kc.local_id().x + 1 == kc.local_size().x {
        shared[0] = kc.local_id().x as u32 + 1;
    }
    kc.barrier();
    out[kc.global_id().x] = shared[0] + 1 - kc.local_size().x as u32;
}

pub fn many_lengths_share_few_compilations(acc: &Accelerator) {
    // PoCL builds anew for each size of group, by itself.
    let step = if acc.device().backend() == "opencl" { 25 } else { 1 };
    let before = acc.statistics().compilations;
    for len in (200..300).step_by(step) {
        let mut out = acc.buffer::<u32>(len).unwrap();
        acc.compute(|cc| cc.dispatch(NdRange::d1(len), sizes(&mut out))).unwrap();
        assert_eq!(out.to_vec().unwrap(), vec![1; len]);
    }
    for len in (16..=480).step_by(16 * step) {
        assert_sub_groups(acc, NdRange::d1(len), len as u32, 16);
    }
    let compilations = acc.statistics().compilations - before;
    assert!(compilations <= 4, "{compilations} compilations of two kernels");
}

/// Each round moves the greatest so far one place on. Only with `PARTED` can no work-item clear the flag too early.
#[kernel(local = [32])]
fn spread<const PARTED: bool, const REDUCED: bool>(kc: &KernelContext, x: &mut [u32]) {
    let (mut t, changed, me) = (kc.local::<u32, 32>(), kc.local::<Atomic<u32>, 1>(), kc.local_id().x);
    t[me] = x[kc.global_id().x];
    loop {
        if me == 0 {
            changed[0].store(0);
        }
        kc.barrier();
        let left = t[me.saturating_sub(1)];
        kc.barrier();
        if left > t[me] {
            t[me] = left;
            changed[0].store(1);
        }
        kc.barrier();
        let flag = changed[0].load() != 0;
        if !(if REDUCED { kc.group_reduce(flag as u32, Combine::Or) != 0 } else { flag }) {
            break;
        }
        if PARTED {
            kc.barrier();
        }
    }
    x[kc.global_id().x] = t[me];
}

pub fn a_loop_may_end_on_a_flag_in_local_memory(acc: &Accelerator) {
    let (host, range) = (Vec::from_iter((0..64).map(|i| i * 11 % 29)), NdRange::d1(64));
    let greatest = Vec::from_iter((0..64).map(|i| *host[i / 32 * 32..=i].iter().max().unwrap()));
    let [mut parted, mut reduced] = [(); 2].map(|()| acc.buffer_from(&host).unwrap());
    acc.compute(|cc| cc.dispatch(range, spread::<true, false>(&mut parted))).unwrap();
    acc.compute(|cc| cc.dispatch(range, spread::<false, true>(&mut reduced))).unwrap();
    assert_eq!((parted.to_vec().unwrap(), reduced.to_vec().unwrap()), (greatest.clone(), greatest));
    if acc.device().backend() != "check" {
        let racy = acc.compute(|cc| cc.dispatch(range, spread::<false, false>(&mut parted)));
        crate::refused(
            racy,
            zehat::ErrorKind::Compile,
            &["kc.group_reduce(flag as u32, Combine::Or) != 0", "barriers"],
        );
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_sim_a_loop_may_end_on_a_flag_in_local_memory() {
    a_loop_may_end_on_a_flag_in_local_memory(&crate::on("level-zero"));
}
