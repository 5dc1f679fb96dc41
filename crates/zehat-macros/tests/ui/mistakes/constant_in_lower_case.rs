use zehat::prelude::*;

#[allow(non_upper_case_globals)]
const wall: u32 = 1;

#[device]
fn run(cell: u32) -> u32 {
    match cell {
        wall => 10, // error: cannot shadow constants
        _ => 20,
    }
}

fn main() {}
