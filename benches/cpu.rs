//! Kernels on the `cpu` backend beside the same loops under rayon, and `ops::matmul` beside the system's OpenBLAS:
//! `cargo bench --bench cpu`.
//!
//! The two sides take turns, and their medians are compared. Both results are checked against each other.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use libloading::Library;
use rayon::prelude::*;
use zehat::prelude::*;

const ROUNDS: usize = 21;

#[kernel]
fn saxpy(kc: &KernelContext, a: f32, x: &[f32], y: &mut [f32]) {
    let i = kc.global_id().x;
    y[i] += a * x[i];
}

#[kernel]
fn matmul(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (row, col) = (kc.global_id().y, kc.global_id().x);
    let mut sum = 0.0;
    for k in 0..n {
        sum += a[row * n + k] * b[k * n + col];
    }
    c[row * n + col] = sum;
}

/// Nothing can be proved of its indices, so it keeps its check.
#[kernel]
fn gather(kc: &KernelContext, from: &[f32], order: &[u32], to: &mut [f32]) {
    let i = kc.global_id().x;
    to[i] = from[order[i] as usize];
}

#[device]
fn escape_time(at: usize, side: usize) -> u32 {
    let (x, y) = ((at % side) as f32 / side as f32 * 3.0 - 2.0, (at / side) as f32 / side as f32 * 3.0 - 1.5);
    let (mut re, mut im, mut steps) = (0.0, 0.0, 0);
    while steps < 256 && re * re + im * im < 4.0 {
        (re, im, steps) = (re * re - im * im + x, 2.0 * re * im + y, steps + 1);
    }
    steps
}

/// Its lanes leave the loop at different times.
#[kernel]
fn mandelbrot(kc: &KernelContext, steps: &mut [u32], side: usize) {
    steps[kc.global_id().x] = escape_time(kc.global_id().x, side);
}

fn random(len: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.f32() - 0.5).collect()
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn compare(name: &str, ours: impl FnMut() -> zehat::Result<()>, theirs: impl FnMut()) {
    compare_with("rayon", name, ours, theirs);
}

fn compare_with(peer: &str, name: &str, mut ours: impl FnMut() -> zehat::Result<()>, mut theirs: impl FnMut()) {
    let (ours, theirs) = (0..ROUNDS).map(|_| (seconds(|| ours().unwrap()), seconds(&mut theirs))).unzip();
    let (ours, theirs) = (median(ours) * 1e3, median(theirs) * 1e3);
    println!("{name:<24} cpu {ours:8.3} ms   {peer} {theirs:8.3} ms   speed {:.2} of {peer}'s", theirs / ours);
}

fn bench_saxpy(acc: &Accelerator, len: usize, repeats: usize) -> zehat::Result<()> {
    let (x, mut y) = (random(len, 1), random(len, 2));
    let (on_x, mut on_y, a) = (acc.buffer_from(&x)?, acc.buffer_from(&y)?, black_box(1.5));
    compare(
        &format!("saxpy, {len} x {repeats}"),
        || acc.compute(|cc| (0..repeats).try_for_each(|_| cc.dispatch(NdRange::d1(len), saxpy(a, &on_x, &mut on_y)))),
        || (0..repeats).for_each(|_| y.par_iter_mut().zip(&x).for_each(|(y, x)| *y += a * x)),
    );
    assert!(*on_y.read()? == *y, "saxpy is wrong");
    Ok(())
}

fn bench_matmul(acc: &Accelerator, n: usize) -> zehat::Result<()> {
    let (on_a, on_b) = (acc.buffer_from(&random(n * n, 3))?, acc.buffer_from(&random(n * n, 4))?);
    let (mut on_c, mut c) = (acc.buffer(n * n)?, vec![0.0; n * n]);
    // Both sides read the same pages, since how those fall into the cache can halve the speed down a column.
    let (a, b): (&[f32], &[f32]) = (&on_a.read()?, &on_b.read()?);
    let one_row = |(row, c): (usize, &mut [f32])| {
        for (col, c) in c.iter_mut().enumerate() {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[row * n + k] * b[k * n + col];
            }
            *c = sum;
        }
    };
    compare(
        &format!("naive matmul, {n}"),
        || acc.compute(|cc| cc.dispatch(NdRange::d2(n, n), matmul(&on_a, &on_b, &mut on_c, n))),
        || c.par_chunks_mut(n).enumerate().for_each(one_row),
    );
    assert!(*on_c.read()? == *c, "matmul is wrong");
    Ok(())
}

