//! Rows of real numbers. One of even length is transformed as half as many complex numbers, and then untangled.

use super::axis::transform;
use super::butterfly::Point;
use super::pass::{Lines, Scaling};
use super::roots::Table;
use crate::Result;
use crate::prelude::*;

pub(super) fn forward<T: Float>(
    cc: &mut ComputeContext<'_>,
    x: View<'_, T>,
    spectrum: &mut ViewMut<'_, [T; 2]>,
    len: usize,
    scale: T,
) -> Result<()> {
    let (all, scaling) = (NdRange::d2(len / 2 + 1, x.len() / len), Scaling { sign: T::ONE, scale });
    if len.is_multiple_of(2) {
        let (mut packed, roots) = (cc.scratch(x.len() / 2)?, Table::of_half_turn::<T>(cc.accelerator(), len)?);
        transform(cc, Some(x.cast()?), &mut packed.as_view_mut(), Lines { len: len / 2, step: 1 }, scaling)?;
        cc.dispatch(all, fft_untangle::<T>(&packed, roots.view()?, spectrum, len / 2))
    } else {
        let mut whole = cc.scratch(x.len())?;
        cc.dispatch(NdRange::d1(x.len()), fft_widen::<T>(x, &mut whole))?;
        transform(cc, None, &mut whole.as_view_mut(), Lines { len, step: 1 }, scaling)?;
        cc.dispatch(all, fft_halve::<T>(&whole, spectrum, len))
    }
}

pub(super) fn inverse<T: Float>(
    cc: &mut ComputeContext<'_>,
    spectrum: View<'_, [T; 2]>,
    mut x: ViewMut<'_, T>,
    len: usize,
    scale: T,
) -> Result<()> {
    let (rows, scaling) = (x.len() / len, Scaling { sign: -T::ONE, scale });
    if len.is_multiple_of(2) {
        let (mut packed, roots) = (x.cast()?, Table::of_half_turn::<T>(cc.accelerator(), len)?);
        cc.dispatch(NdRange::d2(len / 2, rows), fft_tangle::<T>(spectrum, roots.view()?, &mut packed, len / 2))?;
        transform(cc, None, &mut packed, Lines { len: len / 2, step: 1 }, scaling)
    } else {
        let mut whole = cc.scratch(x.len())?;
        cc.dispatch(NdRange::d2(len, rows), fft_mirror::<T>(spectrum, &mut whole, len))?;
        transform(cc, None, &mut whole.as_view_mut(), Lines { len, step: 1 }, scaling)?;
        cc.dispatch(NdRange::d1(whole.len()), fft_narrow::<T>(&whole, &mut x))
    }
}

#[kernel]
fn fft_untangle<T: Float>(
    kc: &KernelContext,
    packed: &[[T; 2]],
    roots: &[[T; 2]],
    spectrum: &mut [[T; 2]],
    half: usize,
) {
    let Dim3 { x: k, y: row, .. } = kc.global_id();
    let own = Point::new(packed[row * half + k % half]);
    let mirrored = Point::new(packed[row * half + (half - k) % half]).conjugate();
    let (twice, one_half) = (own + mirrored - ((own - mirrored) * Point::new(roots[k])).times_i(), 0.5f32.cast::<T>());
    spectrum[row * (half + 1) + k] = twice.stretched(one_half, one_half).parts();
}

#[kernel]
fn fft_tangle<T: Float>(kc: &KernelContext, spectrum: &[[T; 2]], roots: &[[T; 2]], packed: &mut [[T; 2]], half: usize) {
    let Dim3 { x: k, y: row, .. } = kc.global_id();
    let mut own = Point::new(spectrum[row * (half + 1) + k]);
    let mut mirrored = Point::new(spectrum[row * (half + 1) + half - k]).conjugate();
    if k == 0 {
        (own.im, mirrored.im) = (T::ZERO, T::ZERO);
    }
    packed[row * half + k] = (own + mirrored + ((own - mirrored) * Point::new(roots[k]).conjugate()).times_i()).parts();
}

#[kernel]
fn fft_widen<T: Float>(kc: &KernelContext, x: &[T], whole: &mut [[T; 2]]) {
    whole[kc.global_id().x] = [x[kc.global_id().x], T::ZERO];
}

#[kernel]
fn fft_narrow<T: Float>(kc: &KernelContext, whole: &[[T; 2]], x: &mut [T]) {
    x[kc.global_id().x] = whole[kc.global_id().x][0];
}

#[kernel]
fn fft_halve<T: Float>(kc: &KernelContext, whole: &[[T; 2]], spectrum: &mut [[T; 2]], len: usize) {
    let Dim3 { x: k, y: row, .. } = kc.global_id();
    spectrum[row * kc.global_size().x + k] = whole[row * len + k];
}

#[kernel]
fn fft_mirror<T: Float>(kc: &KernelContext, spectrum: &[[T; 2]], whole: &mut [[T; 2]], len: usize) {
    let Dim3 { x: k, y: row, .. } = kc.global_id();
    let [re, im] = spectrum[(row * (len / 2 + 1) + k.min(len - k)).min(spectrum.len() - 1)];
    whole[row * len + k] = [
        re,
        if k == 0 {
            T::ZERO
        } else if k <= len / 2 {
            im
        } else {
            -im
        },
    ];
}
