use zehat::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Sample { // error: fill each gap
    tag: u8,
    value: f32,
}

fn main() {}
