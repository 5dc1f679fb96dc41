use zehat::prelude::*;

#[kernel]
fn double(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = 2.0 * x[i];
}

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    double(kc, x, out); // error: kernels share code through a `#[device] fn`
}

fn main() {}
