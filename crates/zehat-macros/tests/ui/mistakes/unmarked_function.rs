use zehat::prelude::*;

fn square(value: f32) -> f32 {
    value * value
}

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = square(x[i]); // error: put `#[device]` on its definition
}

fn main() {}
