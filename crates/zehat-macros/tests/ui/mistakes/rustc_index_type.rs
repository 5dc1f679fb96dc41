use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], indices: &[u32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = x[indices[i]]; // rustc: cannot be indexed by `u32`
}

fn main() {}
