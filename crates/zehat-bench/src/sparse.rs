//! Products of a square sparse matrix and a vector.

use zehat::Result;
use zehat::ops::{self, Csr, Philox};

use crate::data::{require, rounding};
use crate::peers::Nvidia;
use crate::{Row, Setting};

const MEAN_LENGTH: usize = 16;

pub fn spmv(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let (mut nvidia, mut found) = (Nvidia::beside(setting.acc.device()), Vec::new());
    let (rows, mut random) = (setting.streaming_edge().pow(2) / 128, Philox::new(1, 0));
    for (kind, is_even) in [("even", true), ("power-law", false)] {
        let (mut offsets, mut indices) = (vec![0u32], Vec::new());
        for row in 0..rows {
            // A band like a mesh's; or lengths by Pareto's law, and columns anywhere, like a graph's.
            let (len, first, reach) = match is_even {
                true => (MEAN_LENGTH, row.saturating_sub(128).min(rows - 256), 256),
                false => (((3.0 * (1.0 - random.next_f64()).powf(-1.0 / 1.2)) as usize).min(rows), 0, rows),
            };
            let apart = reach / len;
            indices.extend((0..len).map(|entry| (first + entry * apart + random.next_u32() as usize % apart) as u32));
            offsets.push(indices.len() as u32);
        }
        let (entries, acc) = (indices.len(), setting.acc);
        let ((values, on_host), (x, vector)) = (setting.random(entries, 1)?, setting.random(rows, 2)?);
        let (our_offsets, our_indices, mut y) =
            (acc.buffer_from(&offsets)?, acc.buffer_from(&indices)?, acc.buffer(rows)?);
        let a = Csr::new(rows, &our_offsets, &our_indices, &values)?;
        acc.compute(|cc| ops::spmv(cc, a, &x, &mut y))?;
        let is_close = |(ends, &sum): (&[u32], &f32)| {
            let row = ends[0] as usize..ends[1] as usize;
            let exact: f64 = row.clone().map(|i| f64::from(on_host[i]) * f64::from(vector[indices[i] as usize])).sum();
            (f64::from(sum) - exact).abs() <= rounding(row.len())
        };
        require("spmv", offsets.windows(2).zip(&y.to_vec()?).all(is_close))?;

        let mut sides =
            vec![setting.side(format!("ops::spmv {kind} {rows}"), 2 * entries, |cc| ops::spmv(cc, a, &x, &mut y))];
        let (request, matrix) = (format!("spmv {rows} {entries}"), [offsets, indices].concat());
        sides.extend(nvidia.side("cuSPARSE", 2 * entries, &request, bytemuck::cast_slice(&matrix)));
        found.extend(setting.race("GFLOP/s", sides)?);
    }
    Ok(found)
}
