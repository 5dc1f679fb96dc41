use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[u64], out: &mut [u64]) {
    let i = kc.global_id().x;
    let product = x[i] as u128 * 3; // error: numbers of up to 64 bits
    out[i] = (product >> 64) as u64;
}

fn main() {}
