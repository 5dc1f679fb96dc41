//! Vectors of each width, in each kind of memory.

use zehat::prelude::*;

use crate::edges::noise;
use crate::harness::{Case, Checked, Feature, Harness, expect_all};

const GROUP: usize = 8;
const ITEMS: usize = 3 * GROUP;
/// The vectors that a work-item writes.
const RESULTS: usize = 6;
/// Odd, so that runs start at every alignment, and longer than the widest vector.
const STRIDE: usize = 19;

/// Small whole numbers keep every type from overflowing, and every float exact.
#[device]
fn arithmetic<T: Scalar, const N: usize>(x: Vector<T, N>, y: Vector<T, N>, item: usize, out: &mut [T]) {
    let (one, two) = (T::ONE, T::ONE + T::ONE);
    ((x + y) * two - y).store(out, 0);
    (x * y * two / Vector::splat(two)).mul_add(Vector::splat(one), x).store(out, STRIDE);
    (x.min(y) + x.max(y) * two).cast::<f32>().cast::<T>().store(out, 2 * STRIDE);

    let mut changed = Vector::new(y.to_array());
    changed += x;
    changed *= two;
    changed -= one;
    changed[item % N] = x[(item + 1) % N];
    changed[0] += x.sum();
    changed.0[N - 1] = x.dot(y);
    changed.store(out, 3 * STRIDE);

    let mut private = [T::ZERO; STRIDE];
    x.store(&mut private, item % 3);
    Vector::<T, N>::load(&private, item % 2).store(out, 4 * STRIDE);
}

#[kernel(local = [GROUP])]
fn vectors<T: Scalar, const N: usize>(kc: &KernelContext, numbers: &[T], whole: &mut [Vector<T, N>], out: &mut [T]) {
    let (item, place) = (kc.global_id().x, kc.local_id().x);
    let out = &mut out[item * RESULTS * STRIDE..][..RESULTS * STRIDE];
    let x = Vector::<T, N>::load(numbers, item);
    arithmetic(x, whole[item], item, out);
    whole[item] += x;

    let mut shared = kc.local::<T, { GROUP * STRIDE }>();
    x.store(&mut shared[..], place * STRIDE);
    kc.barrier();
    Vector::<T, N>::load(&shared[..], (place + 1) % GROUP * STRIDE + 1).store(out, 5 * STRIDE);
}

fn check<T: Scalar, const N: usize>(harness: &Harness<'_>) -> Checked {
    let number = |seed: usize| (noise(seed) % 2 + 1).cast::<T>();
    let numbers = Vec::from_iter((0..ITEMS + N - 1).map(number));
    let mut wholes =
        Vec::from_iter((0..ITEMS).map(|item| Vector(std::array::from_fn(|lane| number(item * 99 + lane)))));
    let mut expected = vec![77u8.cast::<T>(); ITEMS * RESULTS * STRIDE];
    let (mut whole, mut out) = (harness.buffer(&wholes)?, harness.buffer(&expected)?);
    harness.run(NdRange::d1(ITEMS), vectors::<T, N>(&harness.buffer(&numbers)?, &mut whole, &mut out))?;

    for (item, out) in expected.chunks_mut(RESULTS * STRIDE).enumerate() {
        let x = Vector::<T, N>::load(&numbers, item);
        arithmetic(x, wholes[item], item, out);
        wholes[item] += x;
        let neighbour = item / GROUP * GROUP + (item + 1) % GROUP;
        out[5 * STRIDE..][..N - 1].copy_from_slice(&numbers[neighbour + 1..][..N - 1]);
        out[5 * STRIDE + N - 1] = T::ZERO;
    }
    expect_all("the results", &out.to_vec()?, &expected)?;
    expect_all("the vector elements", &whole.to_vec()?, &wholes)
}

pub(super) const CASES: &[Case] = &[
    Case::new("vector/f32x4", check::<f32, 4>),
    Case::new("vector/i32x3", check::<i32, 3>),
    Case::new("vector/u8x16", check::<u8, 16>),
    Case::new("vector/f16x8", check::<f16, 8>),
    Case::new("vector/f64x2", check::<f64, 2>).needing(&[Feature::F64]),
    table!("vector/edges", crate::edges::floats::<f32>(), fn vector_edges(a, b, c: f32) {
        let (x, y) = (Vector::new([a, b, c]), Vector::new([c, a, b]));
        let (short, bytes) = (x.cast::<i16>(), x.cast::<u8>());
        words [
            short[0], bytes[0], short.cast::<u64>()[1],
            (short * short + 9)[0] => short[0].wrapping_mul(short[0]).wrapping_add(9),
            (-short)[0] => short[0].wrapping_neg(),
            bytes.sum() => bytes[0].wrapping_add(bytes[1]).wrapping_add(bytes[2]),
        ]
        floats [(x * y + x)[1], (-x)[0], x.mul_add(y, x)[1], x.sum(), x.dot(y), (2.0 - a * x)[1], x.floor().abs()[2]]
    }),
];
