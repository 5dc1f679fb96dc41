//! The twins once more, with iterators, closures and grids. `--nocapture` shows what that costs on the simulator.

use std::array;
use std::path::Path;

use zehat::Result;
use zehat::prelude::*;
use zehat_bench::twins;

use crate::rig;

#[kernel]
fn naive(kc: &KernelContext, a: Grid<'_, f32, 2>, b: Grid<'_, f32, 2>, mut c: GridMut<'_, f32, 2>) {
    let Dim3 { x, y, .. } = kc.global_id();
    c[[y, x]] = a.row(y).zip(b.column(x)).fold(0.0, |sum, (a, b)| a.mul_add(*b, sum));
}

const DEPTH: usize = 16;
const PITCH: usize = 33 * 4;

type Quad = Vector<f32, 4>;

#[kernel(local = [256, 1])]
fn blocked(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (mut tile_a, mut tile_b) = (kc.local::<f32, { 2 * DEPTH * PITCH }>(), kc.local::<f32, { 2 * DEPTH * 128 }>());
    let (id, row0, col0) = (kc.local_id().x, kc.group_id().y * 128, kc.group_id().x * 128);
    let (ty, tx) = (id / 32 / 2 * 4 + id % 32 / 8, id / 32 % 2 * 8 + id % 32 % 8);
    let fetch = |k0: usize| {
        let from_a = |e: usize| Quad::load(a, (row0 + e / 4) * n + k0 + e % 4 * 4);
        [id, id + 256].map(|e| (from_a(e), Quad::load(b, (k0 + e / 32) * n + col0 + e % 32 * 4)))
    };
    let stage = |next: [(Quad, Quad); 2], tile_a: &mut [f32], tile_b: &mut [f32], side: usize| {
        #[unroll]
        for (e, (from_a, from_b)) in [id, id + 256].into_iter().zip(next) {
            #[unroll]
            for (j, value) in from_a.0.into_iter().enumerate() {
                tile_a[side * DEPTH * PITCH + (e % 4 * 4 + j) * PITCH + e / 4] = value;
            }
            from_b.store(tile_b, side * DEPTH * 128 + e * 4);
        }
    };
    let (mut side, mut sum, mut next) = (0, [[0.0f32; 8]; 8], fetch(0));
    stage(next, &mut *tile_a, &mut *tile_b, 0);
    kc.barrier();
    for k0 in (0..n).step_by(DEPTH) {
        let more = k0 + DEPTH < n;
        if more {
            next = fetch(k0 + DEPTH);
        }
        #[unroll]
        for k in 0..DEPTH {
            let eight = |tile: &[f32], at: usize| {
                let halves = [at, at + 64].map(|at| Quad::load(tile, at));
                array::from_fn::<_, 8, _>(|lane| halves[lane / 4][lane % 4])
            };
            let (x, y) = (
                eight(&*tile_a, (side * DEPTH + k) * PITCH + ty * 4),
                eight(&*tile_b, (side * DEPTH + k) * 128 + tx * 4),
            );
            sum = array::from_fn(|i| array::from_fn(|j| x[i].mul_add(y[j], sum[i][j])));
        }
        side ^= 1;
        if more {
            stage(next, &mut *tile_a, &mut *tile_b, side);
        }
        kc.barrier();
    }
    #[unroll]
    for (i, row) in sum.iter().enumerate() {
        #[unroll]
        for h in 0..2 {
            Quad::new(array::from_fn(|j| row[h * 4 + j]))
                .store(c, (row0 + i / 4 * 64 + ty * 4 + i % 4) * n + col0 + h * 64 + tx * 4);
        }
    }
}

#[kernel]
fn stencil(kc: &KernelContext, from: Grid<'_, f32, 2>, mut to: GridMut<'_, f32, 2>) {
    let (Dim3 { x, y, .. }, [height, width]) = (kc.global_id(), from.shape());
    if x > 0 && y > 0 && x + 1 < width && y + 1 < height {
        to[[y, x]] = 0.25 * [[y, x - 1], [y, x + 1], [y - 1, x], [y + 1, x]].map(|at| from[at]).iter().sum::<f32>();
    }
}