fn bench_gather(acc: &Accelerator, len: usize) -> zehat::Result<()> {
    let (from, mut to, mut order) = (random(len, 5), vec![0.0; len], Vec::from_iter(0..len as u32));
    fastrand::Rng::with_seed(6).shuffle(&mut order);
    let (on_from, on_order, mut on_to) = (acc.buffer_from(&from)?, acc.buffer_from(&order)?, acc.buffer_from(&to)?);
    compare(
        &format!("gather, {len}"),
        || acc.compute(|cc| cc.dispatch(NdRange::d1(len), gather(&on_from, &on_order, &mut on_to))),
        || to.par_iter_mut().zip(&order).for_each(|(to, at)| *to = from[*at as usize]),
    );
    assert!(*on_to.read()? == *to, "gather is wrong");
    Ok(())
}

fn bench_mandelbrot(acc: &Accelerator, side: usize) -> zehat::Result<()> {
    let (mut on_steps, mut steps) = (acc.buffer(side * side)?, vec![0; side * side]);
    compare(
        &format!("Mandelbrot, {side}"),
        || acc.compute(|cc| cc.dispatch(NdRange::d1(side * side), mandelbrot(&mut on_steps, side))),
        || steps.par_iter_mut().enumerate().for_each(|(at, steps)| *steps = escape_time(at, side)),
    );
    assert!(*on_steps.read()? == *steps, "Mandelbrot is wrong");
    Ok(())
}

fn bench_openblas(acc: &Accelerator, n: usize) -> Result<(), Box<dyn Error>> {
    type Matrix = *const f32;
    type Sgemm = unsafe extern "C" fn(i32, i32, i32, i32, i32, i32, f32, Matrix, i32, Matrix, i32, f32, *mut f32, i32);
    const ROW_MAJOR: i32 = 101;
    const AS_IT_IS: i32 = 111;
    // SAFETY: OpenBLAS's start-up only makes its threads, and this is the function's type in `cblas.h`.
    let sgemm = *unsafe { Box::leak(Box::new(Library::new("libopenblas.so.0")?)).get::<Sgemm>(b"cblas_sgemm") }?;
    let (a, b, mut c, side) = (random(n * n, 7), random(n * n, 8), vec![0.0; n * n], n as i32);
    let (on_a, on_b, mut on_c) = (acc.buffer_from(&a)?, acc.buffer_from(&b)?, acc.buffer::<f32>(n * n)?);
    let (left, right, product) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
    compare_with(
        "OpenBLAS",
        &format!("ops::matmul, {n}"),
        || acc.compute(|cc| zehat::ops::matmul(cc, &on_a, &on_b, &mut on_c, n, n, n)),
        // SAFETY: each matrix has `n` rows of `n`.
        || unsafe {
            sgemm(ROW_MAJOR, AS_IT_IS, AS_IT_IS, side, side, side, 1.0, left, side, right, side, 0.0, product, side)
        },
    );
    assert!(on_c.read()?.iter().zip(c).all(|(ours, theirs)| (ours - theirs).abs() < 1e-3), "ops::matmul is wrong");
    Ok(())
}

fn main() -> zehat::Result<()> {
    let acc = Accelerator::builder().device("cpu").build()?;
    println!("{}, {} threads", acc.device().name(), acc.device().compute_units());
    bench_saxpy(&acc, 1 << 25, 1)?;
    bench_saxpy(&acc, 1 << 18, 200)?;
    bench_matmul(&acc, 500)?;
    bench_matmul(&acc, 512)?;
    bench_gather(&acc, 1 << 22)?;
    bench_mandelbrot(&acc, 1024)?;
    if let Err(error) = bench_openblas(&acc, 1024) {
        println!("ops::matmul was not compared: {error}");
    }
    Ok(())
}
