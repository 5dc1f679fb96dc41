//! `y = a * x + y`: the smallest useful program.

use zehat::prelude::*;

#[kernel]
fn saxpy<T: Float>(kc: &KernelContext, a: T, x: &[T], y: &mut [T]) {
    let i = kc.global_id().x;
    y[i] += a * x[i];
}

fn main() -> zehat::Result<()> {
    let n = 1_000_000;
    let acc = Accelerator::new()?;
    let x = acc.buffer_from(&Vec::from_iter((0..n).map(|i| i as f32)))?;
    let mut y = acc.buffer_from(&vec![0.25; n])?;

    acc.compute(|cc| cc.dispatch(NdRange::d1(n), saxpy::<f32>(0.1, &x, &mut y)))?;

    // A kernel rounds as the host does, so the results are equal, not merely close.
    for (i, y) in y.read()?.iter().enumerate() {
        assert_eq!(*y, 0.25 + 0.1 * i as f32, "element {i}");
    }
    println!("{n} elements are right on {}", acc.device());
    Ok(())
}
