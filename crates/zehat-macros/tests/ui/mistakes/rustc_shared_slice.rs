use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &[f32]) {
    let i = kc.global_id().x;
    out[i] = x[i]; // rustc: behind a `&` reference
}

fn main() {}
