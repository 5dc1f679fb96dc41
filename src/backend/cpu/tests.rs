//! The proven instantiation, which only these tests and optimised builds have.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::prelude::*;

/// Each launch's kernel, and whether it ran as proven.
pub(super) static LAUNCHES: Mutex<Vec<(String, bool)>> = Mutex::new(Vec::new());

fn were_proven(kernel: &str) -> Vec<bool> {
    LAUNCHES.lock().iter().filter(|(name, _)| name == kernel).map(|(_, proven)| *proven).collect()
}

fn cpu() -> Accelerator {
    Accelerator::builder().device("cpu").build().unwrap()
}

fn processor_suffices() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    true
}

#[kernel]
fn spread(kc: &KernelContext, from: &[u32], to: &mut [Vector<u32, 2>], stride: usize) {
    let own = kc.global_id().x;
    to[own * stride] = Vector::splat(from[own]) * Vector::new([1, 2]);
}

#[test]
fn only_a_launch_in_range_and_without_races_drops_its_guards() {
    let acc = cpu();
    let (from, mut to) = (acc.buffer_from(&[1, 2, 3]).unwrap(), acc.buffer(5).unwrap());
    let mut run = |stride| acc.compute(|cc| cc.dispatch(NdRange::d1(3), spread(&from, &mut to, stride)));
    assert_eq!([3, 0].map(|stride| run(stride).is_ok()), [false, true]);
    to.write().unwrap().fill(Vector::splat(0));
    acc.compute(|cc| cc.dispatch(NdRange::d1(3), spread(&from, &mut to, 1))).unwrap();
    assert_eq!(to.to_vec().unwrap(), [[1, 2], [2, 4], [3, 6], [0, 0], [0, 0]].map(Vector));
    assert_eq!(were_proven("spread"), [false, false, processor_suffices()]);
}

#[kernel(local = [4])]
fn mirror(kc: &KernelContext, data: &mut [u32], divisor: u32) {
    let mut tile = kc.local::<u32, 4>();
    tile[kc.local_id().x] = data[kc.global_id().x];
    kc.barrier();
    data[kc.global_id().x] = tile[3 - kc.local_id().x] / divisor;
}

#[test]
fn a_proven_launch_still_waits_and_faults() {
    let acc = cpu();
    let mut data = acc.buffer_from(&[2, 4, 6, 8, 10, 12, 14, 16]).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(8), mirror(&mut data, 2))).unwrap();
    assert_eq!(data.to_vec().unwrap(), [4, 3, 2, 1, 8, 7, 6, 5]);
    let error = acc.compute(|cc| cc.dispatch(NdRange::d1(8), mirror(&mut data, 0))).unwrap_err();
    assert_eq!(error.fault().unwrap().kind(), &crate::FaultKind::DivisionByZero);
    assert_eq!(were_proven("mirror"), [processor_suffices(); 2]);
}

#[kernel(local = [4, 4])]
fn number_blocks(kc: &KernelContext, out: &mut [usize], n: usize, columns: usize) {
    let (row, column) = (kc.global_id().y * 2, kc.global_id().x * 2);
    kc.barrier();
    #[unroll]
    for i in 0..2 {
        for j in 0..2 {
            if row + i < n && column + j < columns {
                out[(row + i) * n + column + j] = (row + i) * n + column + j;
            }
        }
    }
}

#[test]
fn blocks_of_a_matrix_are_proved_apart_unless_their_rows_overlap() {
    let (acc, n) = (cpu(), 13);
    let mut out = acc.buffer::<usize>(n * n + 1).unwrap();
    for columns in [n, n + 1] {
        acc.compute(|cc| cc.dispatch(NdRange::d2(8, 8), number_blocks(&mut out, n, columns))).unwrap();
    }
    assert_eq!(out.to_vec().unwrap(), Vec::from_iter(0..=n * n));
    assert_eq!(were_proven("number_blocks"), [processor_suffices(), false]);
}

#[test]
fn the_tuned_product_is_proved() {
    let (acc, n) = (cpu(), 19);
    let (ones, mut product) = (acc.buffer_from(&vec![1f32; n * n]).unwrap(), acc.buffer(n * n).unwrap());
    acc.compute(|cc| crate::ops::matmul(cc, &ones, &ones, &mut product, n, n, n)).unwrap();
    assert_eq!(product.to_vec().unwrap(), vec![n as f32; n * n]);
    assert_eq!(were_proven("gemm_packed"), [processor_suffices()]);
}

#[derive(crate::DeviceType)]
struct Serial(usize);

/// Its value is zero only when the kernel is recorded.
impl Default for Serial {
    fn default() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[device]
fn serial() -> usize {
    Serial::default().0
}

#[kernel]
fn stamp(data: &mut [u32]) {
    data[serial()] = 1;
}

#[kernel]
fn peek(kc: &KernelContext, data: &mut [u32]) {
    data[kc.global_id().x] = 1;
    if data[kc.global_id().x] == 0 {
        println!("{}", data[0]);
    }
}

#[test]
fn a_kernel_that_does_more_than_was_proved_keeps_its_guards() {
    let acc = cpu();
    let mut data = acc.buffer(1).unwrap();
    let error = acc.compute(|cc| cc.dispatch(NdRange::d1(1), stamp(&mut data))).unwrap_err();
    assert!(matches!(error.fault().unwrap().kind(), crate::FaultKind::Index { len: 1, .. }));
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), peek(&mut data))).unwrap();
    assert_eq!([were_proven("stamp"), were_proven("peek")], [[false]; 2]);
}
