use zehat::prelude::*;

#[device]
fn run(x: f32) -> f32 {
    std::hint::black_box(x).abs() // error: write its work as a `#[device] fn`
}

fn main() {}
