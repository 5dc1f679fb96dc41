use zehat::prelude::*;

#[kernel]
fn run(x: &[f32], out: &mut [usize]) {
    out[0] = x.as_ptr().addr() % 64; // error: write its work as a `#[device] fn`
}

fn main() {}
