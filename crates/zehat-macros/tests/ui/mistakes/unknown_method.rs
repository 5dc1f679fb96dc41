use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = x[i].next_up(); // error: write it as a `#[device] fn`
}

fn main() {}
