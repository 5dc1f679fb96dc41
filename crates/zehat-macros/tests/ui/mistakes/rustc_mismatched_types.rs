use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    let scale: f64 = 2.0;
    out[i] = scale; // rustc: mismatched types
}

fn main() {}
