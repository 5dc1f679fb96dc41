//! Helpers, references, generics and constants.
#![allow(clippy::all, reason = "each function tests one spelling")]

use zehat::prelude::*;

use super::mix;
use crate::edges;
use crate::harness::Case;

mod nested {
    #[zehat::device]
    pub fn triple(value: u32) -> u32 {
        super::mix(0, 3 * value)
    }
}

use nested::triple as renamed;

#[device]
fn order(low: &mut u32, high: &mut u32) {
    if *low > *high {
        std::mem::swap(low, high);
    }
}

#[device]
fn by_reference(a: u32, b: u32, c: u32) -> u32 {
    let (mut x, mut pair, mut cells) = (a, (b, 0.0f32), [c, 4]);
    order(&mut x, &mut pair.0);
    order(&mut pair.0, &mut cells[a as usize % 2]);
    let twice = &&x;
    mix(mix(**twice, pair.0), mix(cells[0], cells[1]))
}

#[device]
fn greatest(cells: &mut [u32]) -> &mut u32 {
    let mut best = 0;
    for at in 1..cells.len() {
        if cells[at] > cells[best] {
            best = at;
        }
    }
    &mut cells[best]
}

#[device]
fn returned_reference(a: u32, b: u32, c: u32) -> u32 {
    let mut cells = [a, b, c];
    *greatest(&mut cells) = 1;
    *greatest(&mut cells[1..]) += 10;
    mix(mix(cells[0], cells[1]), cells[2])
}

/// Which variable or array a reference points into is known only when it runs.
#[device]
fn chosen_reference(a: u32, b: u32) -> u32 {
    let (mut x, mut y, mut short, mut long) = (a, b, [1; 2], [2; 3]);
    let target = if a < b { &mut x } else { &mut y };
    *target += 100;
    let cells: &mut [u32] = if a % 2 == 0 { &mut short } else { &mut long };
    cells[cells.len() - 1] = b;
    mix(mix(x, y), mix(short[1], long[2]))
}

#[device]
fn changes_its_copy(mut cells: [u32; 3], at: usize) -> [u32; 3] {
    cells[at] += 1;
    cells
}

#[device]
fn by_value(a: u32, b: u32) -> u32 {
    let before = [a, b, 3];
    let after = changes_its_copy(changes_its_copy(before, a as usize % 3), b as usize % 3);
    mix(before[0] + 2 * before[1], after[0] + 2 * after[1] + 3 * after[2])
}

#[device]
fn horner<T: Scalar, const N: usize>(coefficients: &[T; N], x: T) -> T {
    let mut sum = T::ZERO;
    for i in (0..N).rev() {
        sum = sum.mul_add(x, coefficients[i]);
    }
    sum
}

#[device]
fn gcd<T: Int>(mut a: T, mut b: T) -> T {
    while b != T::ZERO {
        (a, b) = (b, a.wrapping_rem(b));
    }
    a
}

#[device]
fn scramble<T>(a: T, count: u32) -> T
where
    T: Int,
{
    let rotated = a.wrapping_mul(a).rotate_left(count) ^ (a >> 1) ^ T::MAX.saturating_sub(a);
    rotated.abs().pow(3).checked_add(a).unwrap_or(T::MIN).wrapping_add(T::BITS.cast()).max(T::LOWEST)
}

#[device]
fn soften<T: Float>(x: T) -> T {
    let bits = (x * 0.25f32.cast()).floor().to_bits();
    T::from_bits(bits).abs().min(T::HIGHEST) - (-x).max(T::EPSILON)
}

#[device]
fn filled<const N: usize, const STEP: u32, const DOWN: bool>(first: u32) -> [u32; N] {
    let mut cells = [first; N];
    for i in 1..N {
        cells[if DOWN { N - 1 - i } else { i }] += STEP * i as u32;
    }
    cells
}

const fn crc_table() -> [u32; 256] {
    let (mut table, mut step) = ([0; 256], 0);
    while step < 256 * 8 {
        let value = if step % 8 == 0 { step as u32 / 8 } else { table[step / 8] };
        table[step / 8] = (value >> 1) ^ (value & 1) * 0xedb8_8320;
        step += 1;
    }
    table
}

const CRC: [u32; 256] = crc_table();
const WEIGHTS: [[f32; 3]; 2] = [[0.25, -0.0, f32::INFINITY], [1e-40, 2.0, 0.1]];
const PAIRS: [(u8, i64, bool); 3] = [(1, -1, true), (200, i64::MIN, false), (3, 1 << 40, true)];
const PRIMES: &[u16] = &[2, 3, 5, 7, 11];
static SQUARES: [i8; 4] = [0, -1, -4, -9];

#[device]
fn crc(word: u32) -> u32 {
    const START: u32 = !0;
    let mut crc = START;
    for byte in word.to_le_bytes() {
        crc = CRC[(crc as u8 ^ byte) as usize] ^ (crc >> 8);
    }
    !crc
}

#[device]
fn copied_table(a: u32) -> i64 {
    let mut pairs = PAIRS;
    pairs[a as usize % 3].1 = 5;
    let mut sum = 0;
    for (small, large, counts) in pairs {
        sum += if counts { large } else { small.into() };
    }
    sum + PAIRS[a as usize % 3].0 as i64
}

pub(super) const CASES: &[Case] = &[
    table!("language/helpers", edges::small(), fn helpers(a, b, c: u32) {
        words [
            nested::triple(a), renamed(b), by_reference(a, b, c), returned_reference(a, b, c), chosen_reference(a, b),
            by_value(a, b),
        ]
    }),
    table!("language/generics", edges::small(), fn generics(a, b, c: u32) {
        words [
            horner(&[a as i8, b as i8, 3], c as i8), horner::<u64, 2>(&[a.into(), 1 << 60], b.into()),
            gcd(a, b), gcd(-(a as i16), b as i16), scramble(a as i8, b), scramble(u64::from(a) << 50, b),
            filled::<4, 3, true>(a)[b as usize % 4], filled::<{ 2 + 3 }, 7, false>(a)[b as usize % 5],
        ]
        floats [
            horner(&[0.1, a as f32, -3.0], b as f32), horner(&[f16::ONE, a.cast()], c.cast()),
            soften(a as f32 - 5.5),
        ]
    }),
    table!("language/constants", edges::small(), fn constants(a, b, c: u32) {
        words [
            crc(a), CRC[255], PAIRS[a as usize % 3].1, PAIRS[b as usize % 3].2, copied_table(a), PRIMES.len(),
            PRIMES[a as usize % PRIMES.len()], SQUARES[a as usize % 4], b"bytes"[a as usize % 5],
            size_of::<(u32, u64)>(), const { 6 * 7 }, u16::default(), 1u64 << 40, 0.9 as u8, -1i32 as u64,
        ]
        floats [WEIGHTS[a as usize % 2][b as usize % 3], std::f32::consts::PI, f32::NAN, 16_777_217 as f32, f16::MAX]
    }),
];
