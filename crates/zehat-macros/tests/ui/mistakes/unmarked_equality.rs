use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: f32,
    y: f32,
}

impl PartialEq for Point {
    fn eq(&self, other: &Self) -> bool {
        self.x == other.x
    }
}

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    if (Point { x: x[i], y: 0.0 }) == (Point { x: 1.0, y: 0.0 }) { // error: put `#[device]` on it
        out[i] = 1.0;
    }
}

fn main() {}
