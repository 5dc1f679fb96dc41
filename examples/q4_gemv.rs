//! A matrix of 4-bit weights times a vector of 8-bit activations, as in language-model inference.
//!
//! A sub-group computes one row: its lanes take turns at the blocks, then add up their sums.

use zehat::prelude::*;

/// The numbers that share one scale.
const BLOCK: usize = 32;
const LANES: usize = 16;

/// Weight `i` is `scale * (nibble - 8)`. The low nibbles come first, then the high ones.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Weights {
    scale: f16,
    nibbles: [[u8; 4]; BLOCK / 8],
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Activations {
    scale: f32,
    values: [[i8; 4]; BLOCK / 4],
}

#[device]
fn block_product(weights: &Weights, x: &Activations) -> f32 {
    let mut sum = 0;
    #[unroll]
    for i in 0..BLOCK / 8 {
        let (word, low, high) = (u32::from_le_bytes(weights.nibbles[i]), x.values[i], x.values[i + BLOCK / 8]);
        sum = (word & 0x0f0f_0f0f).to_le_bytes().dot4(low, sum);
        sum = (word >> 4 & 0x0f0f_0f0f).to_le_bytes().dot4(high, sum);
        sum = [-8i8; 4].dot4(high, [-8i8; 4].dot4(low, sum));
    }
    sum as f32 * weights.scale.to_f32() * x.scale
}

#[kernel(local = [LANES, 4], sub_group = LANES)]
fn gemv(kc: &KernelContext, matrix: &[Weights], x: &[Activations], y: &mut [f32]) {
    let row = kc.global_id().y;
    let mut sum = 0.0;
    for block in (kc.lane()..x.len()).step_by(LANES) {
        sum += block_product(&matrix[row * x.len() + block], &x[block]);
    }
    let total = kc.sub_group_reduce(sum, Combine::Add);
    if kc.lane() == 0 {
        y[row] = total;
    }
}

fn main() -> zehat::Result<()> {
    let (rows, blocks) = (512, 40);
    let mut random = fastrand::Rng::with_seed(1);
    let matrix = Vec::from_iter((0..rows * blocks).map(|_| Weights {
        scale: f16::from_f32(random.f32() / 8.0),
        nibbles: [(); BLOCK / 8].map(|()| random.u32(..).to_le_bytes()),
    }));
    let x = Vec::from_iter((0..blocks).map(|_| Activations {
        scale: random.f32() / 128.0,
        values: [[(); 4]; BLOCK / 4].map(|four| four.map(|()| random.i8(..))),
    }));

    let acc = Accelerator::new()?;
    let (on_matrix, on_x, mut y) = (acc.buffer_from(&matrix)?, acc.buffer_from(&x)?, acc.buffer::<f32>(rows)?);
    acc.compute(|cc| cc.dispatch(NdRange::d2(LANES, rows), gemv(&on_matrix, &on_x, &mut y)))?;

    // The host unpacks each weight on its own, in f64.
    let term = |weights: &Weights, x: &Activations, i: usize| {
        let nibble = weights.nibbles.as_flattened()[i % 16] >> (i / 16 * 4) & 15;
        weights.scale.to_f64() * (f64::from(nibble) - 8.0) * f64::from(x.scale) * f64::from(x.values[i / 4][i % 4])
    };
    for (row, got) in matrix.chunks(blocks).zip(y.read()?.iter()) {
        let exact: f64 = (0..blocks * BLOCK).map(|i| term(&row[i / BLOCK], &x[i / BLOCK], i % BLOCK)).sum();
        assert!((f64::from(*got) - exact).abs() < 1e-4, "got {got}, not {exact}");
    }
    println!("{rows} rows of {} weights are right on {}", blocks * BLOCK, acc.device());
    Ok(())
}
