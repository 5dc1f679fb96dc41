//! Iterators as values: what they give, what they call and in which order, and what is left of them.
#![allow(clippy::all, reason = "each row tests one spelling")]

use std::iter;
use std::ops::RangeInclusive;

use zehat::prelude::*;

use super::mix;
use super::shown::{Shown, after, show, show_all};
use crate::edges;
use crate::harness::Case;

/// A range that notes each item that it makes.
#[device]
fn watched(log: &mut u32, end: u32) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + '_ {
    (0..end).map(move |x| {
        *log = mix(*log, x);
        x
    })
}

/// Gives more after its first `None`.
#[device]
fn flickering(calls: &mut u32, period: u32) -> impl Iterator<Item = u32> + '_ {
    iter::from_fn(move || {
        *calls += 1;
        (*calls % period != 0).then_some(*calls)
    })
}

#[device]
fn four(mut items: impl Iterator<Item = u32>) -> u32 {
    (0..4).fold(0, |digest, _| mix(digest, show(items.next())))
}

/// Takes from the ends that the bits of `ends` name.
#[device]
fn drawn<I: DoubleEndedIterator<Item: Shown> + ExactSizeIterator>(mut items: I, ends: u32) -> u32 {
    (0..4).fold(0, |digest, turn| {
        let item = if ends >> turn & 1 == 0 { items.next() } else { items.next_back() };
        mix(digest, show((item, items.len())))
    })
}

#[derive(DeviceType)]
struct Countdown(u32);

#[device]
impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0 as usize, Some(self.0 as usize))
    }
}

#[device]
impl ExactSizeIterator for Countdown {}

pub(super) const CASES: &[Case] = &[
    table!("core/consumers", edges::small(), fn consumers(a, b, c: u32) {
        let (n, at) = (a % 7, b as usize % 9);
        let (x, y) = (&[a, b, c][..at % 4], &[a, c, c][..n as usize % 4]);
        words [
            show((0..n).try_fold(1u32, |sum, x| (x != b).then_some(sum * 2 + x))),
            show((0..n).try_rfold(1u32, |sum, x| if x == b { Err(sum) } else { Ok(sum * 2 + x) })),
            after(0, |log| watched(log, n).try_for_each(|x| if x == b { Err(x) } else { Ok(()) })),
            show((x.iter().cmp(y), x.iter().partial_cmp(y))), show([x.iter().eq(y), x.iter().ne(y)]),
            show([x.iter().lt(y), x.iter().le(y), x.iter().gt(y), x.iter().ge(y)]),
            show([x.iter().is_sorted(), x.iter().is_sorted_by(|p, q| p > q), x.iter().is_sorted_by_key(|x| x % 3)]),
            // None of these would end if it went through its items.
            (0..u64::MAX).nth(usize::MAX - at).unwrap_or(5), (u64::from(a)..=u64::MAX).last().unwrap(),
            (i64::MIN..i64::MAX).nth_back(usize::MAX / 2 + at).unwrap(), (a as usize..usize::MAX).count(),
            { let mut rest = 250 + n as u8 % 6..=255; let x = rest.nth(at); show((x.is_some(), (*rest.start() as u32, rest.len()))) },
            { let mut rest = RangeInclusive::new(2, n); show((rest.nth_back(at), rest.into_inner())) },
            { let mut rest = 2..n; show((rest.nth(at), rest.start)) },
            show((0..n).filter(|x| *x != b).chain(b..9).skip(1).size_hint()), show((b..).take_while(|x| *x < a).size_hint()),
            show((Countdown(n).len(), Countdown(n).zip(0..b).step_by(2).len())), show(Countdown(n).scan(0, |_, x| Some(x)).size_hint()),
            show((iter::successors(Some(a), |_| None).take(at).size_hint(), iter::once_with(|| a).last())),
        ]
    }),
    table!("core/adaptors", edges::small(), fn adaptors(a, b, c: u32) {
        let (n, count, period) = (a % 9, b as usize % 5, a % 3 + 2);
        words [
            after(0, |log| drawn(watched(log, n).step_by(count + 1), c)), after(0, |log| drawn(watched(log, n).skip(count), c)),
            after(0, |log| drawn(watched(log, n).take(count).rev().enumerate(), c)),
            after(0, |log| { let mut all = watched(log, n).peekable(); all.next_if_eq(&b); drawn(all, c) }),
            after(0, |calls| four(flickering(calls, period).skip(count))), after(0, |calls| four(flickering(calls, period).take(count))),
            after(0, |calls| four(flickering(calls, period).step_by(count + 1))), after(0, |calls| four(flickering(calls, period).fuse())),
            after(0, |calls| { let mut all = flickering(calls, period - 1).peekable(); all.next_if(|_| true); four(all) }),
            show_all((0..n).flat_map(|x| x..b % 5).filter_map(|x| (x != c).then_some(x)).skip_while(|x| *x < 1)),
        ]
    }),
];
