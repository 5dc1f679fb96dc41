use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    let square = |value: f32| value * value; // error: write a `#[device] fn`
    out[i] = square(x[i]);
}

fn main() {}
