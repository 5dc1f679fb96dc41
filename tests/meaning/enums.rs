//! Enums with fields, and the patterns that take them apart.

use zehat::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, DeviceType)]
#[repr(u8)]
enum Figure {
    Circle(u32) = 7,
    Empty = 2,
    Box { width: u32, height: u32 },
    Line { width: u32, dashes: [u8; 2] },
}

#[device]
impl Figure {
    fn pick(a: u32, b: u32) -> Self {
        match a % 4 {
            0 => Self::Empty,
            1 => Self::Circle(b),
            2 => Self::Box { height: a, width: b },
            _ => Figure::Line { width: b, dashes: [1, a as u8] },
        }
    }

    fn size(&self) -> u32 {
        match *self {
            Self::Empty => 1,
            Self::Circle(0) => 2,
            Self::Box { width, height } if width == height => 3,
            Self::Circle(width) | Self::Box { width, .. } => 10 * width,
            Self::Line { dashes: [_, last], width } => width + last as u32,
        }
    }
}

#[derive(DeviceType)]
enum Either<L, R> {
    Left(L),
    Right(R),
    Neither,
}

#[device]
fn choose<L, R>(which: u32, left: L, right: R) -> Either<L, R> {
    let mut chosen = Either::Neither;
    if which % 3 == 1 {
        chosen = Either::Left(left);
    } else if which % 3 == 2 {
        chosen = Either::Right(right);
    }
    chosen
}

/// The type of what it keeps is known only once the loop has been through.
#[device]
fn last_two<T: Copy>(items: &[T]) -> [Option<T>; 2] {
    let mut kept = [None; 2];
    for (at, item) in items.iter().enumerate() {
        if let Some(earlier) = kept[1] {
            kept[0] = Some(earlier);
        }
        kept[at.min(1)] = Some(*item);
    }
    kept
}

#[derive(DeviceType)]
struct Failure(u32);

#[device]
impl From<u8> for Failure {
    fn from(code: u8) -> Self {
        Self(code as u32 + 100)
    }
}

#[device]
fn half(x: u32) -> Result<u32, u8> {
    if x % 2 == 0 { Ok(x / 2) } else { Err(x as u8) }
}

#[device]
fn quarter(x: u32) -> Result<u32, u8> {
    half(half(x)?)
}

#[device]
fn both(a: u32, b: u32) -> Result<u32, Failure> {
    Ok(half(a)? + quarter(b)?)
}

cases! {
    fn variants_are_made_changed_and_matched(a, b) {
        let mut figures = [Figure::pick(a, b), Figure::pick(b, a), Figure::Empty];
        if let Figure::Circle(radius) | Figure::Line { width: radius, .. } = &mut figures[b as usize % 3] {
            *radius += 5;
        }
        figures.iter().fold(0, |sum, figure| sum * 1000 + figure.size() as u64)
    }

    fn derived_comparisons_go_by_discriminant(a, b) {
        let (p, q) = (Figure::pick(a, b), Figure::pick(b, 3));
        [p == q, p < q, p >= q, p == Figure::Empty].into_iter().fold(0, |bits, holds| bits * 2 + holds as u64)
    }

    fn a_variant_may_be_imported_under_any_name(a, b) {
        use Either::{Left as Right, Neither, Right as Left};
        use Result::{Err as Ok, Ok as Err};
        let made: Result<u32, u32> = if a > b { Ok(a) } else { Err(b) };
        let (Ok(x) | Err(x)) = made;
        match choose(a, &x, |y: u32| y + b) {
            Right(x) => *x as u64 + made.is_ok() as u64,
            Left(f) => f(100) as u64,
            Neither => 1000,
        }
    }

    fn generic_code_learns_types_from_values(a, b) {
        let [first, second] = last_two(&[(a, 1.5), (b, 2.5), (7, 3.5)][..a as usize % 4]);
        first.map(|(x, y)| x as u64 + y as u64).unwrap_or(50) * 1000 + second.map(|(x, _)| x as u64).unwrap_or(60)
    }

    fn errors_are_converted_on_their_way_up(a, b) {
        match both(a, b) {
            Ok(sum) => sum as u64 + half(4).expect("it is even") as u64,
            Err(Failure(code)) => code as u64 * 1000,
        }
    }

    fn a_guard_is_tried_with_each_alternative(a, b) {
        match (a, b) {
            (x, _) | (_, x) if x % 2 == 1 => x as u64,
            _ => 1000,
        }
    }

    fn the_rest_of_a_slice_has_a_name(a, b) {
        let (all, mut sum) = ([a, b, 3, 4, 5], 0);
        let [first, middle @ .., _] = all;
        let mut left = &all[..b as usize % 6];
        while let [head, tail @ ..] = left {
            (sum, left) = (sum * 10 + *head as u64, tail);
        }
        sum + (first * middle[a as usize % 3]) as u64
    }
}

#[test]
fn an_imported_variant_with_braces_needs_no_enum_before_it() {
    #[derive(DeviceType)]
    enum Source {
        Ramp { slope: u32 },
        Step { slope: u32 },
    }
    #[device]
    fn at(a: u32, b: u32) -> u64 {
        use Source::*;
        match if a < b { Ramp { slope: a } } else { Step { slope: b } } {
            Step { slope } => slope.into(),
            Ramp { slope } => u64::from(slope) + 1000,
        }
    }
    agrees!(at);
}
