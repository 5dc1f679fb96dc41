use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, flags: &mut [bool]) { // error: keep a `bool` or an enum as a `u8`
    flags[kc.global_id().x] = true;
}

fn main() {}
