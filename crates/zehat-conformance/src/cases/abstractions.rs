//! Closures, traits and enums with fields, where neighbouring work-items take different ways.
#![allow(clippy::all, reason = "each row tests one spelling")]

use zehat::prelude::*;

use super::mix;
use super::shown::{after, show};
use crate::edges;
use crate::harness::Case;

#[derive(Clone, Copy, PartialEq, PartialOrd, DeviceType)]
enum Shape {
    Dot,
    Square(u32),
    Frame { sides: [u8; 2], hole: Option<u16> },
}

#[device]
fn shape(x: u32) -> Shape {
    match x % 4 {
        0 => Shape::Dot,
        1 => Shape::Square(x),
        kind => Shape::Frame { sides: [x as u8, 3], hole: (kind == 2).then_some(x as u16 % 3) },
    }
}

#[device]
trait Area {
    const CORNERS: u32 = 4;

    fn area(&self) -> u32;

    fn score(&self) -> u32 {
        self.area() * Self::CORNERS
    }
}

#[device]
impl Area for Shape {
    fn area(&self) -> u32 {
        match *self {
            Self::Dot => 0,
            Self::Square(side) => side * side,
            Self::Frame { sides: [w, h], hole: Some(hole @ 1..) } => u32::from(w) * u32::from(h) + u32::from(hole),
            Self::Frame { sides: [w, _], .. } => w.into(),
        }
    }
}

#[device]
impl Area for u32 {
    const CORNERS: u32 = 2;

    fn area(&self) -> u32 {
        self + 1
    }
}

#[device]
fn total<T: Area>(items: &[T]) -> u32 {
    items.iter().map(|item| item.score()).sum()
}

#[device]
fn counter(mut next: u32, step: u32) -> impl FnMut() -> u32 {
    move || {
        next += step;
        next
    }
}

#[device]
fn repeated(turns: u32, mut action: impl FnMut() -> u32) -> u32 {
    (0..turns).fold(0, |digest, _| mix(digest, action()))
}

#[device]
fn grown(a: u32, b: u32) -> u32 {
    let mut shapes = [shape(a), shape(b), Shape::Dot];
    for turn in 0..b % 5 {
        match &mut shapes[(a + turn) as usize % 3] {
            Shape::Square(side) if *side < 6 => *side += turn,
            Shape::Frame { hole: hole @ None, .. } => *hole = Some(turn as u16),
            other => *other = shape(turn),
        }
    }
    total(&shapes)
}

pub(super) const CASES: &[Case] = &[
    table!("language/abstractions", edges::small(), fn abstractions(a, b, c: u32, data) {
        words [
            repeated(a % 5, counter(b, c)), after(b, |sum| repeated(a % 4, || { *sum += c; *sum })),
            after([a, b], |pair| { let picked = if c % 2 == 0 { &mut pair[0] } else { &mut pair[1] }; (|| *picked += 1)() }),
            (|x| { if x > b { return x - b; } data[x as usize % 100] })(a),
            shape(a).score(), total(&data[100..][..a as usize % 5]), grown(a, b),
            shape(a) == shape(b), show(shape(a).partial_cmp(&shape(b))),
            (a..a + b % 6).map(shape).find(|shape| matches!(shape, Shape::Frame { .. })).map_or(1, |shape| shape.area()),
        ]
    }),
];
