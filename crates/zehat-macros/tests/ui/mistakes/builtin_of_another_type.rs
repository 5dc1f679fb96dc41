use zehat::prelude::*;

#[device]
fn run(mut window: [u32; 3], option: Option<u32>, result: Result<&u32, u32>) {
    window.rotate_left(1); // error: write it as a `#[device] fn`
    window.rotate_right(1); // also
    window.min([1, 2, 3]); // also
    option.max(None); // also
    option.as_slice(); // also
    result.copied(); // also
    for _ in option {} // also
}

fn main() {}
