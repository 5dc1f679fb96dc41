use zehat::prelude::*;

#[kernel(block = [16, 16])] // error: the options are
fn run(out: &mut [f32]) {
    out[0] = 1.0;
}

fn main() {}
