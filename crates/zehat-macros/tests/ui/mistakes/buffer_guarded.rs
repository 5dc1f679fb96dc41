use zehat::prelude::*;

#[kernel]
fn double(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    out[kc.global_id().x] = 2.0 * x[kc.global_id().x];
}

pub fn write_under_a_reader(cc: &mut ComputeContext<'_>, x: Buffer<f32>, mut out: Buffer<f32>) -> zehat::Result<f32> {
    let seen = out.read()?;
    cc.dispatch(NdRange::d1(8), double(&x, &mut out))?; // rustc: also borrowed as immutable
    Ok(seen[0])
}

pub fn read_under_a_writer(cc: &mut ComputeContext<'_>, mut x: Buffer<f32>, mut out: Buffer<f32>) -> zehat::Result<()> {
    let _changing = x.write()?;
    cc.dispatch(NdRange::d1(8), double(&x, &mut out))
}

pub fn write_through_a_reader(x: Buffer<f32>) -> zehat::Result<()> {
    x.read()?[0] = 1.0;
    Ok(())
}

fn main() {}
