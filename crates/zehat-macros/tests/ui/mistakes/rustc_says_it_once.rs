use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Point {
    x: f32,
}

#[device]
fn square(value: f32) -> f32 {
    value * value
}

#[device]
fn misspelled(total: f32) -> f32 {
    square(totl).abs() // rustc: cannot find value `totl`
}

#[device]
fn unknown(x: f32) -> f32 {
    cube(x).abs() // also
}

#[device]
fn miscounted(x: f32) -> f32 {
    square(x, x).abs() // also
}

#[device]
fn unbounded<T: Copy>(x: &[T]) -> T {
    x[0] * x[1] // also
}

#[device]
impl Point {
    fn absent(&self) -> f32 {
        self.y.abs() + self.x // also
    }

    fn gives_nothing(self) -> f32 { // also
        self.x + 1.0;
    }
}

#[device]
fn incomplete(x: Option<u32>) -> u32 {
    match x { // also
        Some(value) => value,
    }
}

fn main() {}
