use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    let first = &mut out[0];
    out[i] = x[i]; // rustc: already borrowed
    *first = 1.0;
}

fn main() {}
