//! The kernels of `baselines/`, with the same arithmetic, in safe Rust. As in C, only `blocked` fixes its group size.

use zehat::prelude::*;

#[kernel]
pub fn naive(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (col, row) = (kc.global_id().x, kc.global_id().y);
    let mut sum = 0.0f32;
    for k in 0..n {
        sum = a[row * n + k].mul_add(b[k * n + col], sum);
    }
    c[row * n + col] = sum;
}

const DEPTH: usize = 16;
const PITCH: usize = 33 * 4;

type Quads = [Vector<f32, 4>; 2];
type TilesA = Local<f32, { 2 * DEPTH * PITCH }>;
type TilesB = Local<f32, { 2 * DEPTH * 128 }>;

#[device]
fn fetch(kc: &KernelContext, a: &[f32], b: &[f32], n: usize, k0: usize) -> (Quads, Quads) {
    let (row0, col0) = (kc.group_id().y * 128, kc.group_id().x * 128);
    let (mut next_a, mut next_b) = ([Vector::splat(0.0); 2], [Vector::splat(0.0); 2]);
    #[unroll]
    for u in 0..2 {
        let e = kc.local_id().x + u * 256;
        next_a[u] = Vector::load(a, (row0 + e / 4) * n + k0 + e % 4 * 4);
        next_b[u] = Vector::load(b, (k0 + e / 32) * n + col0 + e % 32 * 4);
    }
    (next_a, next_b)
}

#[device]
fn stage(id: usize, (next_a, next_b): (Quads, Quads), tile_a: &mut TilesA, tile_b: &mut TilesB, side: usize) {
    #[unroll]
    for u in 0..2 {
        let e = id + u * 256;
        #[unroll]
        for j in 0..4 {
            tile_a[side * DEPTH * PITCH + (e % 4 * 4 + j) * PITCH + e / 4] = next_a[u][j];
        }
        next_b[u].store(&mut tile_b[..], side * DEPTH * 128 + e * 4);
    }
}

#[kernel(local = [256, 1])]
pub fn blocked(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (mut tile_a, mut tile_b): (TilesA, TilesB) = (kc.local(), kc.local());
    let (id, row0, col0) = (kc.local_id().x, kc.group_id().y * 128, kc.group_id().x * 128);
    let (warp, lane) = (id / 32, id % 32);
    let (ty, tx) = (warp / 2 * 4 + lane / 8, warp % 2 * 8 + lane % 8);
    let (mut side, mut sum) = (0, [[0.0f32; 8]; 8]);
    let mut next = fetch(kc, a, b, n, 0);
    stage(id, next, &mut tile_a, &mut tile_b, 0);
    kc.barrier();
    for k0 in (0..n).step_by(DEPTH) {
        let more = k0 + DEPTH < n;
        if more {
            next = fetch(kc, a, b, n, k0 + DEPTH);
        }
        #[unroll]
        for k in 0..DEPTH {
            let (at_a, at_b) = ((side * DEPTH + k) * PITCH + ty * 4, (side * DEPTH + k) * 128 + tx * 4);
            let x: Quads = [Vector::load(&tile_a[..], at_a), Vector::load(&tile_a[..], at_a + 64)];
            let y: Quads = [Vector::load(&tile_b[..], at_b), Vector::load(&tile_b[..], at_b + 64)];
            #[unroll]
            for i in 0..8 {
                #[unroll]
                for j in 0..8 {
                    sum[i][j] = x[i / 4][i % 4].mul_add(y[j / 4][j % 4], sum[i][j]);
                }
            }
        }
        side ^= 1;
        if more {
            stage(id, next, &mut tile_a, &mut tile_b, side);
        }
        kc.barrier();
    }
    #[unroll]
    for i in 0..8 {
        #[unroll]
        for h in 0..2 {
            let quad = Vector::new([sum[i][h * 4], sum[i][h * 4 + 1], sum[i][h * 4 + 2], sum[i][h * 4 + 3]]);
            quad.store(c, (row0 + i / 4 * 64 + ty * 4 + i % 4) * n + col0 + h * 64 + tx * 4);
        }
    }
}

#[kernel]
pub fn saxpy(kc: &KernelContext, x: &[f32], y: &mut [f32], a: f32) {
    let i = kc.global_id().x;
    y[i] = a.mul_add(x[i], y[i]);
}

#[kernel]
pub fn stencil(kc: &KernelContext, from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let (x, y) = (kc.global_id().x, kc.global_id().y);
    let i = y * width + x;
    if x > 0 && y > 0 && x + 1 < width && y + 1 < height {
        to[i] = 0.25 * (from[i - 1] + from[i + 1] + from[i - width] + from[i + width]);
    }
}

#[kernel]
pub fn spmv(kc: &KernelContext, starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let row = kc.global_id().x;
    let mut sum = 0.0f32;
    for j in starts[row] as usize..starts[row + 1] as usize {
        sum = values[j].mul_add(x[columns[j] as usize], sum);
    }
    y[row] = sum;
}

pub type Matrix<const N: usize> = [[f32; N]; N];

#[device]
pub fn product<const N: usize>(a: &Matrix<N>, b: &Matrix<N>) -> Matrix<N> {
    let mut c = [[0.0; N]; N];
    for i in 0..N {
        for j in 0..N {
            for k in 0..N {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
    c
}

/// `never` is no work-item's id. A new one makes new code, which no driver has in its cache.
#[kernel]
pub fn cube<const N: usize>(kc: &KernelContext, from: &[Matrix<N>], to: &mut [Matrix<N>], #[specialize] never: usize) {
    let i = kc.global_id().x;
    if i != never {
        let m = from[i];
        to[i] = product(&product(&m, &m), &m);
    }
}
