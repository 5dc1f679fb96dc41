use zehat::prelude::*;

#[derive(Clone, Copy)]
enum Shape {
    Empty,
    Circle(f32),
}

#[device]
fn run(x: f32) -> f32 {
    let shape = if x > 0.0 { Shape::Circle(x) } else { Shape::Empty }; // error: add `#[derive(DeviceType)]`
    match shape {
        Shape::Empty => 0.0,
        Shape::Circle(radius) => radius,
    }
}

fn main() {}
