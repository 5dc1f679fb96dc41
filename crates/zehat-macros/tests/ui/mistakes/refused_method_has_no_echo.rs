use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point(f32);

#[device]
impl Point {
    fn first(self) -> f32 {
        vec![self.0][0] // error: use an array
    }
}

#[kernel]
fn run(point: Point, out: &mut [f32]) {
    out[0] = point.first();
}

fn main() {}
