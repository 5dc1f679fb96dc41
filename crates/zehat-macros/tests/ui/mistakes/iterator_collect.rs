use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = x.iter().collect::<Vec<_>>()[i] + 1.0; // error: needs a heap
}

fn main() {}
