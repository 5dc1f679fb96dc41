use zehat::prelude::*;

#[kernel]
fn run(kc: &KernelContext, out: &mut [u32]) {
    for item in out {
        *item = kc.local::<u32, 4>()[0]; // error: call it before the loop
    }
}

fn main() {}
