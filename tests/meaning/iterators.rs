//! Iterators, with Rust's laziness and order. A `Log` shows each call of a closure.

use std::iter;

use zehat::prelude::*;

#[derive(DeviceType)]
struct Log(u64);

#[device]
impl Log {
    fn note(&mut self, x: u32) -> u32 {
        self.0 = self.0.wrapping_mul(31).wrapping_add(x as u64 + 1);
        x
    }
}

#[device]
fn digest(items: impl IntoIterator<Item = u32>) -> u64 {
    items.into_iter().fold(7, |hash: u64, x| hash.wrapping_mul(131).wrapping_add(x as u64))
}

/// Takes items from both ends.
#[device]
fn both_ends(mut items: impl DoubleEndedIterator<Item = u32>) -> u64 {
    let taken = [items.next_back(), items.next(), items.next_back()];
    digest(taken.map(|item| item.unwrap_or(999))).wrapping_add(digest(items))
}

#[device]
fn multiples(of: u32, x: &[u32]) -> impl Iterator<Item = u32> + '_ {
    x.iter().copied().filter(move |x| x % of == 0)
}

#[device]
fn doubles(count: u32) -> impl Iterator<Item = u64> {
    (0..4).map(|x| x << 40).take(count as usize)
}

#[derive(Clone, DeviceType)]
struct Countdown<T> {
    high: T,
    low: T,
}

#[device]
impl<T: Int> Iterator for Countdown<T> {
    type Item = T;

    fn next(&mut self) -> Option<Self::Item> {
        (self.high > self.low).then(|| {
            self.high -= T::ONE;
            self.high
        })
    }
}

#[device]
impl<T: Int> DoubleEndedIterator for Countdown<T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        if self.high <= self.low {
            return None;
        }
        self.low += T::ONE;
        Some(self.low - T::ONE)
    }
}

#[device]
fn countdown(high: u32) -> impl Iterator<Item = u32> {
    Countdown { high, low: 0 }
}

#[derive(DeviceType)]
struct Row([u32; 3]);

#[device]
impl<'a> IntoIterator for &'a Row {
    type Item = &'a u32;
    type IntoIter = std::slice::Iter<'a, u32>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

#[derive(Clone, Copy, DeviceType)]
struct Point(u32, u32);

#[device]
impl iter::Sum for Point {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        points.fold(Point(0, 0), |a, b| Point(a.0 + b.0, a.1 + b.1))
    }
}

