//! The methods of `Option`, `Result` and `Ordering`, on each variant, and the comparisons.
#![allow(clippy::all, reason = "each row tests one spelling")]

use std::cmp::{self, Reverse};
use std::mem;

use zehat::prelude::*;

use super::shown::{after, show, show_all};
use crate::edges;
use crate::harness::Case;

#[device]
fn option(x: u32) -> Option<u32> {
    if x % 3 == 0 { None } else { Some(x) }
}

#[device]
fn result(x: u32) -> Result<u32, usize> {
    if x % 3 == 0 { Err(x as usize) } else { Ok(x) }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, DeviceType)]
struct Pair(u32, u32);

#[device]
fn extremes<T: Ord + Copy>(a: T, b: T, c: T) -> [T; 3] {
    [a.min(b), a.max(b), if a.cmp(&b).is_le() { c.clamp(a, b) } else { c }]
}

pub(super) const CASES: &[Case] = &[
    table!("core/options", edges::small(), fn options(a, b, c: u32) {
        let (x, y) = (option(a), option(b));
        words [
            x.is_some_and(|x| x > b), x.is_none_or(|x| x > b), x.unwrap_or_else(|| b), x.unwrap_or_default(),
            x.map_or(b, |x| x + 1), x.map_or_else(|| b, |x| x + 1), show((x.ok_or(b), x.ok_or_else(|| c))),
            show((x.and(y), x.and_then(|x| option(x + b)))), show((x.or(y), x.or_else(|| y))), show(x.xor(y)),
            show(x.filter(|x| *x > b)), show((x.zip(y), x.zip(y).unzip())), show(x.map(|_| y).flatten()),
            show(x.map(|_| result(b)).transpose()), show((x.as_ref().copied(), x.as_ref().cloned())),
            show(x.as_ref().as_deref()), show_all(x.iter().chain(&y)), after(c, |seen| x.inspect(|x| *seen += x)),
            after(x, |x| x.take()), after(x, |x| x.replace(b)), after(x, |x| x.take_if(|x| { *x += 1; *x > b })),
            after(x, |x| *x.insert(b) += 1), after(x, |x| *x.get_or_insert(b) += 1),
            after(x, |x| *x.get_or_insert_with(|| b) += 1), after(x, |x| *x.get_or_insert_default() += 1),
            after(x, |x| x.as_mut().as_deref_mut().map(|x| *x += 1)), after(x, |x| x.iter_mut().for_each(|x| *x += 1)),
            after(x, |x| mem::take(x)), after(x, |x| mem::replace(x, y)),
        ]
    }),
    table!("core/results", edges::small(), fn results(a, b, c: u32) {
        let (x, y) = (result(a), result(b));
        words [
            x.is_ok_and(|x| x > b), x.is_err_and(|x| x > 0), show((x.ok(), x.err())), show(x.as_ref()),
            show((x.map(|x| x + b), x.map_err(|x| x > 3))), x.map_or(b, |x| x + 1), x.map_or_else(|x| x as u32, |x| x + b),
            show((x.and(y), x.and_then(|x| result(x + b)))), show((x.or(y), x.or_else(|x| result(x as u32 + b)))),
            x.unwrap_or_else(|x| x as u32 + b), x.unwrap_or_default(), if x.is_err() { x.unwrap_err() } else { 1 },
            show((x.as_ref().copied(), x.as_ref().cloned())), show(x.as_ref().as_deref()),
            show(x.map(|_| option(b)).transpose()), show_all(x.iter().chain(&y).copied().chain(x)),
            after(c, |seen| x.inspect(|x| *seen += x).inspect_err(|_| *seen += 1000)),
            after(x, |x| x.as_mut().map_err(|x| *x += 1).as_deref_mut().map(|x| *x += 2).is_ok()),
            after(x, |x| x.iter_mut().for_each(|x| *x += 1)),
            show(([x, y].into_iter().sum::<Result<u32, usize>>(), [x, y].into_iter().product::<Result<u32, usize>>())),
            show(([a, b].map(option).into_iter().sum::<Option<u32>>(), (a..b.min(a + 3)).map(option).product::<Option<u32>>())),
        ]
    }),
    table!("core/orderings", edges::small(), fn orderings(a, b, c: u32) {
        let (order, p, q) = (a.cmp(&b), Pair(a % 2, b), Pair(b % 2, c));
        let (low, nan) = (a.min(b), a as f32 * if b == 0 { f32::NAN } else { 1.0 });
        words [
            show([order.is_eq(), order.is_ne(), order.is_lt(), order.is_le(), order.is_gt(), order.is_ge()]),
            show([order.reverse(), order.then(b.cmp(&c)), order.then_with(|| c.cmp(&a)), order.max(b.cmp(&c))]),
            show([a.eq(&b), a.ne(&b), a.lt(&b), a.le(&b), a.gt(&b), a.ge(&b)]),
            show([nan.eq(&nan), nan.ne(&nan), nan.le(&3.0), nan.ge(&3.0)]), show(nan.partial_cmp(&3.0)),
            show([p.eq(&q), p.lt(&q), [a, b].ge(&[b, c])]), show((p.cmp(&q), p.partial_cmp(&q))),
            show((Reverse(a).cmp(&Reverse(b)), [Reverse(a) < Reverse(b), Reverse(p) == Reverse(q)])), Reverse(a).max(Reverse(b)).0,
            show(((a, c).min((b, a)), [a, c].max([b, a]))), show(option(c).clamp(None, option(a))), show(result(a).min(result(b))),
            p.min(q).1, p.max(q).1, Pair(a % 2, a).clamp(p.min(q), p.max(q)).1,
            show(extremes(a, b, c)), show(extremes(p, q, Pair(1, low)).map(|pair| pair.1)),
            cmp::min_by(a, b, |a, b| (a % 2).cmp(&(b % 2))), cmp::max_by(a, b, |a, b| (a % 2).cmp(&(b % 2))),
            cmp::min_by_key(a, b, |x| x % 2), cmp::max_by_key(a, b, |x| x % 2), show([a, b, c].into_iter().max_by(Ord::cmp)),
        ]
    }),
];
