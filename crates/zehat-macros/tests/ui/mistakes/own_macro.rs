use zehat::prelude::*;

macro_rules! square {
    ($value:expr) => {
        $value * $value
    };
}

#[kernel]
fn run(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = square!(x[i]); // error: put #[device] on this macro
}

fn main() {}
