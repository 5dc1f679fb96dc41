use zehat::prelude::*;

macro_rules! assert {
    ($holds:expr) => {
        if !$holds {
            return 77;
        }
    };
}

macro_rules! panic {
    ($message:expr) => {
        return 77 // also
    };
}

#[device]
fn run(x: u32) -> u32 {
    assert!(x < 2); // error: kernels_know_only_the_standard_macro_of_this_name
    1
}

#[device]
fn stop() -> u32 {
    panic!("no")
}

fn main() {}
