//! Multiplies two square matrices, from the plainest kernel to `ops::matmul`, and checks the result.
//!
//!     cargo run --release --example matmul    # a table of all the kernels
//!     cargo run --release --example matmul -- [--kernel NAME] [--size N] [--no-verify] [--json]

use std::error::Error;
use std::time::{Duration, Instant};

use zehat::ops::{self, Factor};
use zehat::prelude::*;

const USAGE: &str =
    "the options are --kernel rows|naive|tiled|blocked|tuned|tuned-bf16, --size N, --no-verify and --json";
const SIZE: usize = 1024;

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

/// Dispatches `c = a b` with the kernel of that name.
fn multiply(cc: &mut ComputeContext, kernel: &str, factors: &Factors<f32>, c: &mut Buffer<f32>) -> zehat::Result<()> {
    let (a, b, n) = (&factors.a, &factors.b, factors.n);
    // Kernels with barriers need whole groups.
    let groups_of = |side: usize| NdRange::d2(n.div_ceil(side) * TILE, n.div_ceil(side) * TILE);
    match kernel {
        "rows" => cc.dispatch(NdRange::d1(n), rows(a, b, c, n)),
        "naive" => cc.dispatch(NdRange::d2(n, n), naive(a, b, c, n)),
        "tiled" => cc.dispatch(groups_of(TILE), tiled(a, b, c, n)),
        "blocked" => cc.dispatch(groups_of(TILE * BLOCK), blocked(a, b, c, n)),
        "tuned" => ops::matmul(cc, a, b, c, n, n, n),
        _ => Err(zehat::Error::other(USAGE)),
    }
}

/// With factors of `bf16`, the product runs on Intel's matrix engines where there are any. Its sums are still `f32`.
fn multiply_bf16(cc: &mut ComputeContext, factors: &Factors<bf16>, c: &mut Buffer<f32>) -> zehat::Result<()> {
    ops::matmul(cc, &factors.a, &factors.b, c, factors.n, factors.n, factors.n)
}

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args_os().len() == 1 {
        return compare_all(&Accelerator::new()?);
    }
    let mut options = pico_args::Arguments::from_env();
    let (verify, json) = (!options.contains("--no-verify"), options.contains("--json"));
    let kernel: String = options.opt_value_from_str("--kernel").map_err(|_| USAGE)?.unwrap_or("blocked".into());
    let n: usize = options.opt_value_from_str("--size").map_err(|_| USAGE)?.unwrap_or(SIZE);
    if !options.finish().is_empty() {
        return Err(USAGE.into());
    }

    let acc = Accelerator::new()?;
    let Measured { gflops, error, .. } = if kernel == "tuned-bf16" {
        Factors::random(&acc, n, verify)?.measure(Duration::ZERO, multiply_bf16)?
    } else {
        Factors::random(&acc, n, verify)?.measure(Duration::ZERO, |cc, factors, c| multiply(cc, &kernel, factors, c))?
    };

    let (backend, device) = (acc.device().backend(), acc.device().name());
    if json {
        let line = serde_json::json!({
            "kernel": kernel, "backend": backend, "device": device, "size": n, "gflops": gflops, "max_error": error,
        });
        println!("{line}");
    } else {
        println!("{kernel}, {n} x {n}, on the {backend} backend ({device}): {gflops:.1} GFLOP/s");
    }
    Ok(judge(error, n)?)
}

/// Prints a table of all the kernels, the fastest last.
fn compare_all(acc: &Accelerator) -> Result<(), Box<dyn Error>> {
    // A slow device gets smaller matrices, so that the table takes seconds anywhere.
    let slowest = |n| Factors::random(acc, n, false)?.measure(Duration::ZERO, |cc, it, c| multiply(cc, "rows", it, c));
    let mut n = 32;
    while n < SIZE && slowest(n)?.time < Duration::from_millis(60) {
        n *= 2;
    }

    let (factors, period, mut table) = (Factors::random(acc, n, true)?, Duration::from_millis(100), Vec::new());
    for kernel in ["rows", "naive", "tiled", "blocked", "tuned"] {
        table.push((kernel, factors.measure(period, |cc, factors, c| multiply(cc, kernel, factors, c))?));
    }
    table.push(("tuned-bf16", Factors::random(acc, n, true)?.measure(period, multiply_bf16)?));
    table.sort_by(|(_, one), (_, other)| one.gflops.total_cmp(&other.gflops));

    println!("{n} x {n}, on the {} backend ({})", acc.device().backend(), acc.device().name());
    println!("{:<10} {:>10} {:>9}", "kernel", "GFLOP/s", "error");
    for (kernel, Measured { gflops, error, .. }) in &table {
        println!("{kernel:<10} {gflops:>10.2} {:>9.1e}", error.unwrap_or(f64::NAN));
    }
    Ok(judge(table.iter().filter_map(|(_, measured)| measured.error).max_by(f64::total_cmp), n)?)
}