cases! {
    fn sums_and_products(a, b) {
        let x = [a, b, 3];
        let dot: u32 = x.iter().zip(&x).map(|(p, q)| p * q).sum();
        let nothing = x[..0].iter().map(|&x| x as f32).sum::<f32>();
        let Point(p, q) = x.iter().map(|&x| Point(x, 1)).sum();
        (dot + x.iter().product::<u32>() + p * q) as u64 + nothing.to_bits() as u64
    }

    fn adaptors_in_a_chain(a, b) {
        let evens = (0..a % 20).filter(|x| x % 2 == 0).map(|x| x * 3).chain([b, 1]).enumerate();
        let steps = evens.flat_map(|(at, x)| (x..x + at as u32 % 3).rev()).skip_while(|x| *x < b).step_by(2);
        digest(steps.scan(0, |sum, x| { *sum += x; (*sum < 200).then_some(*sum) }).skip(1).take(5))
    }

    fn nothing_runs_until_it_is_asked_for(a, b) {
        let mut log = Log(0);
        let _unused = (0..a).map(|x| log.note(x));
        let first = (0..9).map(|x| log.note(x)).skip(b as usize % 4).step_by(2).take_while(|x| *x < a).count();
        let found = (0..).inspect(|x| { log.note(*x); }).filter_map(|x| (x > b).then_some(x * 2)).take(2).last();
        log.0 ^ first as u64 ^ (found.unwrap() as u64) << 8
    }

    fn from_the_back_rust_goes_through_what_is_cut_off(a, b) {
        let mut log = Log(0);
        let cut = digest((0..6).map(|x| log.note(x)).take(a as usize).rev());
        let skipped = digest((0..6).map(|x| log.note(x)).skip(b as usize).rev());
        let stepped = digest((0..a % 9).map(|x| log.note(x)).step_by(3).rev());
        log.0 ^ cut ^ skipped << 1 ^ stepped << 2
    }

    fn an_iterator_goes_on_where_it_was_left(a, b) {
        let x = [1, 2, 3, 4, 5, 6, 7, 8];
        let (mut plain, mut nested) = (x.iter().copied(), x.chunks(3).flatten().map(|x| x + b));
        let head = digest(plain.by_ref().take(a as usize % 4)) + nested.nth(a as usize % 5).unwrap() as u64;
        let at = plain.position(|x| x > b).unwrap_or(50) + plain.len();
        for x in &mut nested {
            if x % 3 == 0 {
                break;
            }
        }
        head ^ at as u64 ^ digest(plain) << 1 ^ digest(nested) << 2
    }

    fn both_ends_meet(a, b) {
        let n = a % 8;
        let ranges = both_ends(0..n) ^ both_ends(b..=n) << 1 ^ both_ends((0..n).zip(b..9).map(|(x, y)| x * y)) << 2;
        let made = both_ends((0..n).filter(|x| *x != b).chain(b..n)) ^ both_ends((0..n).flat_map(|x| 0..x)) << 1;
        ranges ^ made << 3 ^ both_ends(Countdown { high: n, low: b }.map(|x| x + 1).peekable()) << 5
    }

    fn extremes_keep_the_first_least_and_the_last_greatest(a, b) {
        let x = [a % 3, b % 3, 1, 2, 0, 2];
        let least = x.iter().enumerate().min_by_key(|(_, x)| **x).unwrap().0;
        let greatest = x.iter().enumerate().filter(|(at, _)| *at != 3).max_by(|p, q| p.1.cmp(q.1)).unwrap().0;
        let pair = x.windows(2).map(|w| (w[0], w[1])).max().unwrap();
        let none = x.iter().filter(|x| **x > a).min().copied().unwrap_or(9);
        digest([least as u32, greatest as u32, pair.0, pair.1, none, *x.iter().max().unwrap()])
    }

    fn searches(a, b) {
        let x = [4, 1, 9, 1, 5];
        let flags = [x.iter().any(|x| *x == a), x.iter().all(|x| *x > b), (a..b).contains(&2), (a..=b).is_empty()];
        let found = [x.iter().rposition(|x| *x == b), x.into_iter().find_map(|x| (x > a).then_some(x as usize))];
        digest(flags.map(u32::from)) ^ digest(found.into_iter().flatten().map(|at| at as u32))
    }

    fn peeking(a, b) {
        let (mut items, mut log) = ([a, a, b, 1, 1, b].into_iter().peekable(), Log(0));
        while let Some(x) = items.next() {
            while items.next_if(|next| *next == x).is_some() {
                log.note(1000);
            }
            log.note(x + items.peek().copied().unwrap_or(7) * 10);
        }
        log.0
    }

    fn sources(a, b) {
        let mut n = a;
        let halves = iter::successors(Some(a), |x| (*x > 0).then(|| x / 2));
        let made = iter::from_fn(|| { n /= 3; (n > 0).then_some(n) }).chain(iter::once(b)).chain(iter::empty());
        let repeated = iter::zip(iter::repeat(b), (0..a % 3).cycle()).map(|(x, y)| x + y).take(7);
        digest(halves) ^ digest(made) << 1 ^ digest(repeated) << 2 ^ digest(iter::repeat_n(a, 2)) << 3
    }

    fn helpers_return_iterators(a, b) {
        let x = [a, b, 6, 9];
        digest(multiples(3, &x).chain(countdown(b % 5))) ^ doubles(a).sum::<u64>() ^ countdown(a % 6).count() as u64
    }

    fn ones_own_iterators(a, b) {
        let (mut own, mut sum) = (Countdown { high: a % 10, low: 0 }, 0);
        for x in &mut own {
            if x == b {
                break;
            }
            if x % 2 == 0 {
                continue;
            }
            sum += x;
        }
        for x in &Row([a, b, 1]) {
            sum += x;
        }
        sum as u64 ^ digest(own.clone().rev()) ^ digest(own.zip(1..).map(|(x, y)| x * y)) << 1
    }

    fn jumps_leave_a_generator(a, b) {
        let mut log = Log(0);
        'rows: for row in (0..5).filter(|row| *row != b) {
            for x in (0..row).chain(7..9) {
                match (x + a) % 7 {
                    0 => continue 'rows,
                    1 => continue,
                    2 if row > 3 => return log.0 + 1,
                    3 if row > 2 => break 'rows,
                    _ => log.note(x),
                };
            }
        }
        log.0
    }

    fn ranges_are_values(a, b) {
        let (mut x, part) = ([1, 2, 3, 4, 5, 6], (a as usize % 3)..(3 + b as usize % 4));
        x[part.clone()].iter_mut().zip(1..).for_each(|(x, by)| *x *= by);
        let beyond = x.get(part.end..8).is_none() as u32 + x.get(..=part.start).unwrap().len() as u32;
        digest(x) + part.len() as u64 + beyond as u64
    }

    fn arrays_are_made_in_order(a, b) {
        let mut log = Log(0);
        let short: [u32; 3] = std::array::from_fn(|at| log.note(at as u32 + a));
        let long: [u32; 100] = std::array::from_fn(|at| log.note(at as u32 * b));
        log.0 ^ digest(short.map(|x| x + 1)) ^ long.map(|x| x as u64 + 2)[a as usize % 100]
    }
}
