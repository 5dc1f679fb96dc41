//! Solves Poisson's equation on a square by conjugate gradients.
//!
//! The iterations are recorded once and replayed until the residual is small. Their scalars stay on the device, so the
//! host reads one number for each replay.

use zehat::ops;
use zehat::prelude::*;

const SIDE: usize = 64;
const LEN: usize = SIDE * SIDE;
/// Even, so that the two residuals are back in their places after a replay.
const ITERATIONS_PER_REPLAY: usize = 10;

/// Row `i` of the five-point Laplacian, times `v`.
#[device]
fn laplacian(v: &[f32], i: usize) -> f32 {
    let (x, y) = (i % SIDE, i / SIDE);
    let left = if x > 0 { v[i - 1] } else { 0.0 };
    let right = if x + 1 < SIDE { v[i + 1] } else { 0.0 };
    let up = if y > 0 { v[i - SIDE] } else { 0.0 };
    let down = if y + 1 < SIDE { v[i + SIDE] } else { 0.0 };
    4.0 * v[i] - left - right - up - down
}

/// `y += sign * (above / below) * x`.
#[kernel]
fn add_multiple(kc: &KernelContext, sign: f32, above: &f32, below: &f32, x: &[f32], y: &mut [f32]) {
    y[kc.global_id().x] += sign * above / below * x[kc.global_id().x];
}

/// `p = r + (above / below) * p`.
#[kernel]
fn turn(kc: &KernelContext, above: &f32, below: &f32, r: &[f32], p: &mut [f32]) {
    let i = kc.global_id().x;
    p[i] = r[i] + above / below * p[i];
}

fn main() -> zehat::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let b = Vec::from_iter((0..LEN).map(|_| random.f32() - 0.5));

    let acc = Accelerator::new()?;
    let (mut x, mut ap) = (acc.buffer::<f32>(LEN)?, acc.buffer::<f32>(LEN)?);
    let (mut r, mut p) = (acc.buffer_from(&b)?, acc.buffer_from(&b)?);
    let (mut rr, mut next_rr, mut pap) = (acc.buffer::<f32>(1)?, acc.buffer::<f32>(1)?, acc.buffer::<f32>(1)?);
    acc.compute(|cc| ops::dot(cc, &r, &r, &mut rr))?;
    let first = rr.read()?[0];

    let all = NdRange::d1(LEN);
    let iterations = acc.record(|cc| {
        for _ in 0..ITERATIONS_PER_REPLAY {
            cc.dispatch(all, launch!(|kc| ap[kc.global_id().x] = laplacian(p, kc.global_id().x)))?;
            ops::dot(cc, &p, &ap, &mut pap)?;
            cc.dispatch(all, add_multiple(1.0, &rr, &pap, &p, &mut x))?;
            cc.dispatch(all, add_multiple(-1.0, &rr, &pap, &ap, &mut r))?;
            ops::dot(cc, &r, &r, &mut next_rr)?;
            cc.dispatch(all, turn(&next_rr, &rr, &r, &mut p))?;
            std::mem::swap(&mut rr, &mut next_rr);
        }
        Ok(())
    })?;

    let mut replays = 0;
    while rr.read()?[0] > first * 1e-10 {
        assert!(replays < 100, "the residual does not shrink");
        iterations.replay()?;
        replays += 1;
    }

    let x = x.read()?;
    let worst = (0..LEN).map(|i| (laplacian(&x, i) - b[i]).abs()).max_by(f32::total_cmp).unwrap_or(0.0);
    assert!(worst < 1e-4, "an equation is off by {worst}");
    println!("Solved to {worst:.1e} in {} iterations on {}", replays * ITERATIONS_PER_REPLAY, acc.device());
    Ok(())
}
