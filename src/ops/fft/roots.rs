//! Roots of unity. The host computes them in `f64`, so each is rounded once, and the accelerator keeps their tables.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use super::factors::{Radices, least_factor};
use crate::prelude::*;
use crate::{Complex, Result};

/// `exp(-2πi power / order)`. Quarter turns are exact.
pub(super) const fn root(power: usize, order: usize) -> [f64; 2] {
    let power = power % order;
    let quarters = (4 * power + order / 2) / order;
    let angle = (4 * power as i64 - (quarters * order) as i64) as f64 / order as f64 * FRAC_PI_2;
    // Taylor's series, since `sin_cos` is not `const`. The angle is at most an eighth of a turn.
    let (mut cos, mut sin, mut term) = (1.0, 1.0, 18.0);
    while term > 0.0 {
        cos = 1.0 - cos * angle * angle / (term * (term - 1.0));
        sin = 1.0 - sin * angle * angle / (term * (term + 1.0));
        term -= 2.0;
    }
    sin *= angle;
    [[cos, -sin], [-sin, -cos], [-cos, sin], [sin, cos]][quarters % 4]
}

/// Complex numbers on the device.
pub(super) struct Table(Arc<Buffer<u8>>);

impl Table {
    fn new<T: Float>(
        acc: &Accelerator,
        name: &'static str,
        [a, b, c]: [usize; 3],
        entries: &dyn Fn() -> Vec<[f64; 2]>,
    ) -> Result<Self> {
        let make = || {
            let rounded: Vec<T> = entries().as_flattened().iter().map(|part| part.cast()).collect();
            acc.buffer_from(bytemuck::cast_slice(&rounded))
        };
        acc.tables().get((name, [size_of::<T>(), a, b, c]), &make).map(Self)
    }

    pub fn view<T: Float>(&self) -> Result<View<'_, [T; 2]>> {
        self.0.as_view().cast()
    }

    /// A stage that brings the transforms to `order` points finds its factors from `order` on, a row for each input.
    pub fn of_stages<T: Float>(acc: &Accelerator, len: usize, radices: Radices) -> Result<Self> {
        Self::new::<T>(acc, "stages", [len, 0, 0], &|| {
            let (mut entries, mut done) = (Vec::new(), 1);
            for radix in radices.iter() {
                entries.resize(done * radix, [0.0; 2]);
                entries.extend(powers(radix, done, done * radix));
                done *= radix;
            }
            entries
        })
    }

    /// For a pass of `len` points after passes of `done`. An input's factor is the product of two: one for its place
    /// in its first butterfly, and after those rows one for the butterfly.
    pub fn between_passes<T: Float>(acc: &Accelerator, len: usize, radix: usize, done: usize) -> Result<Self> {
        let entries = || powers(radix, done, done * radix).chain(powers(len / radix, done, done * len)).collect();
        Self::new::<T>(acc, "passes", [len, radix, done], &entries)
    }

    /// Bluestein's chirp of `len` points and zeros up to `padded`; then the spectrum to convolve with, over `padded`.
    pub fn of_chirp<T: Float>(acc: &Accelerator, len: usize, padded: usize) -> Result<Self> {
        Self::new::<T>(acc, "chirp", [len, padded, 0], &|| chirp(len, padded))
    }

    /// The first half of the roots of this order, with both ends.
    pub fn of_half_turn<T: Float>(acc: &Accelerator, order: usize) -> Result<Self> {
        Self::new::<T>(acc, "half turn", [order, 0, 0], &|| (0..=order / 2).map(|power| root(power, order)).collect())
    }
}

fn powers(rows: usize, columns: usize, order: usize) -> impl Iterator<Item = [f64; 2]> {
    (0..rows * columns).map(move |at| root(at / columns * (at % columns), order))
}

fn chirp(len: usize, padded: usize) -> Vec<[f64; 2]> {
    let (mut entries, mut filter) = (vec![[0.0; 2]; padded], vec![Complex::ZERO; padded]);
    for at in 0..len {
        let [re, im] = root(((at as u128).pow(2) % (2 * len as u128)) as usize, 2 * len);
        entries[at] = [re, im];
        filter[at] = Complex::new(re, -im) / padded as f64;
        filter[(padded - at) % padded] = filter[at];
    }
    entries.extend(spectrum(filter).iter().map(|z| [z.re, z.im]));
    entries
}

/// A plain Stockham transform, of a length with small factors.
fn spectrum(mut points: Vec<Complex<f64>>) -> Vec<Complex<f64>> {
    let (len, mut next, mut done) = (points.len(), points.clone(), 1);
    let roots = Vec::from_iter((0..len).map(|power| root(power, len)).map(|[re, im]| Complex::new(re, im)));
    while done < len {
        let radix = least_factor(len / done);
        let order = done * radix;
        for (at, output) in next.iter_mut().enumerate() {
            let (first, power) = (at / order * done + at % done, at % order * (len / order));
            *output = (0..radix).map(|input| points[first + input * (len / radix)] * roots[input * power % len]).sum();
        }
        std::mem::swap(&mut points, &mut next);
        done = order;
    }
    points
}
