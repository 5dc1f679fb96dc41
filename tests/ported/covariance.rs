//! The covariance matrix of a table of observations, as PolyBench describes it.

use zehat::prelude::*;

const ROWS: usize = 21;
const COLUMNS: usize = 13;

#[kernel]
fn column_means(kc: &KernelContext, data: &[f32], means: &mut [f32]) {
    let (column, columns) = (kc.global_id().x, means.len());
    let mut sum = 0.0;
    for row in data.chunks_exact(columns) {
        sum += row[column];
    }
    means[column] = sum / (data.len() / columns) as f32;
}

#[kernel]
fn centre(kc: &KernelContext, data: &mut [f32], means: &[f32]) {
    let Dim3 { x: column, y: row, .. } = kc.global_id();
    data[row * means.len() + column] -= means[column];
}

#[kernel]
fn covariance(kc: &KernelContext, data: &[f32], result: &mut [f32], columns: usize) {
    let (i, j) = (kc.global_id().y, kc.global_id().x);
    if j < i {
        return;
    }
    let mut sum = 0.0;
    for row in data.chunks_exact(columns) {
        sum += row[i] * row[j];
    }
    let value = sum / (data.len() / columns - 1) as f32;
    result[i * columns + j] = value;
    result[j * columns + i] = value;
}

fn on_the_host(table: &[f32], i: usize, j: usize) -> f64 {
    let column = |c: usize| table.iter().skip(c).step_by(COLUMNS).map(|&x| f64::from(x));
    let mean = |c: usize| column(c).sum::<f64>() / ROWS as f64;
    column(i).zip(column(j)).map(|(a, b)| (a - mean(i)) * (b - mean(j))).sum::<f64>() / (ROWS - 1) as f64
}

pub fn matches_the_host(acc: &Accelerator) -> zehat::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let table: Vec<f32> = (0..ROWS * COLUMNS).map(|_| random.f32() * 10.0).collect();

    let mut data = acc.buffer_from(&table)?;
    let mut result = acc.buffer::<f32>(COLUMNS * COLUMNS)?;
    acc.compute(|cc| {
        let mut means = cc.scratch::<f32>(COLUMNS)?;
        cc.dispatch(NdRange::d1(COLUMNS), column_means(&data, &mut means))?;
        cc.dispatch(NdRange::d2(COLUMNS, ROWS), centre(&mut data, &means))?;
        cc.dispatch(NdRange::d2(COLUMNS, COLUMNS), covariance(&data, &mut result, COLUMNS))
    })?;

    for (at, &found) in result.read()?.iter().enumerate() {
        let expected = on_the_host(&table, at / COLUMNS, at % COLUMNS);
        assert!((f64::from(found) - expected).abs() < 1e-4, "element {at} is {found}, not {expected}");
    }
    Ok(())
}
