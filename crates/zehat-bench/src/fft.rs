//! Complex transforms of `f32`. Each counts as `5 n log2 n` operations, whatever its length.

use std::f64::consts::TAU;

use zehat::ops::{self, Fft};
use zehat::{Complex, Result};

use crate::data::require;
use crate::peers::Nvidia;
use crate::{Row, Setting};

/// One point of the inverse transform, which depends on every point of the spectrum.
fn inverse_at(spectrum: &[Complex<f32>], turns: &[Vec<Complex<f64>>; 2]) -> Complex<f64> {
    let widened = |z: &Complex<f32>| Complex::new(f64::from(z.re), f64::from(z.im));
    let row_sum =
        |row: &[Complex<f32>]| row.iter().zip(&turns[1]).map(|(z, turn)| widened(z) * turn).sum::<Complex<f64>>();
    spectrum.chunks(turns[1].len()).zip(&turns[0]).map(|(row, turn)| row_sum(row) * turn).sum()
}

pub fn complex(setting: &Setting<'_>) -> Result<Vec<Row>> {
    let (mut nvidia, mut found) = (Nvidia::beside(setting.acc.device()), Vec::new());
    let (edge, room) = (setting.size(16, 1024, 4096), setting.streaming_edge().pow(2) / 8);
    let lengths: &[usize] = if setting.quick { &[100] } else { &[256, 512, 1024, 2048, 4096, 1000, 1009] };
    for (shape @ [rows, columns], batches) in lengths.iter().map(|&len| ([1, len], room / len)).chain([([edge; 2], 1)])
    {
        let points = rows * columns;
        let (mut buffer, input) = setting.random(2 * points * batches, 1)?;
        let (mut x, input) =
            (buffer.as_view_mut().cast::<Complex<f32>>()?, bytemuck::cast_slice::<_, Complex<f32>>(&input));
        // At this scale the values stay as large, however often they are transformed.
        let scale = (points as f64).sqrt().recip();
        let options = Fft::new(shape).batches(batches).scale(scale);
        setting.acc.compute(|cc| ops::fft(cc, &mut x, options))?;

        let place = [7 % rows, 11];
        let turns = [0, 1].map(|axis| {
            let angles = (0..shape[axis]).map(|k| TAU * (k * place[axis]) as f64 / shape[axis] as f64);
            Vec::from_iter(angles.map(|angle| Complex::new(angle.cos(), angle.sin())))
        });
        let returns = |(spectrum, input): (&[Complex<f32>], &[Complex<f32>])| {
            let (got, wanted) = (inverse_at(spectrum, &turns) * scale, input[place[0] * columns + place[1]]);
            (got.re - f64::from(wanted.re)).hypot(got.im - f64::from(wanted.im)) < 5e-6
        };
        require("fft", x.to_vec()?.chunks(points).zip(input.chunks(points)).all(returns))?;

        let operations = (5.0 * (batches * points) as f64 * (points as f64).log2()) as usize;
        let (name, request) = match rows {
            1 => (format!("ops::fft {batches} of {columns}"), format!("fft {batches} {columns}")),
            _ => (format!("ops::fft {rows} by {columns}"), format!("fft 1 {rows} {columns}")),
        };
        let mut sides = vec![setting.side(name, operations, |cc| ops::fft(cc, &mut x, options))];
        sides.extend(nvidia.side("cuFFT", operations, &request, &[]));
        found.extend(setting.race("GFLOP/s", sides)?);
    }
    Ok(found)
}
