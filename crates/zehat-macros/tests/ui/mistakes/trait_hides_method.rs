use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Square(u32);

#[device]
impl Square {
    fn size(&self) -> u32 {
        self.0
    }

    fn side(self) -> u32 {
        self.0
    }
}

trait ByValue: Sized {
    fn size(self) -> u32 {
        0
    }
}

trait OnReference: Sized {
    fn side(self) -> u32 {
        0
    }
}

trait OnArray {
    fn len(&self) -> usize {
        0
    }

    fn iter(&self) -> std::slice::Iter<'_, u32> {
        [].iter()
    }
}

impl ByValue for Square {}
impl OnReference for &Square {}
impl OnArray for [u32; 2] {}

#[device]
fn run(square: Square, array: &mut [u32; 2]) {
    (&square).side(); // error: rename it
    square.size(); // also
    array.len(); // also
    for _ in array.iter() {} // also
}

fn main() {}
