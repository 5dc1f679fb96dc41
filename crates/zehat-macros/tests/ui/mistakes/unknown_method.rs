use zehat::prelude::*;

#[allow(deprecated)]
#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = x[i].abs_sub(1.0); // error: write it as a `#[device] fn`
}

fn main() {}
