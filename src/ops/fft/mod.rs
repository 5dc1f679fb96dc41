//! Fourier transforms.

mod axis;
mod butterfly;
mod factors;
mod pass;
mod real;
mod roots;

use self::pass::{Lines, Scaling};
use super::invalid;
use crate::prelude::*;
use crate::{Complex, Result};

/// The shape and options of an [`fft`], a [`real_fft`] or an [`inverse_real_fft`].
///
/// ```
/// // Eight images, back from their spectra to their first values.
/// let options = zehat::ops::Fft::new([480, 640]).batches(8).inverse().scale(1.0 / (480.0 * 640.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Fft {
    /// With ones before those that were given.
    sides: [usize; 3],
    batches: usize,
    is_inverse: bool,
    scale: f64,
}

impl Fft {
    /// The forward transform of a row-major array of one to three dimensions, each of any length.
    pub fn new<const N: usize>(shape: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= 3, "a transform has one to three dimensions") };
        let mut sides = [1; 3];
        sides[3 - N..].copy_from_slice(&shape);
        Self { sides, batches: 1, is_inverse: false, scale: 1.0 }
    }

    /// Makes the exponent positive. A transform and its inverse together multiply by the number of points.
    pub fn inverse(self) -> Self {
        Self { is_inverse: true, ..self }
    }

    /// Transforms `count` arrays that follow one another.
    pub fn batches(self, count: usize) -> Self {
        Self { batches: count, ..self }
    }

    /// Multiplies the results, which costs no time.
    pub fn scale(self, factor: f64) -> Self {
        Self { scale: factor, ..self }
    }

    /// The shape of the spectrum of real numbers.
    fn halved(self) -> Self {
        let [planes, rows, columns] = self.sides;
        Self { sides: [planes, rows, columns.min(columns / 2 + 1)], ..self }
    }

    /// The number of elements, once it is known that a buffer of `len` holds them.
    fn extent(&self, operation: &str, name: &str, len: usize) -> Result<usize> {
        let needed = self.sides.iter().fold(self.batches as u128, |all, &side| all.saturating_mul(side as u128));
        if needed <= len as u128 {
            return Ok(needed as usize);
        }
        let shape = &self.sides[self.sides[..2].iter().take_while(|&&side| side == 1).count()..];
        let batches = if self.batches > 1 { format!(" in {} batches", self.batches) } else { String::new() };
        let problem = format!("`{name}` has {len} elements, but the shape {shape:?}{batches} needs {needed}");
        Err(invalid(operation, format!("{problem}; check the sizes")))
    }

    /// The axes before the last along which there is something to do.
    fn outer_axes(&self) -> impl Iterator<Item = Lines> + use<> {
        let [planes, rows, columns] = self.sides;
        let axes = [Lines { len: rows, step: columns }, Lines { len: planes, step: rows * columns }];
        axes.into_iter().filter(|axis| axis.len > 1)
    }
}

/// The discrete Fourier transform of `x`, in place: `x[k]` becomes the sum of `x[j] exp(-2πi j k / n)` along each axis.
///
/// ```
/// use zehat::{Accelerator, Complex, ops};
///
/// let acc = Accelerator::new()?;
/// let mut x = acc.buffer_from(&[0.0f32, 1.0, 0.0, 0.0].map(Complex::from))?;
/// acc.compute(|cc| ops::fft(cc, &mut x, ops::Fft::new([4])))?;
/// assert_eq!(x.to_vec()?, [Complex::ONE, -Complex::I, -Complex::ONE, Complex::I]);
/// # Ok::<(), zehat::Error>(())
/// ```
pub fn fft<T: Float>(cc: &mut ComputeContext<'_>, x: &mut impl AsViewMut<Complex<T>>, options: Fft) -> Result<()> {
    let mut x = x.as_view_mut();
    let mut x = x.view_mut(..options.extent("fft", "x", x.len())?)?.cast()?;
    if x.is_empty() {
        return Ok(());
    }
    let (sign, scale) = (if options.is_inverse { -T::ONE } else { T::ONE }, options.scale.cast());
    axis::transform(cc, None, &mut x, Lines { len: options.sides[2], step: 1 }, Scaling { sign, scale })?;
    options.outer_axes().try_for_each(|lines| axis::transform(cc, None, &mut x, lines, Scaling { sign, scale: T::ONE }))
}

/// The forward transform of real numbers. Each row of `n` gives its first `n / 2 + 1` results; the rest mirror those.
pub fn real_fft<T: Float>(
    cc: &mut ComputeContext<'_>,
    x: impl AsView<T>,
    spectrum: &mut impl AsViewMut<Complex<T>>,
    options: Fft,
) -> Result<()> {
    if options.is_inverse {
        return Err(invalid("real_fft", "it only goes forward; leave out `inverse()`, or call `inverse_real_fft`"));
    }
    let (x, mut spectrum, halved) = (x.as_view(), spectrum.as_view_mut(), options.halved());
    let x = x.view(..options.extent("real_fft", "x", x.len())?)?;
    let mut spectrum = spectrum.view_mut(..halved.extent("real_fft", "spectrum", spectrum.len())?)?.cast()?;
    if x.is_empty() {
        return Ok(());
    }
    real::forward(cc, x, &mut spectrum, options.sides[2], options.scale.cast())?;
    let scaling = Scaling { sign: T::ONE, scale: T::ONE };
    halved.outer_axes().try_for_each(|lines| axis::transform(cc, None, &mut spectrum, lines, scaling))
}

/// The inverse of [`real_fft`], with the shape of `x` in `options`, whether or not those say `inverse()`.
pub fn inverse_real_fft<T: Float>(
    cc: &mut ComputeContext<'_>,
    spectrum: impl AsView<Complex<T>>,
    x: &mut impl AsViewMut<T>,
    options: Fft,
) -> Result<()> {
    let (spectrum, mut x, halved) = (spectrum.as_view(), x.as_view_mut(), options.halved());
    let spectrum = spectrum.view(..halved.extent("inverse_real_fft", "spectrum", spectrum.len())?)?.cast()?;
    let x = x.view_mut(..options.extent("inverse_real_fft", "x", x.len())?)?;
    if x.is_empty() {
        return Ok(());
    }
    let mut copy = cc.scratch(if halved.outer_axes().count() > 0 { spectrum.len() } else { 0 })?;
    let (mut source, scaling) = (Some(spectrum), Scaling { sign: -T::ONE, scale: T::ONE });
    for lines in halved.outer_axes() {
        axis::transform(cc, source.take(), &mut copy.as_view_mut(), lines, scaling)?;
    }
    real::inverse(cc, source.unwrap_or(copy.as_view()), x, options.sides[2], options.scale.cast())
}
