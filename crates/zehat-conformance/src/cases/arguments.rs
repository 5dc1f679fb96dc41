//! What a launch passes: scalars, values, views and argument structs.

use zehat::prelude::*;

use crate::harness::{Case, Checked, Feature, Harness, expect, expect_all};
use crate::judge::Word;

#[derive(Clone, Copy, DeviceType)]
enum Mode {
    Plain,
    Doubled = 1000,
}

#[derive(Clone, Copy, DeviceType)]
struct Settings {
    on: bool,
    offsets: [i16; 2],
    mode: Mode,
    limit: Option<u64>,
}

#[kernel]
fn scalars(out: &mut [u64], a: i8, b: u64, c: u16, d: f32, e: bool, f: f16, g: isize, h: bf16, i: u8, j: i32) {
    let (d, f, h) = (d.to_bits(), f.to_bits(), h.to_bits());
    out.copy_from_slice(&[a as u64, b, c as u64, d as u64, e as u64, f as u64, g as u64, h as u64, i as u64, j as u64]);
}

fn check_scalars(harness: &Harness<'_>) -> Checked {
    let sets = [
        (i8::MIN, u64::MAX - 1, u16::MAX, -0.0, true, f16::MIN, isize::MIN, bf16::MAX, u8::MAX, i32::MIN),
        (1, 1 << 32, 3, f32::from_bits(1), false, f16::ONE, -7, bf16::NEG_ONE, 9, -1),
    ];
    let mut out = harness.words(10)?;
    for (a, b, c, d, e, f, g, h, i, j) in sets {
        harness.run(NdRange::d1(1), scalars(&mut out, a, b, c, d, e, f, g, h, i, j))?;
        let expected = [a.word(), b, c.word(), d.word(), e.word(), f.word(), g.word(), h.word(), i.word(), j.word()];
        expect_all("the arguments", &out.to_vec()?, &expected)?;
    }
    Ok(())
}

#[kernel]
fn scale_f64(kc: &KernelContext, values: &mut [f64], factor: f64) {
    values[kc.global_id().x] *= factor;
}

fn check_f64(harness: &Harness<'_>) -> Checked {
    let mut values = harness.buffer(&[1.0, -3.0, 1e-310])?;
    harness.run(NdRange::d1(3), scale_f64(&mut values, 0.1))?;
    expect_all("the products", &values.to_vec()?, &[0.1, -3.0 * 0.1, 1e-310 * 0.1])
}

#[device]
fn configured(item: usize, settings: Settings, (low, high): (u8, f32), rounds: u32) -> u64 {
    let mut value = (i64::from(settings.offsets[item % 2]) + i64::from(low) + high as i64) as u64;
    for _ in 0..rounds {
        value = value.rotate_left(7) ^ settings.mode as u64;
    }
    if settings.on { value.min(settings.limit.unwrap_or(u64::MAX - 1)) } else { value }
}

#[kernel]
fn values(kc: &KernelContext, out: &mut [u64], settings: Settings, pair: (u8, f32), #[specialize] rounds: u32) {
    out[kc.global_id().x] = configured(kc.global_id().x, settings, pair, rounds);
}

fn check_values(harness: &Harness<'_>) -> Checked {
    let first = Settings { on: true, offsets: [-300, 5], mode: Mode::Doubled, limit: Some(1 << 40) };
    let second = Settings { on: false, mode: Mode::Plain, limit: None, ..first };
    let mut out = harness.words(4)?;
    for (settings, rounds) in [(first, 2), (second, 3), (Settings { on: true, ..second }, 2)] {
        harness.run(NdRange::d1(4), values(&mut out, settings, (200, 7.5), rounds))?;
        let expected = [0, 1, 2, 3].map(|item| configured(item, settings, (200, 7.5), rounds));
        expect_all("the results", &out.to_vec()?, &expected)?;
    }
    Ok(())
}

#[kernel]
fn views(kc: &KernelContext, bytes: &[u8], again: &[u8], empty: &[f32], left: &mut [u16], right: &mut [u16]) {
    let item = kc.global_id().x;
    left[item] += u16::from(bytes[item]) + (bytes.len() + empty.len()) as u16;
    right[item] += u16::from(again[item]) * right.len() as u16;
}

/// Views start at odd offsets, and two of them share each buffer.
fn check_views(harness: &Harness<'_>) -> Checked {
    let (bytes, empty) = (harness.buffer(&[1u8, 2, 3, 4, 5, 6, 7, 8])?, harness.buffer::<f32>(&[])?);
    let mut out = harness.buffer(&[1000u16; 9])?;
    let inner = out.view_mut(1..8)?;
    let (mut left, mut right) = inner.split_at_mut(3)?;
    harness.run(NdRange::d1(3), views(bytes.view(1..6)?, bytes.view(3..)?, &empty, &mut left, &mut right))?;
    expect_all("the buffer", &out.to_vec()?, &[1000, 1007, 1008, 1009, 1016, 1020, 1024, 1000, 1000])
}

#[derive(Argument)]
struct Image<'a> {
    width: usize,
    height: usize,
    pixels: &'a [u8],
}

#[derive(Argument)]
struct Gradient<'a> {
    slopes: &'a mut [i16],
    threshold: i16,
    steep: &'a [Atomic<u32>],
}

#[device]
impl Image<'_> {
    fn clamped(&self, x: usize, y: usize) -> i16 {
        self.pixels[y.min(self.height - 1) * self.width + x.min(self.width - 1)].into()
    }
}

#[device]
fn differentiate(image: &Image<'_>, gradient: &mut Gradient<'_>, x: usize, y: usize) {
    let slope = image.clamped(x + 1, y + 1) - image.clamped(x, y);
    gradient.slopes[y * image.width + x] = slope;
    if slope.abs() > gradient.threshold {
        gradient.steep[0].fetch_add(1);
    }
}

#[kernel]
fn argument_structs(kc: &KernelContext, image: Image<'_>, mut gradient: Gradient<'_>) {
    differentiate(&image, &mut gradient, kc.global_id().x, kc.global_id().y);
}

fn check_structs(harness: &Harness<'_>) -> Checked {
    let (width, height, threshold) = (13, 7, 90);
    let pixels = Vec::from_iter((0..width * height).map(|at| crate::edges::noise(at) as u8));
    let mut expected = vec![i16::MIN; width * height];
    let (source, mut slopes, mut steep) = (harness.buffer(&pixels)?, harness.buffer(&expected)?, harness.buffer(&[0])?);
    let image = ImageArgs { width, height, pixels: source.as_view() };
    let gradient = GradientArgs { slopes: slopes.as_view_mut(), threshold, steep: steep.as_view_mut() };
    harness.run(NdRange::d2(width, height), argument_structs(image, gradient))?;

    let (image, count) = (Image { width, height, pixels: &pixels }, [Atomic::new(0)]);
    let mut gradient = Gradient { slopes: &mut expected, threshold, steep: &count };
    (0..width * height).for_each(|at| differentiate(&image, &mut gradient, at % width, at / width));
    expect_all("the slopes", &slopes.to_vec()?, &expected)?;
    expect("the count", steep.to_vec()?[0], count[0].load())
}

pub(super) const CASES: &[Case] = &[
    Case::new("launch/scalars", check_scalars),
    Case::new("launch/f64", check_f64).needing(&[Feature::F64]),
    Case::new("launch/values", check_values),
    Case::new("launch/views", check_views),
    Case::new("launch/argument-structs", check_structs),
];
