use zehat::prelude::*;

#[device]
fn two_closures(x: f32, flag: bool) -> f32 {
    let step = if flag { |v: f32| v + 1.0 } else { |v: f32| v * 2.0 }; // error: branch inside one closure
    step(x)
}

#[device]
fn apply(step: fn(f32) -> f32, x: f32) -> f32 { // also
    step(x)
}

fn main() {}
