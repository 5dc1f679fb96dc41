//! The transforms along one axis: in one pass if a group can hold them, and otherwise in several.

use super::butterfly::Point;
use super::factors::{MOST_RADIX, is_smooth, padded, split};
use super::pass::{Lines, Pass, Scaling, capacity, read};
use super::roots::Table;
use crate::Result;
use crate::prelude::*;

/// The neighbouring columns that a group should have at least.
const COLUMNS: usize = 8;

/// Without a `source` it works in place.
pub(super) fn transform<T: Float>(
    cc: &mut ComputeContext<'_>,
    mut source: Option<View<'_, [T; 2]>>,
    data: &mut ViewMut<'_, [T; 2]>,
    lines: Lines,
    scaling: Scaling<T>,
) -> Result<()> {
    let (Lines { len, step }, capacity) = (lines, capacity::<T>(cc.device()));
    let whole = |points| Pass { from: lines, to: lines, done: 1, points };
    if !is_smooth(len) && padded(len) > capacity {
        return convolve(cc, source, data, lines, scaling);
    } else if !is_smooth(len) {
        return whole(padded(len)).run(cc, source, data, scaling);
    } else if len * step.min(COLUMNS) <= capacity {
        return whole(len).run(cc, source, data, scaling);
    }

    // Only the last pass writes each line where it read it.
    let passes = split(len, (capacity / COLUMNS).max(MOST_RADIX));
    let moves = passes.len() - usize::from(source.is_some());
    let mut scratch = cc.scratch::<[T; 2]>(if moves > 1 { data.len() } else { 0 })?;
    let (mut done, mut is_in_scratch) = (1, false);
    for points in passes {
        let (from, to) = (Lines { len: points, step: len / points * step }, Lines { len: points, step: done * step });
        let (pass, is_last) = (Pass { from, to, done, points }, done * points == len);
        let scaling = if is_last { scaling } else { Scaling { scale: T::ONE, ..scaling } };
        if is_in_scratch {
            pass.run(cc, Some(scratch.as_view()), data, scaling)?;
            is_in_scratch = false;
        } else if source.is_some() || is_last {
            pass.run(cc, source.take(), data, scaling)?;
        } else {
            pass.run(cc, Some(data.as_view()), &mut scratch.as_view_mut(), scaling)?;
            is_in_scratch = true;
        }
        done *= points;
    }
    Ok(())
}

/// Bluestein's method, for lines whose convolution no group can hold.
fn convolve<T: Float>(
    cc: &mut ComputeContext<'_>,
    source: Option<View<'_, [T; 2]>>,
    data: &mut ViewMut<'_, [T; 2]>,
    lines: Lines,
    Scaling { sign, scale }: Scaling<T>,
) -> Result<()> {
    let (rows, count) = (Lines { len: padded(lines.len), step: 1 }, data.len() / lines.len);
    let mut wide = cc.scratch::<[T; 2]>(count.saturating_mul(rows.len))?;
    let table = Table::of_chirp::<T>(cc.accelerator(), lines.len, rows.len)?;
    let (chirp, spectrum) = table.view::<T>()?.split_at(rows.len)?;
    let all = NdRange::d2(rows.len, count);
    cc.dispatch(
        all,
        fft_chirp::<T>(source.unwrap_or(data.as_view()), chirp, &mut wide, [lines, rows], [sign, T::ONE, T::ONE]),
    )?;
    transform(cc, None, &mut wide.as_view_mut(), rows, Scaling { sign: T::ONE, scale: T::ONE })?;
    cc.dispatch(all, fft_filter::<T>(spectrum, &mut wide))?;
    transform(cc, None, &mut wide.as_view_mut(), rows, Scaling { sign: -T::ONE, scale: T::ONE })?;
    let launch = fft_chirp::<T>(&wide, chirp, data, [rows, lines], [T::ONE, scale, scale * sign]);
    cc.dispatch(NdRange::d2(lines.len, count), launch)
}

/// Copies lines, cut or filled with zeros, times the chirp. `scales` are for the imaginary part before, and each after.
#[kernel]
fn fft_chirp<T: Float>(
    kc: &KernelContext,
    from: &[[T; 2]],
    chirp: &[[T; 2]],
    to: &mut [[T; 2]],
    layouts: [Lines; 2],
    scales: [T; 3],
) {
    let (Dim3 { x: position, y: line, .. }, [old, new]) = (kc.global_id(), layouts);
    let mut point = Point::zero();
    if position < old.len {
        let input = read(from, old.start(line) + position * old.step).stretched(T::ONE, scales[0]);
        point = (input * Point::new(chirp[position])).stretched(scales[1], scales[2]);
    }
    to[(new.start(line) + position * new.step).min(to.len() - 1)] = point.parts();
}

#[kernel]
fn fft_filter<T: Float>(kc: &KernelContext, spectrum: &[[T; 2]], rows: &mut [[T; 2]]) {
    let at = kc.global_id().y * spectrum.len() + kc.global_id().x;
    rows[at] = (Point::new(rows[at]) * Point::new(spectrum[kc.global_id().x])).parts();
}
