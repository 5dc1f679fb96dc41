//! One pass over memory. A group takes a few lines through the stages of Stockham's method: its work-items do
//! butterflies in registers, and trade their points through local memory.

use super::butterfly::{HELD, Point, butterfly, output_place};
use super::factors::{MOST_RADIX, Radices};
use super::roots::Table;
use crate::Result;
use crate::backend::DeviceInfo;
use crate::ops::GROUP;
use crate::prelude::*;

/// The points that a group can hold. Each work-item has those of one large butterfly.
pub(super) fn capacity<T>(device: &DeviceInfo) -> usize {
    let in_registers = MOST_RADIX * GROUP.min(device.max_group_size() as usize);
    let in_local_memory = device.local_memory_bytes() as usize / size_of::<[T; 2]>() * 8 / with_gaps(8);
    1 << in_registers.min(in_local_memory).max(MOST_RADIX).ilog2()
}

/// Transforms of `len` points that are `step` apart, which fill some memory.
#[derive(Clone, Copy, DeviceType)]
pub(super) struct Lines {
    pub len: usize,
    pub step: usize,
}

#[device]
impl Lines {
    pub fn start(&self, line: usize) -> usize {
        line / self.step * self.step * self.len + line % self.step
    }
}

/// What a pass does to the imaginary parts of its inputs, and then to each part of its results.
#[derive(Clone, Copy, DeviceType)]
pub(super) struct Scaling<T> {
    /// An inverse transform is the conjugate of the transform of the conjugate.
    pub sign: T,
    pub scale: T,
}

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub from: Lines,
    pub to: Lines,
    /// The points of the transforms that the earlier passes along this axis have made.
    pub done: usize,
    /// The length of the lines, or else that of their convolution by Bluestein's method.
    pub points: usize,
}

impl Pass {
    /// Without a `source` it works in place.
    pub fn run<T: Float>(
        self,
        cc: &mut ComputeContext<'_>,
        source: Option<View<'_, [T; 2]>>,
        data: &mut ViewMut<'_, [T; 2]>,
        scaling: Scaling<T>,
    ) -> Result<()> {
        let Self { from, to, done, points } = self;
        let (acc, radices, lines) = (cc.accelerator(), Radices::of(points), data.len() / from.len);
        let (is_chirped, stages) = (points != from.len, radices.iter().count());
        let roots = Table::of_stages::<T>(acc, points, radices)?;
        let factors = match (is_chirped, done) {
            (true, _) => Table::of_chirp::<T>(acc, from.len, points)?,
            (_, 2..) => Table::between_passes::<T>(acc, points, radices.first(), done)?,
            _ => Table::of_stages::<T>(acc, points, radices)?,
        };

        let (reads_rows, writes_rows, capacity) = (from.step == 1, to.step == 1, capacity::<T>(cc.device()));
        // Smaller groups overlap better, but columns need many neighbours to fill the cache lines.
        let wanted = if reads_rows { capacity / 4 } else { (capacity / 2).max(16 * points).min(capacity) };
        let width = if reads_rows { (wanted / points).max(1) } else { 1 << (wanted / points).max(1).ilog2() };
        let width = width.min(lines.next_power_of_two()).min(capacity / MOST_RADIX);
        let items = (width * points / radices.first()).next_multiple_of(32).min(capacity / MOST_RADIX);
        let pitch = (points + points / MOST_RADIX) | usize::from(!reads_rows);
        let (roots, factors) = (roots.view()?, factors.view()?);
        let range = NdRange::d1(lines.div_ceil(width) * items).local([items]);
        macro_rules! with_room_for {
            ($points:literal) => {
                cc.dispatch(
                    range,
                    fft_pass::<T, { with_gaps($points) }>(
                        source.unwrap_or(roots),
                        data,
                        roots,
                        factors,
                        [from, to],
                        [lines, done],
                        scaling,
                        radices.0,
                        stages,
                        points,
                        width,
                        items,
                        pitch,
                        source.is_none(),
                        reads_rows,
                        writes_rows,
                        done > 1,
                        is_chirped,
                    ),
                )
            };
        }
        match width * points {
            ..=1024 => with_room_for!(1024),
            1025..=2048 => with_room_for!(2048),
            _ => with_room_for!(4096),
        }
    }
}

const fn with_gaps(points: usize) -> usize {
    points / 8 * 9
}

/// Where a point of a line is in local memory. The gaps spread the results of neighbouring butterflies over the banks.
#[device]
fn spot(line_start: u32, first: u32, offset: usize, points: usize) -> usize {
    let (offset, run) = (offset as u32, MOST_RADIX as u32);
    let at = if !points.is_multiple_of(MOST_RADIX) {
        line_start + first + offset
    } else if offset.is_multiple_of(run) {
        line_start + first + first / run + (offset + offset / run)
    } else {
        line_start + first + offset + (first + offset) / run
    };
    at as usize
}

/// The clamp changes nothing, but lets the host prove the access in range.
#[device]
pub(super) fn read<T: Float>(points: &[[T; 2]], at: usize) -> Point<T> {
    Point::new(points[at.min(points.len() - 1)])
}

/// A work-item's butterfly in one round of a stage.
#[derive(Clone, Copy, DeviceType)]
struct Job {
    /// Among the group's lines.
    line: u32,
    /// Among the line's butterflies.
    place: u32,
    exists: bool,
}

