//! Multiplies two square matrices with four kernels, from the plainest to a fast one, and checks the result.
//!
//!     cargo run --release --example matmul -- [--kernel rows|naive|tiled|blocked] [--size N] [--no-verify] [--json]

use std::time::{Duration, Instant};

use zehat::prelude::*;

/// One work-item computes a whole row of `c`.
#[kernel]
fn rows(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let row = kc.global_id().x;
    for col in 0..n {
        let mut sum = 0.0;
        for k in 0..n {
            sum += a[row * n + k] * b[k * n + col];
        }
        c[row * n + col] = sum;
    }
}

/// One work-item computes one element, so neighbours read neighbouring elements of `b`.
#[kernel]
fn naive(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (row, col) = (kc.global_id().y, kc.global_id().x);
    let mut sum = 0.0;
    for k in 0..n {
        sum += a[row * n + k] * b[k * n + col];
    }
    c[row * n + col] = sum;
}

/// The side of a work-group.
const TILE: usize = 16;
/// The side of the block of `c` that one work-item of `blocked` keeps in registers.
const BLOCK: usize = 4;

/// An element of a matrix, or zero past its edge, so that tiles fit any size.
#[device]
fn padded(matrix: &[f32], n: usize, row: usize, col: usize) -> f32 {
    if row < n && col < n { matrix[row * n + col] } else { 0.0 }
}

/// A group copies a tile of each input into local memory, where each element is then read `TILE` times.
#[kernel(local = [TILE, TILE])]
fn tiled(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (mut tile_a, mut tile_b) = (kc.local::<[f32; TILE], TILE>(), kc.local::<[f32; TILE], TILE>());
    let (Dim3 { x, y, .. }, Dim3 { x: col, y: row, .. }) = (kc.local_id(), kc.global_id());
    let mut sum = 0.0;
    for start in (0..n).step_by(TILE) {
        tile_a[y][x] = padded(a, n, row, start + x);
        tile_b[y][x] = padded(b, n, start + y, col);
        kc.barrier();
        for k in 0..TILE {
            sum = tile_a[y][k].mul_add(tile_b[k][x], sum);
        }
        kc.barrier();
    }
    if row < n && col < n {
        c[row * n + col] = sum;
    }
}

/// As `tiled`, but each value read from local memory feeds `BLOCK` products.
#[kernel(local = [TILE, TILE])]
fn blocked(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let mut tile_a = kc.local::<[Vector<f32, BLOCK>; TILE], TILE>();
    let mut tile_b = kc.local::<[Vector<f32, BLOCK>; TILE], TILE>();
    let Dim3 { x, y, .. } = kc.local_id();
    let (row, col) = (kc.global_id().y * BLOCK, kc.global_id().x * BLOCK);
    let mut sums = [Vector::<f32, BLOCK>::splat(0.0); BLOCK];
    for start in (0..n).step_by(TILE) {
        #[unroll]
        for i in 0..BLOCK {
            tile_a[y][x][i] = padded(a, n, row + i, start + x);
            tile_b[y][x][i] = padded(b, n, start + y, col + i);
        }
        kc.barrier();
        #[unroll]
        for k in 0..TILE {
            let (left, right) = (tile_a[y][k], tile_b[k][x]);
            #[unroll]
            for i in 0..BLOCK {
                sums[i] = Vector::splat(left[i]).mul_add(right, sums[i]);
            }
        }
        kc.barrier();
    }
    #[unroll]
    for i in 0..BLOCK {
        #[unroll]
        for j in 0..BLOCK {
            if row + i < n && col + j < n {
                c[(row + i) * n + col + j] = sums[i][j];
            }
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const USAGE: &str = "the options are --kernel rows|naive|tiled|blocked, --size N, --no-verify and --json";
    let mut options = pico_args::Arguments::from_env();
    let (verify, json) = (!options.contains("--no-verify"), options.contains("--json"));
    let kernel: String = options.opt_value_from_str("--kernel").map_err(|_| USAGE)?.unwrap_or("blocked".into());
    let n: usize = options.opt_value_from_str("--size").map_err(|_| USAGE)?.unwrap_or(1024);
    if !options.finish().is_empty() {
        return Err(USAGE.into());
    }

    let acc = Accelerator::new()?;
    let len = n.saturating_mul(n);
    let (mut a, mut b, mut c) = (acc.buffer::<f32>(len)?, acc.buffer::<f32>(len)?, acc.buffer::<f32>(len)?);
    let mut random = fastrand::Rng::with_seed(1);
    a.write()?.fill_with(|| random.f32() * 2.0 - 1.0);
    b.write()?.fill_with(|| random.f32() * 2.0 - 1.0);

    // Kernels with barriers need whole groups.
    let groups_of = |side: usize| NdRange::d2(n.div_ceil(side) * TILE, n.div_ceil(side) * TILE);
    let mut multiply = || -> zehat::Result<Duration> {
        let began = Instant::now();
        acc.compute(|cc| match kernel.as_str() {
            "rows" => cc.dispatch(NdRange::d1(n), rows(&a, &b, &mut c, n)),
            "naive" => cc.dispatch(NdRange::d2(n, n), naive(&a, &b, &mut c, n)),
            "tiled" => cc.dispatch(groups_of(TILE), tiled(&a, &b, &mut c, n)),
            "blocked" => cc.dispatch(groups_of(TILE * BLOCK), blocked(&a, &b, &mut c, n)),
            _ => Err(zehat::Error::other(USAGE)),
        })?;
        Ok(began.elapsed())
    };
    // The first run compiles the kernel and uploads the inputs.
    multiply()?;
    let gflops = 2.0 * (n as f64).powi(3) / multiply()?.as_secs_f64() / 1e9;
    let error = if verify { Some(max_error(&a.read()?, &b.read()?, &c.read()?, n)) } else { None };

    let (backend, device) = (acc.device().backend(), acc.device().name());
    if json {
        let line = serde_json::json!({
            "kernel": kernel, "backend": backend, "device": device, "size": n, "gflops": gflops, "max_error": error,
        });
        println!("{line}");
    } else {
        println!("{kernel}, {n} x {n}, on the {backend} backend ({device}): {gflops:.1} GFLOP/s");
    }
    // Each of the n additions rounds a sum whose size is about the root of n.
    let tolerance = 4.0 * f64::from(f32::EPSILON) * n as f64;
    match error {
        None => eprintln!("The result was not verified, so these figures are unchecked."),
        Some(error) if error <= tolerance => eprintln!("Correct: within {error:.1e} of the product in f64."),
        Some(error) => return Err(format!("wrong result: off by {error:.1e}, where {tolerance:.1e} is allowed").into()),
    }
    Ok(())
}

/// How far `c` is from the product in `f64`, at most. A NaN counts as the worst.
fn max_error(a: &[f32], b: &[f32], c: &[f32], n: usize) -> f64 {
    let row_errors = (0..n).flat_map(|row| {
        let mut exact = vec![0.0; n];
        for (left, right) in a[row * n..][..n].iter().zip(b.chunks(n)) {
            exact.iter_mut().zip(right).for_each(|(sum, right)| *sum += f64::from(*left) * f64::from(*right));
        }
        exact.into_iter().zip(&c[row * n..]).map(|(exact, got)| (exact - f64::from(*got)).abs())
    });
    row_errors.max_by(f64::total_cmp).unwrap_or(0.0)
}
