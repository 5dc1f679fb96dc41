//! Barriers, private arrays and local memory.

use zehat::backend::CheckBackend;
use zehat::prelude::*;

use crate::cpu;

#[kernel]
fn reverse(kc: &KernelContext, data: &mut [u32], mut tile: LocalSlice<u32>) {
    let (own, last) = (kc.local_id().x, kc.local_size().x - 1);
    // What an earlier group left would show here.
    tile[own] += data[kc.global_id().x];
    kc.barrier();
    data[kc.global_id().x] = tile[last - own];
}

#[test]
fn the_largest_groups_start_from_zeroed_memory() {
    let acc = cpu();
    let size = acc.device().max_group_size() as usize;
    let mut expected = Vec::from_iter(0..7 * size as u32);
    let mut data = acc.buffer_from(&expected).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(7 * size).local([size]), reverse(&mut data, size))).unwrap();
    expected.chunks_mut(size).for_each(<[u32]>::reverse);
    assert_eq!(data.to_vec().unwrap(), expected);
}

/// Its sub-groups take different paths between two barriers.
#[kernel(local = [8, 3], sub_group = 8)]
fn sums(kc: &KernelContext, data: &mut [[f32; 2]]) {
    let own = kc.global_id().y * kc.global_size().x + kc.global_id().x;
    let mut value = data[own][0];
    for _ in 0..kc.sub_group_id() {
        value += kc.sub_group_reduce(value, Combine::Add) * kc.sub_group_shuffle(value, kc.lane() + 3);
    }
    data[own] = [value, kc.group_reduce(value, Combine::Add)];
}

#[test]
fn float_reductions_have_the_checkers_bits() {
    let mut random = fastrand::Rng::with_seed(1);
    let input = Vec::from_iter((0..16 * 6).map(|_| [(random.f32() - 0.5) * 10f32.powi(random.i32(-3..2)), 0.0]));
    let [ours, checked] = [cpu(), Accelerator::with_backend(CheckBackend::new()).unwrap()].map(|acc| {
        let mut data = acc.buffer_from(&input).unwrap();
        acc.compute(|cc| cc.dispatch(NdRange::d2(16, 6), sums(&mut data))).unwrap();
        data.to_vec().unwrap()
    });
    assert_eq!(ours, checked);
    assert_ne!(ours, input);
}

#[device]
fn bumped<const N: usize>(mut items: [u32; N], at: usize) -> [u32; N] {
    items[at] += 1;
    items
}

#[kernel]
fn hoard<const N: usize, const WAITS: bool>(kc: &KernelContext, out: &mut [u32]) {
    let own = kc.global_id().x;
    let items = bumped(bumped([own as u32; N], N - 1 - own), N - 1);
    if WAITS {
        kc.barrier();
    }
    out[own] = items[N - 1] + items[N - 1 - own];
}

#[test]
fn private_arrays_may_be_larger_than_a_threads_stack() {
    let acc = cpu();
    let (mut alone, mut together) = (acc.buffer::<u32>(2).unwrap(), acc.buffer::<u32>(4).unwrap());
    acc.compute(|cc| {
        cc.dispatch(NdRange::d1(2), hoard::<{ 1 << 20 }, false>(&mut alone))?;
        cc.dispatch(NdRange::d1(4).local([4]), hoard::<{ 1 << 18 }, true>(&mut together))
    })
    .unwrap();
    assert_eq!(alone.to_vec().unwrap(), [4, 4]);
    assert_eq!(together.to_vec().unwrap(), [4, 4, 6, 8]);
}
