use zehat::prelude::*;

#[kernel]
fn double(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    out[kc.global_id().x] = 2.0 * x[kc.global_id().x];
}

pub fn launch(cc: &mut ComputeContext<'_>, x: Buffer<f32>, mut out: Buffer<f32>) -> zehat::Result<()> {
    let launch = double(&x, &mut out);
    drop(x); // rustc: because it is borrowed
    cc.dispatch(NdRange::d1(8), launch)
}

pub fn view(x: Buffer<f32>) -> View<'static, f32> {
    x.as_view()
}

pub fn slice(x: &Buffer<f32>) -> &[f32] {
    &x.read().unwrap()
}

pub fn context(acc: &Accelerator) {
    let mut kept = None;
    let _ = acc.compute(|cc| Ok(kept = Some(cc)));
}

fn main() {}
