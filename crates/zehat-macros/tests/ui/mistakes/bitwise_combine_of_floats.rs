use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    out[0] = kc.group_reduce(x[kc.global_id().x], Combine::Or); // error: `to_bits`
}

fn main() {}
