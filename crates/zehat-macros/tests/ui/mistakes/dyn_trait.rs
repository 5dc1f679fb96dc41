use zehat::prelude::*;

trait Shape {
    fn area(&self) -> f32;
}

#[device]
fn area(shape: &dyn Shape) -> f32 { // error: use a type parameter
    shape.area()
}

fn main() {}
