use zehat::prelude::*;

#[derive(Clone, Copy, PartialEq, DeviceType)]
struct Point {
    x: f32,
    y: f32,
}

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    if (Point { x: x[i], y: 0.0 }) == (Point { x: 1.0, y: 0.0 }) { // error: write `impl PartialEq` out
        out[i] = 1.0;
    }
}

fn main() {}
