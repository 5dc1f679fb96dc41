use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    for square in x.iter().map(|value| value * value) { // error: in the loop's body
        out[i] += square;
    }
}

fn main() {}
