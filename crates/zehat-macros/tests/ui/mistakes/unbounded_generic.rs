use zehat::prelude::*;

#[kernel]
fn add<T: Copy + std::ops::AddAssign>(kc: &KernelContext, x: &[T], out: &mut [T]) { // error: `Scalar`
    out[kc.global_id().x] += x[kc.global_id().x];
}

fn main() {}
