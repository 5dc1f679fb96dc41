use zehat::prelude::*;

trait Everything: Sized {
    fn contains(self, _: &u32) -> bool {
        true
    }
}

impl Everything for std::ops::Range<u32> {}

#[device]
fn is_small(value: u32) -> bool {
    (0..5u32).contains(&value) // error: multiple applicable items
}

fn main() {}
