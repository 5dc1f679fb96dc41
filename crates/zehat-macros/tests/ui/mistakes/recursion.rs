use zehat::prelude::*;

#[device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) } // error: use a loop
}

#[kernel]
fn run(kc: &KernelContext, out: &mut [u32]) {
    let i = kc.global_id().x;
    out[i] = factorial(5);
}

fn main() {}
