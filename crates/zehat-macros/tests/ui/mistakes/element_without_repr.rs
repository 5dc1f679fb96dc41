use zehat::prelude::*;

#[derive(Clone, Copy, Element)]
struct Point { // error: needs `#[repr(C)]`
    x: f32,
    y: f32,
}

fn main() {}
