use zehat::prelude::*;

#[device]
fn is_even(n: u32) -> bool { // error: USE_A_LOOP
    n == 0 || is_odd(n - 1)
}

#[device]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

fn main() {}
