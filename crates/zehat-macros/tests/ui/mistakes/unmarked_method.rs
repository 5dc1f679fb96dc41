use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: f32,
    y: f32,
}

impl Point {
    fn length(self) -> f32 {
        self.x.hypot(self.y)
    }
}

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = Point { x: x[i], y: 1.0 }.length(); // error: put `#[device]` on its `impl`
}

fn main() {}
