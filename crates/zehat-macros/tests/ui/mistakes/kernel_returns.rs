use zehat::prelude::*;

#[kernel]
fn first(x: &[f32]) -> f32 { // error: write its results to a `&mut [T]`
    x[0]
}

fn main() {}
