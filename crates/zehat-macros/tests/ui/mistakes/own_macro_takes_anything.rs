use zehat::prelude::*;

macro_rules! trace {
    ($($anything:tt)*) => {
        ()
    };
}

#[device]
fn run(x: u32) -> u32 {
    trace!("{x}"); // error: put `#[device]` on its definition
    x
}

fn main() {}