/// Neighbouring work-items go along a line if that is how memory runs, and otherwise across the lines.
#[device]
fn job(number: usize, per_line: usize, width: usize, along: bool) -> Job {
    let own = number.min(per_line * width - 1) as u32;
    let (per_line, width) = (per_line as u32, width as u32);
    let (line, place) = if along { (own / per_line, own % per_line) } else { (own % width, own / width) };
    Job { line, place, exists: (number as u32) < per_line * width }
}

#[kernel]
fn fft_pass<T: Float, const CELLS: usize>(
    kc: &KernelContext,
    source: &[[T; 2]],
    data: &mut [[T; 2]],
    roots: &[[T; 2]],
    factors: &[[T; 2]],
    layouts: [Lines; 2],
    counts: [usize; 2],
    scaling: Scaling<T>,
    #[specialize] radices: u64,
    #[specialize] stages: usize,
    #[specialize] points: usize,
    #[specialize] width: usize,
    #[specialize] items: usize,
    #[specialize] pitch: usize,
    #[specialize] in_place: bool,
    #[specialize] reads_rows: bool,
    #[specialize] writes_rows: bool,
    #[specialize] follows_a_pass: bool,
    #[specialize] is_chirped: bool,
) {
    let [lines, done_before] = counts;
    let len = if is_chirped { layouts[0].len } else { points };
    let from = Lines { len, step: if reads_rows { 1 } else { layouts[0].step } };
    let to = Lines { len, step: if writes_rows { 1 } else { layouts[1].step } };
    let mut tile = kc.local::<[T; 2], CELLS>();
    // With a constant length, its checks go when the kernel is specialised.
    let roots = &roots[..2 * points];
    let (id, first_line) = (kc.local_id().x, kc.group_id().x * width);
    let all_stages = if is_chirped { 2 * stages } else { stages };
    let mut done = 1;
    #[unroll]
    for stage in 0..all_stages {
        let radix = (radices >> (stage % stages * 8)) as usize % 256;
        let (per_line, is_first, is_last) = (points / radix, stage == 0, stage + 1 == all_stages);
        let (rounds, along) = ((per_line * width).div_ceil(items), if is_last { writes_rows } else { reads_rows });
        let mut held = [Point::<T>::zero(); HELD];

        #[unroll]
        for round in 0..rounds {
            let Job { line, place, exists } = job(id + round * items, per_line, width, along);
            let (first, own_line) = (round * radix, first_line + line as usize);
            if !is_first {
                #[unroll]
                for input in 0..radix {
                    held[first + input] = Point::new(tile[spot(line * pitch as u32, place, input * per_line, points)]);
                }
            } else if exists && own_line < lines {
                let start = from.start(own_line);
                #[unroll]
                for input in 0..radix {
                    let position = place as usize + input * per_line;
                    if !is_chirped || position < len {
                        let at = start + position * from.step;
                        let point = if in_place { read(data, at) } else { read(source, at) };
                        held[first + input] = Point { re: point.re, im: point.im * scaling.sign };
                    }
                }
            }

            if is_first && is_chirped {
                #[unroll]
                for input in 0..radix.div_ceil(2) {
                    held[first + input] = held[first + input] * read(factors, place as usize + input * per_line);
                }
            } else if is_first && follows_a_pass {
                let column = own_line % to.step / (to.step / done_before);
                let shared = read(factors, (radix + place as usize) * done_before + column);
                #[unroll]
                for input in 0..radix {
                    let factor = if input == 0 { shared } else { shared * read(factors, input * done_before + column) };
                    held[first + input] = held[first + input] * factor;
                }
            } else if done > 1 {
                // Six rows of the table are enough, at the price of one more rounding.
                let column = done * radix + (place % done as u32) as usize;
                #[unroll]
                for input in 1..radix {
                    let coarse = Point::new(roots[column + input / 4 * 4 * done]);
                    let fine = Point::new(roots[column + input % 4 * done]);
                    let factor = if input < 4 {
                        fine
                    } else if input % 4 == 0 {
                        coarse
                    } else {
                        coarse * fine
                    };
                    held[first + input] = held[first + input] * factor;
                }
            }
            butterfly(&mut held, first, radix);
        }
        if !is_first && !is_last {
            kc.barrier();
        }

        #[unroll]
        for round in 0..rounds {
            let Job { line, place, exists } = job(id + round * items, per_line, width, along);
            let own_line = first_line + line as usize;
            let first_position = place / done as u32 * (done * radix) as u32 + place % done as u32;
            if exists && (!is_last || own_line < lines) {
                #[unroll]
                for output in 0..radix {
                    let mut point = held[round * radix + output_place(output, radix)];
                    let position = first_position as usize + output * done;
                    if !is_last {
                        if stage + 1 == stages {
                            point = (point * read(factors, points + position)).conjugate();
                        }
                        tile[spot(line * pitch as u32, first_position, output * done, points)] = point.parts();
                    } else if !is_chirped || 2 * output < radix && position < len {
                        if is_chirped {
                            point = point.conjugate() * read(factors, position);
                        }
                        let at = (to.start(own_line) + position * to.step).min(data.len() - 1);
                        data[at] = point.stretched(scaling.scale, scaling.scale * scaling.sign).parts();
                    }
                }
            }
        }
        if !is_last {
            kc.barrier();
        }
        done = if stage + 1 == stages { 1 } else { done * radix };
    }
}
