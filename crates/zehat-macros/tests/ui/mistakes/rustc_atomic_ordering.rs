use zehat::prelude::*;

use std::sync::atomic::Ordering;

#[kernel]
fn run(kc: &KernelContext, counts: &[Atomic<u32>]) {
    let i = kc.global_id().x;
    counts[i].fetch_add(1, Ordering::Relaxed); // rustc: takes 1 argument
}

fn main() {}
