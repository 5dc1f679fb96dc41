use zehat::prelude::*;

#[derive(Clone, Copy, Debug)]
struct Point {
    x: f32,
    y: f32,
}

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    let point = Point { x: x[i], y: 1.0 }; // error: add `#[derive(DeviceType)]`
    out[i] = point.x + point.y;
}

fn main() {}
