use zehat::prelude::*;

#[kernel]
fn double(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    let i = kc.global_id().x;
    out[i] = 2.0 * x[i];
}

fn launch(acc: &Accelerator) -> zehat::Result<()> {
    let (x, mut out) = (acc.buffer::<f64>(8)?, acc.buffer::<f32>(8)?);
    acc.compute(|cc| cc.dispatch(NdRange::d1(8), double(&x, &mut out))) // error: f32
}

fn main() {}
