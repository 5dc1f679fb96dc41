use zehat::prelude::*;

#[kernel]
fn double(kc: &KernelContext, x: &[f32], out: &mut [f32]) {
    out[kc.global_id().x] = 2.0 * x[kc.global_id().x];
}

#[kernel]
fn count(counts: &[Atomic<u32>]) {
    counts[0].fetch_add(1);
}

pub fn launches(floats: Buffer<f32>, mut out: Buffer<f32>, counts: Buffer<u32>) {
    let _ = double(&counts, &mut out); // error: element type
    let _ = double(&vec![1.0f32], &mut out);
    let _ = double(&floats, &mut out.as_view());
    let _ = count(&counts);
}

fn main() {}
