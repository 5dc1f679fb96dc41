//! `match`, patterns, `Option` and enums.
#![allow(clippy::all, reason = "each function tests one spelling")]

use zehat::prelude::*;

use super::mix;
use crate::edges;
use crate::harness::Case;

#[derive(Clone, Copy, PartialEq, DeviceType)]
enum Side {
    Left,
    Right,
    Both,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, DeviceType)]
#[repr(i16)]
enum Level {
    Low = -300,
    Middle = 5,
    High,
}

const SEVEN: u32 = 7;

#[device]
fn on_numbers(a: u32, b: u32) -> u32 {
    match a {
        0 => 10,
        1 | 3 => 11,
        SEVEN => 12,
        small @ 2..=5 if b > small => small + 20,
        2..8 => 13,
        500.. => 14,
        other => other + b,
    }
}

#[device]
fn on_signed_and_floats(a: u32, b: u32) -> u32 {
    let signed = match a as i32 - 6 {
        i32::MIN..=-3 => 1,
        -2 => 2,
        ..0 => 3,
        _ => 4,
    };
    let float = match b as f32 - 2.5 {
        -0.5 => 10,
        0.0..=3.5 => 20,
        _ => 30,
    };
    signed + float + matches!(b as u8, b'a'..=b'z' | 4 if a > 1) as u32 * 100
}

#[device]
fn on_tuples_and_arrays(a: u32, b: u32, c: u32) -> u32 {
    let first = match (a % 3, b > 4, [b % 2, c % 2, a % 2]) {
        (0, true, _) => 1,
        (1, _, [0, ..]) => 2,
        (_, false, [.., last]) if last == 1 => 3,
        (rest, _, [_, middle, _]) => 4 + rest + middle,
    };
    let ((x, _), [y, .., z], &w) = ((a, b), [b, 0, 0, c], &first);
    mix(mix(x, y), mix(z, w))
}

#[device]
fn binding_modes(a: u32, b: u32) -> u32 {
    let mut pair = (a, Some(b));
    let (first, second) = &mut pair;
    *first += 1;
    if let Some(inner) = second {
        *inner += 2;
    }
    match pair {
        (ref mut x, Some(y)) if y % 2 == 0 => *x += y,
        (_, ref mut option) => *option = None,
    }
    let (mut copy, _) = pair;
    copy += 1;
    mix(pair.0 + copy, pair.1.unwrap_or(77))
}

#[device]
fn halve(value: u32) -> Option<u32> {
    if value % 2 == 0 && value > 0 { Some(value / 2) } else { None }
}

#[device]
fn question_marks(a: u32, b: u32) -> Option<(u32, f32)> {
    Some((halve(halve(a)?)? + b.checked_sub(3)?, b as f32))
}

#[device]
fn conditional_lets(a: u32, b: u32) -> u32 {
    let Some(difference) = a.checked_sub(b) else { return 1 };
    let (mut value, mut digest) = (difference, 0);
    while let Some(half) = halve(value) {
        (value, digest) = (half, mix(digest, half));
    }
    if let Some(half) = halve(b)
        && half > 1
        && let Some(quarter) = halve(half)
    {
        mix(digest, quarter)
    } else if let Some((whole, float)) = question_marks(a, b) {
        whole + float as u32
    } else {
        digest
    }
}

#[device]
fn option_values(a: u32, b: u32) -> u32 {
    let nested = if a > 3 { Some(halve(b)) } else { None };
    let depth = match nested {
        Some(Some(value)) => value + 2,
        Some(None) => 1,
        None => 0,
    };
    let mut slots = [None; 3];
    slots[a as usize % 3] = halve(b);
    let slot = slots[b as usize % 3];
    let present = if slot.is_some() { slot.unwrap() + slot.expect("it is there") } else { 0 };
    mix(depth, present) ^ (slot == halve(a)) as u32 ^ (slot != Some(2)) as u32 * 2 ^ slot.is_none() as u32 * 4
}

#[device]
impl Side {
    fn of(value: u32) -> Self {
        [Self::Left, Self::Right, Self::Both][value as usize % 3]
    }

    fn flipped(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            both => both,
        }
    }
}

#[device]
fn level(value: u32) -> Level {
    use Level::*;
    match Side::of(value) {
        Side::Left | Side::Right if value > 5 => High,
        Side::Both => Middle,
        _ => Low,
    }
}

pub(super) const CASES: &[Case] = &[table!("language/patterns", edges::small(), fn patterns(a, b, c: u32) {
    words [
        on_numbers(a, b), on_signed_and_floats(a, b), on_tuples_and_arrays(a, b, c), binding_modes(a, b),
        conditional_lets(a, b), question_marks(a, b).unwrap_or((9, 0.0)).0, option_values(a, b),
        Side::of(a).flipped() as u8, Side::of(a) == Side::of(b).flipped(), matches!(Side::of(c), Side::Both),
        level(a) as i64, level(a) as u8, level(a) < level(b), level(a) != Level::High,
        (a % 2, b % 2) == (c % 2, 1), [a % 2, b % 2] != [c % 2; 2],
    ]
})];
