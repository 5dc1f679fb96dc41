//! The kernels of these tests.

use zehat::prelude::*;

#[device]
pub fn mixed(y: u32, x: u32, k: u32) -> u32 {
    y.wrapping_mul(3).wrapping_add(x).wrapping_add(k)
}

/// The line on which [`mix`] indexes.
pub const MIX_LINE: u32 = line!() + 5;

#[kernel]
pub fn mix(kc: &KernelContext, x: &[u32], y: &mut [u32], k: u32) {
    let i = kc.global_id().x;
    y[i] = mixed(y[i], x[i], k);
}

#[kernel]
pub fn bump(kc: &KernelContext, y: &mut [u32], by: u32) {
    y[kc.global_id().x] += by;
}

/// No host can prove its accesses in range.
#[kernel]
pub fn gather(kc: &KernelContext, at: &[u32], x: &[u32], y: &mut [u32]) {
    let i = kc.global_id().x;
    y[i] = x[at[i] as usize];
}

#[kernel]
pub fn number(kc: &KernelContext, out: &mut [u32]) {
    let (id, size) = (kc.global_id(), kc.global_size());
    let i = (id.z * size.y + id.y) * size.x + id.x;
    out[i] += i as u32 + 1;
}

#[kernel]
pub fn reverse_groups(kc: &KernelContext, y: &mut [u32], mut tile: LocalSlice<u32>) {
    tile[kc.local_id().x] = y[kc.global_id().x];
    kc.barrier();
    y[kc.global_id().x] = tile[kc.local_size().x - 1 - kc.local_id().x];
}

#[kernel(local = [8])]
pub fn lane_in_eights(kc: &KernelContext, out: &mut [u32]) {
    out[kc.global_id().x] = kc.local_id().x as u32;
}

#[kernel(sub_group = 16)]
pub fn sub_group_sums(kc: &KernelContext, y: &mut [u32]) {
    let i = kc.global_id().x;
    y[i] = kc.sub_group_reduce(y[i], Combine::Add);
}

#[kernel]
pub fn histogram(kc: &KernelContext, x: &[u32], bins: &[Atomic<u32>]) {
    bins[x[kc.global_id().x] as usize % bins.len()].fetch_add(1);
}

#[kernel]
pub fn set<T: Scalar>(kc: &KernelContext, out: &mut [T], value: T) {
    out[kc.global_id().x] = value;
}

#[derive(Argument)]
pub struct Scaled<'a> {
    pub from: &'a [i16],
    pub factor: i16,
    pub to: &'a mut [i16],
}

#[kernel]
pub fn scale(kc: &KernelContext, job: Scaled<'_>, #[specialize] offset: i16) {
    let i = kc.global_id().x;
    job.to[i] = job.from[i] * job.factor + offset;
}