fn judge(error: Option<f64>, n: usize) -> Result<(), String> {
    // Each of the n additions rounds a sum whose size is about the root of n.
    let tolerance = 4.0 * f64::from(f32::EPSILON) * n as f64;
    match error {
        None => eprintln!("The result was not verified, so these figures are unchecked."),
        Some(error) if error <= tolerance => eprintln!("Correct: within {error:.1e} of the product in f64."),
        Some(error) => return Err(format!("wrong result: off by {error:.1e}, where {tolerance:.1e} is allowed")),
    }
    Ok(())
}

/// Two `n` by `n` matrices, and their product in `f64` if results are to be verified.
struct Factors<T: Factor> {
    acc: Accelerator,
    a: Buffer<T>,
    b: Buffer<T>,
    n: usize,
    exact: Option<Vec<f64>>,
}

struct Measured {
    time: Duration,
    gflops: f64,
    /// How far the result is from the product in `f64`, at most. A NaN counts as the worst.
    error: Option<f64>,
}

impl<T: Factor> Factors<T> {
    fn random(acc: &Accelerator, n: usize, verify: bool) -> zehat::Result<Self> {
        let (mut a, mut b) = (acc.buffer::<T>(n.saturating_mul(n))?, acc.buffer::<T>(n.saturating_mul(n))?);
        let mut random = fastrand::Rng::with_seed(1);
        a.write()?.fill_with(|| (random.f32() * 2.0 - 1.0).cast());
        b.write()?.fill_with(|| (random.f32() * 2.0 - 1.0).cast());
        let exact = if verify { Some(product_in_f64(&a.read()?, &b.read()?, n)) } else { None };
        Ok(Self { acc: acc.clone(), a, b, n, exact })
    }

    /// Takes the best of the runs that begin within `period`, of which there is at least one.
    fn measure(
        &self,
        period: Duration,
        multiply: impl Fn(&mut ComputeContext, &Self, &mut Buffer<f32>) -> zehat::Result<()>,
    ) -> zehat::Result<Measured> {
        let mut c = self.acc.buffer::<f32>(self.a.len())?;
        let mut run = || {
            let began = Instant::now();
            self.acc.compute(|cc| multiply(cc, self, &mut c)).map(|()| began.elapsed())
        };
        // The first run compiles the kernel and uploads the inputs.
        run()?;
        let (began, mut time) = (Instant::now(), run()?);
        while began.elapsed() < period {
            time = time.min(run()?);
        }

        let mut error = None;
        if let Some(exact) = &self.exact {
            let got = c.read()?;
            let errors = exact.iter().zip(got.iter()).map(|(exact, got)| (exact - f64::from(*got)).abs());
            error = Some(errors.max_by(f64::total_cmp).unwrap_or(0.0));
        }
        Ok(Measured { time, gflops: 2.0 * (self.n as f64).powi(3) / time.as_secs_f64() / 1e9, error })
    }
}

fn product_in_f64<T: Factor>(a: &[T], b: &[T], n: usize) -> Vec<f64> {
    let b = Vec::from_iter(b.iter().map(|right| right.cast::<f64>()));
    let mut c = vec![0.0; n * n];
    for (at, left) in a.iter().map(|left| left.cast::<f64>()).enumerate() {
        let (sums, rights) = (&mut c[at / n * n..][..n], &b[at % n * n..][..n]);
        sums.iter_mut().zip(rights).for_each(|(sum, right)| *sum += left * right);
    }
    c
}
