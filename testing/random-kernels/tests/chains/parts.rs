//! What the generated programs use.
#![allow(dead_code, reason = "a few seeds may not use it all")]

pub use std::iter;

pub use zehat::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
pub enum Token {
    Blank,
    One(u32),
    Two { left: u32, right: Option<u8> },
}

#[device]
impl Token {
    pub fn of(x: u32) -> Self {
        match x % 5 {
            0 => Self::Blank,
            1 | 2 => Self::One(x),
            kind => Self::Two { left: x / 2, right: (kind == 3).then_some(x as u8) },
        }
    }

    pub fn value(self) -> Option<u32> {
        if let Self::One(x) | Self::Two { left: x, .. } = self { Some(x) } else { None }
    }
}

#[device]
pub trait Weighed {
    fn weight(&self) -> u32;

    fn doubled(&self) -> u32 {
        2 * self.weight()
    }

    fn joined(&self, next: u32) -> u32 {
        self.weight() * 31 + next + 1
    }
}

#[device]
impl Weighed for u32 {
    fn weight(&self) -> u32 {
        *self
    }
}

#[device]
impl<T: Weighed> Weighed for Option<T> {
    fn weight(&self) -> u32 {
        self.as_ref().map_or(0, |value| value.joined(0))
    }
}

#[device]
impl Weighed for Token {
    fn weight(&self) -> u32 {
        match *self {
            Self::Two { left, right: Some(right) } => left.joined(right.into()),
            other => other.value().weight(),
        }
    }

    fn doubled(&self) -> u32 {
        self.weight() + 7
    }
}

#[device]
pub fn total(items: impl IntoIterator<Item = u32>) -> u32 {
    items.into_iter().fold(1, |digest: u32, item| digest.joined(item))
}

#[device]
pub fn call(test: impl Fn(u32) -> bool, value: u32) -> bool {
    test(value)
}

#[device]
pub fn repeated(turns: usize, action: impl FnMut(u32) -> u32) -> u32 {
    total((0..turns as u32).map(action))
}

/// The numbers from the first up to the second.
#[derive(DeviceType)]
pub struct Stairs(pub u32, pub u32);

#[device]
impl Iterator for Stairs {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let next = self.0 + 1;
        (self.0 < self.1).then(|| std::mem::replace(&mut self.0, next))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0..self.1).size_hint()
    }
}

#[device]
impl DoubleEndedIterator for Stairs {
    fn next_back(&mut self) -> Option<u32> {
        if self.0 >= self.1 {
            return None;
        }
        self.1 -= 1;
        Some(self.1)
    }
}

#[device]
impl ExactSizeIterator for Stairs {}

/// Gives more after its first `None`.
#[derive(DeviceType)]
pub struct Flicker(pub u32);

#[device]
impl Iterator for Flicker {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 += 1;
        (self.0 & 3 != 0).then_some(self.0)
    }
}
