use zehat::prelude::*;

#[kernel]
fn total(x: &[f32], sum: &mut f32) { // error: each buffer as a slice
    *sum = x[0] + x[1];
}

fn main() {}
