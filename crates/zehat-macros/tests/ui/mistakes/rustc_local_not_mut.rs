use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    let tile = kc.local::<f32, 64>();
    tile[i] = x[i]; // rustc: not declared as mutable
    out[i] = tile[0];
}

fn main() {}
