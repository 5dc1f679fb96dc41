//! Fourier transforms, against `rustfft` in `f64`.

use rustfft::{FftDirection, FftPlanner};
use zehat::ops::{self, Fft};
use zehat::prelude::*;
use zehat::{Complex, Result};

use crate::support::random;

fn exact<const N: usize>(
    mut points: Vec<Complex<f64>>,
    shape: [usize; N],
    direction: FftDirection,
) -> Vec<Complex<f64>> {
    let mut step = 1;
    for len in shape.into_iter().rev() {
        let plan = FftPlanner::new().plan_fft(len, direction);
        for line in 0..points.len() / len {
            let places = (0..len).map(|position| line / step * step * len + line % step + position * step);
            let mut line = Vec::from_iter(places.clone().map(|at| points[at]));
            plan.process(&mut line);
            places.zip(line).for_each(|(at, point)| points[at] = point);
        }
        step *= len;
    }
    points
}

/// The root of the mean square error, over that of the values, must grow as the root of the logarithm.
#[track_caller]
fn assert_accurate<T: Float>(got: &[T], expected: &[f64], shape: &[usize]) {
    assert_eq!(got.len(), expected.len());
    let wrong: f64 = got.iter().zip(expected).map(|(got, expected)| (got.cast::<f64>() - expected).powi(2)).sum();
    let error = (wrong / expected.iter().map(|x| x * x).sum::<f64>()).sqrt() / T::EPSILON.cast::<f64>();
    let levels = (shape.iter().product::<usize>() as f64).log2().max(1.0);
    // In `f64` the reference has as large an error of its own.
    assert!(error <= levels.sqrt() * (size_of::<T>() / 4) as f64, "{shape:?} is off by {error} epsilons");
}

pub fn check<T: Float, const N: usize>(acc: &Accelerator, shape: [usize; N], batches: usize) -> Result<()> {
    let len = shape.iter().product::<usize>() * batches;
    // One more, which must stay as it is.
    let parts = random::<T>(2 * len + 2, 1.0, 1);
    let points = Vec::from_iter(parts[..2 * len].chunks(2).map(|parts| Complex::new(parts[0].cast(), parts[1].cast())));
    let forward = Fft::new(shape).batches(batches);
    for (options, direction, scale) in
        [(forward, FftDirection::Forward, 1.0), (forward.inverse().scale(0.25), FftDirection::Inverse, 0.25)]
    {
        let mut x = acc.buffer_from::<Complex<T>>(bytemuck::cast_slice(&parts))?;
        acc.compute(|cc| ops::fft(cc, &mut x, options))?;
        let got = x.as_view().cast::<T>()?.to_vec()?;
        let expected = Vec::from_iter(exact(points.clone(), shape, direction).iter().map(|point| point * scale));
        assert_accurate(&got[..2 * len], bytemuck::cast_slice(&expected), &shape);
        assert_eq!(got[2 * len..], parts[2 * len..]);
    }
    Ok(())
}

fn check_real<T: Float, const N: usize>(acc: &Accelerator, shape: [usize; N], batches: usize) -> Result<()> {
    let (points, columns) = (shape.iter().product::<usize>(), shape[N - 1]);
    let values = random::<T>(points * batches, 1.0, 2);
    let wide = Vec::from_iter(values.iter().map(|value| value.cast::<f64>()));
    let whole = exact(wide.iter().map(Complex::from).collect(), shape, FftDirection::Forward);
    let expected: Vec<Complex<f64>> = whole.chunks(columns).flat_map(|row| &row[..=columns / 2]).copied().collect();

    let (x, options) = (acc.buffer_from(&values)?, Fft::new(shape).batches(batches));
    let (mut spectrum, mut back) = (acc.buffer(expected.len())?, acc.buffer(values.len())?);
    acc.compute(|cc| {
        ops::real_fft(cc, &x, &mut spectrum, options)?;
        ops::inverse_real_fft(cc, &spectrum, &mut back, options.scale(1.0 / points as f64))
    })?;
    assert_accurate(&spectrum.as_view().cast::<T>()?.to_vec()?, bytemuck::cast_slice(&expected), &shape);
    assert_accurate(&back.to_vec()?, &wide, &[shape, shape].concat());
    Ok(())
}

/// Rows and columns, with a group left part empty, and a prime.
pub fn small_transforms_are_accurate(acc: &Accelerator) -> Result<()> {
    check::<f32, 2>(acc, [20, 256], 1)?;
    check::<f32, 1>(acc, [17], 3)
}

pub fn every_kind_of_length_transforms(acc: &Accelerator) -> Result<()> {
    // Each radix, several rounds in a stage, several passes, and primes that no group holds.
    for len in [1, 2 * 3, 7 * 11, 9 * 13, 12 * 14, 5 * 15, 1000, 1009, 2 * 4096, 4099] {
        check::<f32, 1>(acc, [len], 3)?;
    }
    check::<f32, 3>(acc, [3, 19, 4], 2)?;
    if acc.device().supports_f64() { check::<f64, 2>(acc, [23, 80], 1) } else { Ok(()) }
}

pub fn real_numbers_transform_and_return(acc: &Accelerator) -> Result<()> {
    [1, 2, 9, 34].into_iter().try_for_each(|len| check_real::<f32, 1>(acc, [len], 3))?;
    check_real::<f32, 3>(acc, [2, 3, 8], 2)
}

pub fn every_length_transforms(acc: &Accelerator) -> Result<()> {
    let large = [243, 512, 625, 1331, 2039, 2048, 2187, 2197, 2401, 3125, 4095, 4096, 30_030, 65_537, 1 << 19];
    for len in (1..=40).chain(large) {
        check::<f32, 1>(acc, [len], 2)?;
    }
    check::<f32, 2>(acc, [1024, 24], 1)?;
    check_real::<f32, 2>(acc, [2053, 10], 1)?;
    check_real::<f32, 1>(acc, [20_000], 1)?;
    let lengths: &[_] = if acc.device().supports_f64() { &[13, 1000, 1009, 4096, 10_007] } else { &[] };
    lengths.iter().try_for_each(|&len| check::<f64, 1>(acc, [len], 2))
}

#[test]
fn passes_through_scratch_have_no_race_or_wrong_proof() -> Result<()> {
    check::<f32, 2>(&crate::checked_gpu(), [1024, 9], 1)
}

#[test]
fn nothing_to_transform_is_no_error() -> Result<()> {
    let acc = crate::open("cpu");
    let (mut x, mut real) = (acc.buffer::<Complex<f32>>(0)?, acc.buffer::<f32>(0)?);
    for options in [Fft::new([0]), Fft::new([0, usize::MAX, usize::MAX]), Fft::new([8]).batches(0)] {
        acc.compute(|cc| {
            ops::fft(cc, &mut x, options)?;
            ops::real_fft(cc, &real, &mut x, options)?;
            ops::inverse_real_fft(cc, &x, &mut real, options)
        })?;
    }
    assert_eq!(acc.statistics().compilations, 0);
    Ok(())
}

#[test]
fn tables_are_kept_until_a_trim() -> Result<()> {
    let acc = crate::open("cpu");
    let mut x = acc.buffer::<Complex<f32>>(64)?;
    let in_use = || acc.statistics().live_bytes;
    let without = in_use();
    acc.compute(|cc| ops::fft(cc, &mut x, Fft::new([64])))?;
    let with = in_use();
    acc.compute(|cc| ops::fft(cc, &mut x, Fft::new([64])))?;
    assert!(with > without && in_use() == with);
    acc.trim()?;
    assert_eq!(in_use(), without);
    Ok(())
}
