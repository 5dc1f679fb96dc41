use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
enum Shape {
    Circle(f32), // error: use `Option`, or a struct
    Empty,
}

fn main() {}
