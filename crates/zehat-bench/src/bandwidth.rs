//! The operations that memory limits, beside a copy on the device. Each counts its inputs and outputs once.

use zehat::ops::{self, Gemv};
use zehat::prelude::*;
use zehat::{Pod, Result};

use crate::data::{require, require_close, rounding, times_vector};
use crate::peers::Nvidia;
use crate::{Row, Setting};

/// A large square of random values.
struct Input<'a> {
    setting: &'a Setting<'a>,
    edge: usize,
    x: Buffer<f32>,
    values: Vec<f32>,
}

impl<'a> Input<'a> {
    fn new(setting: &'a Setting<'a>) -> Result<Self> {
        Self::with_edge(setting, setting.streaming_edge())
    }

    fn with_edge(setting: &'a Setting<'a>, edge: usize) -> Result<Self> {
        let (x, values) = setting.random(edge * edge, 1)?;
        Ok(Self { setting, edge, x, values })
    }

    fn race<T: Pod + Send + Sync>(
        &self,
        name: &str,
        outputs: usize,
        work: impl Fn(&mut ComputeContext<'_>, &mut Buffer<T>) -> Result<()>,
        verify: impl FnOnce(&[T]) -> Result<()>,
    ) -> Result<Vec<Row>> {
        let (setting, bytes) = (self.setting, size_of_val(&self.values[..]));
        let (mut output, mut copy) = (setting.acc.buffer(outputs)?, setting.acc.buffer(self.values.len())?);
        setting.acc.compute(|cc| work(cc, &mut output).and_then(|()| cc.copy(&self.x, &mut copy)))?;
        verify(&output.to_vec()?)?;
        require("the copy", copy.to_vec()? == self.values)?;
        let name = format!("ops::{name} {} MiB", bytes as f64 / f64::from(1 << 20));
        let ours = setting.side(name, bytes + outputs * size_of::<T>(), |cc| work(cc, &mut output));
        setting.race("GB/s", vec![ours, setting.side("a device copy", 2 * bytes, |cc| cc.copy(&self.x, &mut copy))])
    }

    fn running_sums(&self) -> impl Iterator<Item = f64> {
        self.values.iter().scan(0.0, |sum, &x| {
            *sum += f64::from(x);
            Some(*sum)
        })
    }

    /// The sums wander about as far as the edge is long, and each goes through some dozens of roundings.
    fn tolerance_of_sums(&self) -> f64 {
        rounding(self.edge) * 16.0
    }
}

pub fn sum(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let input = Input::new(setting)?;
    let verify =
        |sum: &[f32]| require_close("sum", sum, input.running_sums().last().into_iter(), input.tolerance_of_sums());
    input.race("sum", 1, |cc, total| ops::sum(cc, &input.x, total), verify)
}

pub fn argmax(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let input = Input::new(setting)?;
    let greatest = input.values.iter().copied().fold(f32::MIN, f32::max);
    let verify =
        |index: &[usize]| require("argmax", input.values.iter().position(|&x| x == greatest) == Some(index[0]));
    input.race("argmax", 1, |cc, index| ops::argmax(cc, &input.x, index), verify)
}

pub fn gemv(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let input = Input::new(setting)?;
    let (n, (x, vector)) = (input.edge, setting.random(input.edge, 2)?);
    let vector: Vec<_> = vector.into_iter().map(f64::from).collect();
    let (straight, mut transposed) = (times_vector(&input.values, &vector), vec![0.0; n]);
    for (row, factor) in input.values.chunks(n).zip(&vector) {
        transposed.iter_mut().zip(row).for_each(|(sum, &x)| *sum += f64::from(x) * factor);
    }
    let mut rows = Vec::new();
    let options = Gemv::new(n, n);
    for (name, options, exact) in [("gemv", options, straight), ("gemv transposed", options.transpose(), transposed)] {
        let verify = |y: &[f32]| require_close(name, y, exact.into_iter(), rounding(n));
        rows.extend(input.race(name, n, |cc, y| ops::gemv(cc, &input.x, &x, y, options), verify)?);
    }
    Ok(rows)
}

pub fn transpose(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let input = Input::new(setting)?;
    let n = input.edge;
    let verify = |to: &[f32]| {
        // In strips, or the host's caches would make this take far longer than the benchmark.
        let mut places = (0..n).step_by(8).flat_map(|top| (0..8 * n).map(move |i| (top + i % 8, i / 8)));
        require("transpose", places.all(|(row, column)| to[column * n + row] == input.values[row * n + column]))
    };
    input.race("transpose", n * n, |cc, to| ops::transpose(cc, &input.x, to, n, n), verify)
}

pub fn prefix_sum(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let input = Input::new(setting)?;
    let verify = |sums: &[f32]| require_close("inclusive_sum", sums, input.running_sums(), input.tolerance_of_sums());
    input.race("inclusive_sum", input.values.len(), |cc, sums| ops::inclusive_sum(cc, &input.x, sums), verify)
}

/// So few elements that the launches are most of the time.
pub fn short(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let (input, mut nvidia) = (Input::with_edge(setting, 256)?, Nvidia::beside(setting.acc.device()));
    let (x, len, tolerance) = (&input.x, input.x.len(), input.tolerance_of_sums());
    let (mut total, mut sums) = (setting.acc.buffer(1)?, setting.acc.buffer(len)?);
    setting.acc.compute(|cc| ops::sum(cc, x, &mut total).and_then(|()| ops::inclusive_sum(cc, x, &mut sums)))?;
    require_close("sum", &total.to_vec()?, input.running_sums().last().into_iter(), tolerance)?;
    require_close("inclusive_sum", &sums.to_vec()?, input.running_sums(), tolerance)?;
    let ours = [
        ("total", setting.side(format!("ops::sum {len}"), len, |cc| ops::sum(cc, x, &mut total))),
        (
            "prefix_sum",
            setting.side(format!("ops::inclusive_sum {len}"), len, |cc| ops::inclusive_sum(cc, x, &mut sums)),
        ),
    ];
    let mut rows = Vec::new();
    for (function, side) in ours {
        let peer = nvidia.side("PyTorch", len, &format!("{function} {len}"), &[]);
        rows.extend(setting.race("G/s", [side].into_iter().chain(peer).collect())?);
    }
    Ok(rows)
}

/// Each repetition first copies the unsorted keys, and that is counted against it.
pub fn sort(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let len = setting.streaming_edge().pow(2) / 4;
    let ((unsorted, mut expected), mut keys) = (setting.random(len, 1)?, setting.acc.buffer::<f32>(len)?);
    let work = |cc: &mut ComputeContext<'_>, keys: &mut Buffer<f32>| {
        cc.copy(&unsorted, keys)?;
        ops::sort(cc, keys)
    };
    setting.acc.compute(|cc| work(cc, &mut keys))?;
    expected.sort_unstable_by(f32::total_cmp);
    require("sort", keys.to_vec()? == expected)?;
    let mut nvidia = Nvidia::beside(setting.acc.device());
    let mut sides = vec![setting.side(format!("ops::sort f32 {len}"), len * 1000, |cc| work(cc, &mut keys))];
    sides.extend(nvidia.side("CuPy", len * 1000, &format!("sort {len}"), &[]));
    setting.race("MKey/s", sides)
}
