use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &Vec<f32>, out: &mut [f32]) { // error: a slice parameter
    out[kc.global_id().x] = x[0];
}

fn main() {}
