//! Ranges, iterators in `for`, and slices.
#![allow(clippy::all, reason = "each function tests one spelling")]

use zehat::prelude::*;

use super::mix;
use crate::edges;
use crate::harness::Case;

/// A digest of the items of each loop, in order. Each `for` is a row of the table.
macro_rules! loops {
    (|$a:ident, $b:ident, $data:ident| $($name:ident: for $item:pat in $items:expr => $value:expr;)*) => {$(
        #[device]
        #[allow(unused_variables)]
        fn $name($a: u32, $b: u32, $data: &[u32]) -> u32 {
            let mut digest = 0;
            for $item in $items {
                digest = mix(digest, ($value) as u32);
            }
            digest
        }
    )*};
}

loops! { |a, b, data|
    range: for i in a % 9..b % 11 => i;
    inclusive: for i in a % 9..=b % 11 => i;
    reversed: for i in (a % 9..b % 11).rev() => i;
    stepped: for i in (a % 9..b % 31).step_by(a as usize % 4 + 1) => i;
    stepped_then_reversed: for i in (a % 9..b % 31).step_by(3).rev() => i;
    reversed_then_stepped: for i in (a % 9..=b % 31).rev().step_by(4) => i;
    signed: for i in (-(a as i32 % 9)..b as i32 % 5).step_by(2) => i;
    up_to_the_maximum: for i in u8::MAX - a as u8 % 4..=u8::MAX => i;
    down_to_the_minimum: for i in (i64::MIN..=i64::MIN + i64::from(a % 4)).rev() => i;
    whole_type: for i in (i8::MIN..=i8::MAX).step_by(a as usize % 300 + 30) => i;
    step_past_the_maximum: for i in (u64::MAX - u64::from(a % 9)..u64::MAX).step_by(5) => i;
    huge_step: for i in (a..u32::MAX).step_by(usize::MAX - b as usize) => i;
    skipped_and_taken: for i in (0..12u32).skip(a as usize % 15).take(b as usize % 6) => i;
    unbounded: for (i, j) in (a..).zip(0..b % 5) => i * j;
    counted_range: for (n, i) in (a % 5..8).rev().enumerate() => n as u32 * 10 + i;

    items: for x in &data[a as usize % 50..55] => *x;
    copied: for x in data[..=a as usize % 30].iter().copied().rev() => x;
    counted: for (n, &x) in data[90..].iter().take(a as usize % 9).enumerate() => n as u32 * x;
    counted_then_reversed: for (n, x) in data[100..105].iter().enumerate().skip(a as usize % 7).rev() => n as u32 + *x;
    zipped: for (x, y) in data[100..][..a as usize % 7].iter().zip(&data[110..115]) => x * y;
    zipped_then_reversed: for (x, y) in data[100..104].iter().zip(data[..a as usize % 7].iter()).rev() => x + 2 * y;
    by_value: for (x, y) in [(a, 1), (b, 2), (7, 3)] => x * y;
    chunks: for run in data[100..100 + a as usize % 9].chunks(b as usize % 4 + 1) => run[0] + run.len() as u32;
    exact_chunks: for run in data[100..111].chunks_exact(a as usize % 4 + 1).rev() => run[run.len() - 1];
    windows: for run in data[100..100 + a as usize % 7].windows(3) => run[0] + 2 * run[2];
}

#[device]
fn digest(values: &[u32]) -> u32 {
    let mut digest = values.len() as u32;
    for &value in values {
        digest = mix(digest, value);
    }
    digest
}

#[device]
fn mutating_loops(a: u32, data: &[u32]) -> u32 {
    let mut cells = [1; 7];
    for (n, cell) in cells.iter_mut().enumerate() {
        *cell += n as u32 * a;
    }
    for (cell, x) in cells[a as usize % 7..].iter_mut().zip(&data[100..]) {
        *cell ^= x;
    }
    for cell in &mut cells {
        *cell += 1;
    }
    for run in cells.chunks_mut(3) {
        run[0] += run.len() as u32;
    }
    for run in cells.chunks_exact_mut(2) {
        run.swap(0, 1);
    }
    digest(&cells)
}

#[device]
fn mutating_methods(a: u32, b: u32, data: &[u32]) -> u32 {
    let (mut cells, at) = ([0; 8], a as usize % 9);
    cells.copy_from_slice(&data[100 + at..108 + at]);
    let (left, right) = cells.split_at_mut(at);
    if let (Some(x), Some(y)) = (left.last_mut(), right.first_mut()) {
        std::mem::swap(x, y);
    }
    if let Some(cell) = right.get_mut(b as usize) {
        *cell = 5000;
    }
    cells[at / 2..at / 2 + 2].fill(b);
    cells.as_mut_slice().swap(at % 8, b as usize % 8);
    // SAFETY: the array has eight cells.
    unsafe { *cells.get_unchecked_mut(at % 8) += *data.get_unchecked(at) };
    digest(cells.as_slice())
}

#[device]
fn nested_arrays(a: u32, b: u32) -> u32 {
    let mut grid = [[[0u8; 3]; 2]; 4];
    for (i, plane) in grid.iter_mut().enumerate() {
        for (j, row) in plane.iter_mut().enumerate() {
            *row = [i as u8, j as u8, a as u8];
        }
    }
    grid[a as usize % 4] = grid[b as usize % 4];
    grid[1][a as usize % 2][b as usize % 3] = 200;
    let mut digest = grid.len() as u32;
    for plane in grid {
        for [x, y, z] in plane {
            digest = mix(digest, u32::from_le_bytes([x, y, z, 0]));
        }
    }
    digest
}

#[device]
fn shrinking_slice(a: u32, data: &[u32]) -> u32 {
    let (mut rest, mut digest) = (&data[100..], 0);
    while rest.len() > 1 {
        let (left, right) = rest.split_at(rest.len() / 2);
        rest = if (right[0] + a) % 2 == 0 { left } else { right };
        digest = mix(digest, rest[0]);
    }
    digest
}

pub(super) const CASES: &[Case] = &[
    table!("language/ranges", edges::small(), fn ranges(a, b, c: u32, data) {
        words [
            range(a, b, data), inclusive(a, b, data), reversed(a, b, data), stepped(a, b, data),
            stepped_then_reversed(a, b, data), reversed_then_stepped(a, b, data), signed(a, b, data),
            up_to_the_maximum(a, b, data), down_to_the_minimum(a, b, data), whole_type(a, b, data),
            step_past_the_maximum(a, b, data), huge_step(a, b, data), skipped_and_taken(a, b, data),
            unbounded(a, b, data), counted_range(a, b, data),
        ]
    }),
    table!("language/iterators", edges::small(), fn iterators(a, b, c: u32, data) {
        words [
            items(a, b, data), copied(a, b, data), counted(a, b, data), counted_then_reversed(a, b, data),
            zipped(a, b, data), zipped_then_reversed(a, b, data), by_value(a, b, data), chunks(a, b, data),
            exact_chunks(a, b, data), windows(a, b, data), mutating_loops(a, data),
        ]
    }),
    table!("language/slices", edges::small(), fn slices(a, b, c: u32, data) {
        let part = &data[100..100 + a as usize % 5];
        words [
            data.len(), part.len(), part.is_empty(), data[data.len()..].len(), data[..].len(), digest(part),
            data.get(a as usize).copied().unwrap_or(1), *part.first().unwrap_or(&2), part.last().copied().unwrap_or(3),
            mutating_methods(a, b, data), nested_arrays(a, b), shrinking_slice(a, data),
        ]
    }),
];
