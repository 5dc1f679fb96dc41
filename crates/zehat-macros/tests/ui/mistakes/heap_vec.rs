use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    let mut sums = Vec::new(); // error: use an array
    sums.push(x[i]);
    out[i] = sums[0];
}

fn main() {}
