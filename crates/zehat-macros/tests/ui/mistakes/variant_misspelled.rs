use zehat::prelude::*;

use Result::{Err as Fail, Err as Ok};

#[derive(Clone, Copy, DeviceType)]
enum Side {
    Left,
    Right,
}

#[device]
fn run(result: Result<u32, u32>, side: Side) {
    if let Fail(_) = result {} // error: write `Ok` or `Err`
    if let Ok(_) = result {} // also
    if let (Side::Left {}, _) = (side, 1) {} // also
}

fn main() {}
