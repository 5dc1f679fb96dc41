use zehat::prelude::*;

#[kernel]
fn double(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    out[kc.global_id().x] = 2.0 * x[kc.global_id().x];
}

pub fn in_place(cc: &mut ComputeContext<'_>, mut x: Buffer<f32>) -> zehat::Result<()> {
    cc.dispatch(NdRange::d1(8), double(&x, &mut x)) // rustc: also borrowed as immutable
}

pub fn overlapping(cc: &mut ComputeContext<'_>, mut x: Buffer<f32>) -> zehat::Result<()> {
    cc.copy(x.view(..4)?, &mut x.view_mut(2..6)?)
}

fn main() {}