#[kernel]
fn spmv(kc: &KernelContext, starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let i = kc.global_id().x;
    let terms = (starts[i] as usize..starts[i + 1] as usize).map(|j| (values[j], x[columns[j] as usize]));
    y[i] = terms.fold(0.0, |sum, (value, x)| value.mul_add(x, sum));
}

const N: usize = 128;

#[derive(Debug)]
struct Cost {
    instructions: u64,
    /// The lines that keep any.
    checks: usize,
}

/// Runs a launch on a new buffer, and gives that with what it took.
macro_rules! run {
    ($acc:expr, $counts:expr, $range:expr, |$out:ident| $launch:expr) => {{
        let $out = &mut $acc.buffer::<f32>(N * N)?;
        let checks = $acc.prepare_for($range, $launch)?.remaining_checks().unwrap().lines().count();
        $acc.compute(|cc| cc.dispatch($range, $launch))?;
        let lines = std::fs::read_to_string($counts).unwrap();
        let (_, count) = lines.lines().last().unwrap().split_once("\"instructions\":").unwrap();
        ($out.to_vec()?, Cost { instructions: count.split(',').next().unwrap().parse().unwrap(), checks })
    }};
}

fn compare(counts: &Path) -> Result<Vec<&'static str>> {
    let acc = Accelerator::builder().device("level-zero").build()?;
    let a = &acc.buffer_from(&Vec::from_iter((0..N * N).map(|at| (at * 7 % 13) as f32)))?;
    let starts = acc.buffer_from(&Vec::from_iter((0..=N as u32 * 4).map(|row| row * 24 + row % 7)))?;
    let columns = acc.buffer_from(&Vec::from_iter((0..N * N).map(|at| (at * 31 % 1000) as u32)))?;
    let (line, square, rows) =
        (NdRange::d1(N * N).local([256]), NdRange::d2(N, N).local([32, 8]), NdRange::d1(N * 4).local([256]));
    let (grid, factor) = (a.grid([N, N])?, 2.0f32);
    let pairs = [
        (
            "naive",
            run!(acc, counts, square, |c| twins::naive(a, a, c, N)),
            run!(acc, counts, square, |c| naive(grid, grid, c.grid_mut([N, N])?)),
        ),
        (
            "blocked",
            run!(acc, counts, NdRange::d2(256, 1), |c| twins::blocked(a, a, c, N)),
            run!(acc, counts, NdRange::d2(256, 1), |c| blocked(a, a, c, N)),
        ),
        (
            "saxpy",
            run!(acc, counts, line, |y| twins::saxpy(a, y, factor)),
            run!(acc, counts, line, |y| launch!(
                |kc| y[kc.global_id().x] = factor.mul_add(a[kc.global_id().x], y[kc.global_id().x])
            )),
        ),
        (
            "stencil",
            run!(acc, counts, square, |to| twins::stencil(a, to, N, N)),
            run!(acc, counts, square, |to| stencil(grid, to.grid_mut([N, N])?)),
        ),
        (
            "spmv",
            run!(acc, counts, rows, |y| twins::spmv(&starts, &columns, a, a, y)),
            run!(acc, counts, rows, |y| spmv(&starts, &columns, a, a, y)),
        ),
    ];
    let misses = pairs.into_iter().filter_map(|(name, (expected, loops), (got, everyday))| {
        assert!(got == expected && got.iter().any(|value| *value != 0.0), "{name} computes something else");
        let ratio = everyday.instructions as f64 / loops.instructions as f64;
        println!("{} {name}: {ratio:.3} of the instructions; {everyday:?}; with loops {loops:?}", rig::target());
        (ratio > 1.05 || everyday.checks > loops.checks).then_some(name)
    });
    Ok(misses.collect())
}

#[test]
#[ignore = "needs the simulator"]
fn rig_sim_abstraction_costs_nothing() {
    let counts = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("everyday-{}.json", rig::target()));
    let finished = rig::isolated(&[("XE_SIM_COUNTS", counts.to_str().unwrap())], || {
        std::fs::write(&counts, "").unwrap();
        assert_eq!(compare(&counts).unwrap(), [""; 0], "these cost more than their loops");
    });
    finished.inspect(|finished| print!("{}", finished.assert_success().stdout));
}
