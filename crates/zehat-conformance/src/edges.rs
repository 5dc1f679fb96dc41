//! Operands: the values at which arithmetic goes wrong, and a seeded scatter of ordinary ones.

use zehat::{Float, Int, Scalar};

/// The `index`th output of SplitMix64, so that every run sees the same operands.
pub(crate) fn noise(index: usize) -> u64 {
    let mut bits = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Every pair of `pairs`, then each of `singles`. The missing operands are drawn from the same list.
fn combine<T: Copy>(pairs: &[T], singles: &[T]) -> Vec<[T; 3]> {
    let draw = |from: &[T], seed: usize| from[noise(seed) as usize % from.len()];
    let both = pairs.iter().flat_map(|&a| pairs.iter().map(move |&b| (a, b)));
    let both = both.enumerate().map(|(at, (a, b))| [a, b, draw(pairs, at)]);
    let one = singles.iter().enumerate().map(|(at, &a)| [a, draw(singles, 2 * at), draw(singles, 2 * at + 1)]);
    both.chain(one).collect()
}

pub(crate) fn ints<T: Int>() -> Vec<[T; 3]> {
    let (bits, root) = (i64::from(T::BITS), 1 << (T::BITS / 2));
    let plain = [0, 1, 2, 3, 7, -1, -2, -7, bits - 1, bits, bits + 1, root - 1, root, 0x5a5a_5a5a_5a5a_5a5a];
    let half = T::MAX >> 1;
    let limits = [T::MIN, T::MIN + T::ONE, T::MAX - T::ONE, T::MAX, half, half + T::ONE];
    let pairs = Vec::from_iter(plain.map(i64::cast).into_iter().chain(limits));

    // Ties of each float format, their neighbours, and what a conversion in two steps would round twice.
    let ties = [8, 11, 24, 53].into_iter().flat_map(|precision| {
        let tops = [precision, 14, 30, 31, 62, 63].into_iter().filter(move |&top| top >= precision);
        tops.flat_map(move |top| [1, 3].map(|odd| (1u64 << top) + (odd << (top - precision))))
    });
    let ties = ties.flat_map(|tie| [tie - 1, tie, tie + 1, (tie + 1).wrapping_neg()]);
    let squares = [15, 181, 255, 46_340, 65_535, 3_037_000_499, u32::MAX.into()].map(|root: u64| root * root);
    let squares = squares.into_iter().flat_map(|square| [square - 1, square]);
    let scatter = (0..96).map(|at| noise(at) >> (at % 3 * (at % 32)));
    let singles = ties.chain(squares).chain([65_519, 65_520]).chain(scatter);
    combine(&pairs, &Vec::from_iter(singles.map(u64::cast)))
}

/// The bits of integers of 128 bits.
pub(crate) fn wides<T: Copy>(from_bits: fn(u128) -> T) -> Vec<[T; 3]> {
    let (half, top) = (1 << 64, 1 << 127);
    let sizes = [1, 2, 7, 64, 128, half / 2, half - 1, half, half + 1, top - 1, u128::MAX / 3];
    let pairs = sizes.into_iter().flat_map(|size: u128| [size, size.wrapping_neg()]).chain([0, top]);

    let ties = [24, 53]
        .into_iter()
        .flat_map(|precision| [64, 65, 100, 126, 127].map(|top| (1 << top) + (1 << (top - precision))));
    let turns = ties.chain([10u128.pow(19), 10u128.pow(38), (half - 1) * (half - 1)]);
    let scatter = (0..96).map(|at| (u128::from(noise(at)) << 64 | u128::from(noise(at + 96))) >> (at % 3 * (at % 64)));
    let singles = turns.flat_map(|turn| [turn - 1, turn, turn + 1, turn.wrapping_neg()]).chain(scatter);
    combine(&Vec::from_iter(pairs.map(from_bits)), &Vec::from_iter(singles.map(from_bits)))
}

pub(crate) fn floats<T: Float>() -> Vec<[T; 3]> {
    let step = |value: T, by: i64| T::from_bits(value.to_bits().cast::<i64>().wrapping_add(by).cast());
    let limits = [step(T::ZERO, 1), step(T::MIN_POSITIVE, -1), T::MIN_POSITIVE, step(T::ONE, 1), T::MAX, T::INFINITY];
    let sizes = [0.0, 0.1, 0.5, 1.0, 2.0, 3.0, 7.5].map(f64::cast).into_iter().chain(limits);
    let pairs = Vec::from_iter(sizes.flat_map(|size| [size, -size]).chain([T::NAN, -T::NAN]));

    // Where a rounding, a cast to an integer, or a conversion to a narrower float changes its mind.
    let powers = [-149, -133, -126, -25, -24, -14, 7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127];
    let ties = [0.5, 1.0, 1.5, 2.5, 257.0, 259.0, 2049.0, 2051.0, 65_504.0, 65_520.0, 16_777_217.0, 8_388_607.5];
    let thresholds = [std::f64::consts::FRAC_PI_2, std::f64::consts::PI, 88.722_84, 103.972, 709.782_712_893_384, 1e22];
    let turns = powers.map(|power| 2f64.powi(power)).into_iter().chain(ties).chain(thresholds);
    let turns = turns.flat_map(|turn| [-1, 0, 1].map(|by| step(turn.cast(), by))).flat_map(|size| [size, -size]);
    let scatter = (0..192).map(|at| (noise(at) as i64 as f64 / 2f64.powi(66 - at as i32 % 12)).cast());
    let any = (0..64).map(|at| T::from_bits(noise(at).cast())).filter(|value| !value.is_nan());

    let mut operands = combine(&pairs, &Vec::from_iter(turns.chain(scatter).chain(any)));
    // A product that is fused with this sum leaves its rounding error.
    operands.extend([0.1, 1.7, 12_345.678].map(f64::cast::<T>).map(|a| [a, a, -(a * a)]));
    operands
}

/// The bits of a 16-bit float with `fraction` bits after its point.
pub(crate) fn halves<T: Copy>(from_bits: fn(u16) -> T, fraction: u32) -> Vec<[T; 3]> {
    let (normal, infinity) = (1 << fraction, 0x7fff >> fraction << fraction);
    let one = 0x3fff >> fraction << fraction;
    let sizes = [0, 1, normal - 1, normal, one - 1, one, one + 1, 0x4248, infinity - 1, infinity, 0x7fff];
    let pairs = Vec::from_iter(sizes.into_iter().flat_map(|size| [size, size | 0x8000]).map(from_bits));
    let any = (0..256).map(|at| noise(at) as u16).filter(|bits| bits & 0x7fff <= infinity);
    let near_one = (0..128).map(|at| one - 4 * normal + noise(at) as u16 % (12 * normal));
    combine(&pairs, &Vec::from_iter(any.chain(near_one).map(from_bits)))
}

/// Below 1,000, for programs whose arithmetic should not overflow.
pub(crate) fn small() -> Vec<[u32; 3]> {
    combine(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 13], &Vec::from_iter((0..57).map(|at| noise(at) as u32 % 1000)))
}
