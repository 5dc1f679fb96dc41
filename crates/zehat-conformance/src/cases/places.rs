//! Copies, references and large arrays: where a compiler that takes values apart can mistake one place for another.
#![allow(clippy::all, reason = "each function tests one spelling")]

use zehat::prelude::*;

use super::mix;
use crate::edges;
use crate::harness::Case;

/// Just too long to be moved number by number. At three times the length, PoCL compiles for two minutes.
const LONG: usize = 66;

#[derive(Clone, Copy, DeviceType)]
struct Stack {
    items: [u32; LONG],
    len: usize,
}

#[device]
impl Stack {
    const EMPTY: Self = Self { items: [0; LONG], len: 0 };

    fn push(&mut self, item: u32) {
        self.items[self.len] = item;
        self.len += 1;
    }

    fn pop(&mut self) -> Option<u32> {
        self.len = self.len.checked_sub(1)?;
        Some(self.items[self.len])
    }

    fn with(mut self, item: u32) -> Self {
        self.push(item);
        self
    }
}

#[device]
fn depth_first(a: u32) -> u32 {
    let (mut stack, mut digest) = (Stack::EMPTY.with(a % 40), 0);
    while let Some(node) = stack.pop() {
        digest = mix(digest, node);
        if node > 2 {
            stack.push(node / 2);
            stack.push(node / 3);
        }
    }
    digest
}

#[device]
fn ramp(step: u32) -> [u32; LONG] {
    let mut items = [0; LONG];
    for at in 1..LONG {
        items[at] = items[at - 1] + step;
    }
    items
}

#[device]
fn long_copies(a: u32, b: u32) -> u32 {
    let at = a as usize % LONG;
    let (mut first, mut second) = (ramp(a), ramp(b + 1));
    let (before, maybe) = (first, (b > 3).then_some(second));
    first[at] = 1;
    second[at] = 2;
    for _ in 0..b % 3 {
        (first, second) = (second, first);
        first[at] += 10;
    }
    std::mem::swap(&mut first, &mut second);
    let mut chosen = if a % 2 == 0 { first } else { before };
    chosen[at] += 100;
    let old = std::mem::replace(&mut first, chosen);
    let kept = if let Some(items) = maybe { items[at] } else { 7 };
    mix(mix(mix(first[at], second[at]), mix(before[at], old[at])), kept)
}

/// A value that one round makes is still read after the next has made another.
#[device]
fn long_values_in_a_loop(a: u32) -> u32 {
    let (mut previous, mut digest) = (ramp(1), 0);
    for round in 0..3 {
        let current = ramp(a + round);
        digest = mix(digest, previous[a as usize % LONG] + 3 * current[9]);
        previous = current;
    }
    for item in previous {
        previous[LONG - 1] = 0;
        digest = mix(digest, item);
    }
    let (short, long) = (Stack::EMPTY.with(a), Stack::EMPTY.with(1).with(2));
    mix(digest, short.with(5).items[1] + short.items[1] + long.items[0] + Stack::EMPTY.items[0])
}

#[device]
fn bindings_are_copies(a: u32, b: u32) -> u32 {
    let (mut pair, mut cells) = ((a, [b, 2]), [a, b, 3]);
    let (first, [second, _]) = pair;
    pair = (0, [1, 1]);
    let third = match cells {
        [head, ..] if head > 2 => {
            cells[0] = 0;
            head
        }
        whole => {
            cells[1] = 9;
            whole[1]
        }
    };
    let read_first = cells[2].min({
        cells[2] = 0;
        5
    });
    cells = [cells[1], cells[2], cells[0]];
    pair = (pair.1[0], [pair.0 + first, second]);
    mix(mix(pair.0 + pair.1[0], pair.1[1]), mix(third + read_first, cells[0] + 2 * cells[1] + 3 * cells[2]))
}

#[device]
fn ping_pong(a: u32, b: u32) -> u32 {
    let (mut front, mut back) = ([a, b, 1, 2], [0; 4]);
    let (mut from, mut to) = (&mut front, &mut back);
    for _ in 0..b % 5 {
        for at in 0..4 {
            to[at] = from[at] + from[(at + 1) % 4];
        }
        std::mem::swap(&mut from, &mut to);
    }
    from[0] += 1;
    mix(front[0] + 2 * front[3], back[0] + 2 * back[3])
}

const FALLBACK: [u32; 3] = [7, 8, 9];

/// One reference that may lead into a buffer, a private array or a table.
#[device]
fn across_memories(a: u32, b: u32, data: &[u32]) -> u32 {
    let private = [a, b, a + b, 4];
    let sources: [&[u32]; 3] = [&data[100..105], &private, &FALLBACK];
    let (mut greatest, mut digest): (Option<&u32>, _) = (None, 0);
    for round in 0..2 {
        for item in sources[(a + round * b) as usize % 3] {
            greatest = match greatest {
                Some(known) if known >= item => Some(known),
                _ => Some(item),
            };
            digest = mix(digest, *item);
        }
    }
    mix(digest, *greatest.unwrap())
}

#[device]
fn insertion_sort(a: u32, data: &[u32]) -> u32 {
    let mut items = [(0u16, 0u8); 9];
    for (at, key) in data[100 + a as usize % 40..].iter().take(9).enumerate() {
        let (item, mut hole) = ((*key as u16 % 5, at as u8), at);
        while hole > 0 && items[hole - 1] > item {
            items[hole] = items[hole - 1];
            hole -= 1;
        }
        items[hole] = item;
    }
    let mut digest = 0;
    for (key, origin) in items {
        digest = mix(digest, u32::from(key) * 16 + u32::from(origin));
    }
    digest
}

#[derive(Clone, Copy, DeviceType)]
struct Unit;

trait Halve {
    fn halve(&self, value: u32) -> Result<u32, i8>;
}

#[device]
impl Halve for Unit {
    fn halve(&self, value: u32) -> Result<u32, i8> {
        if value % 2 == 0 { Ok(value / 2) } else { Err(-(value as i8 & 7)) }
    }
}

#[device]
fn empty_things(a: u32) -> u32 {
    let (nothing, none, mut count) = ((), [0u32; 0], 0);
    for _ in none {
        count += 1;
    }
    for (unit, ()) in [(Unit, nothing); 3] {
        count += match unit.halve(a + count) {
            Ok(half) => half,
            Err(-3..) => 1,
            Err(_) => 2,
        };
    }
    count + none.get(a as usize).copied().unwrap_or(5) + Unit.halve(a).ok().unwrap_or(9) + Unit.halve(a).is_err() as u32
}

/// More checks in a row than a C compiler lets blocks nest.
#[device]
fn many_checks(a: u32, data: &[u32]) -> u32 {
    let mut at = a as usize % 100;
    #[unroll]
    for step in 0..280 {
        at = (data[at] as usize + step) % 150;
    }
    at as u32
}

pub(super) const CASES: &[Case] = &[
    table!("language/long-arrays", edges::small(), fn long_arrays(a, b, c: u32) {
        words [depth_first(a), long_copies(a, b), long_values_in_a_loop(a)]
    }),
    table!("language/places", edges::small(), fn places(a, b, c: u32, data) {
        words [
            bindings_are_copies(a, b), ping_pong(a, b), across_memories(a, b, data), insertion_sort(a, data),
            empty_things(a),
        ]
    }),
    table!("language/many-checks", edges::small(), fn nested_checks(a, b, c: u32, data) {
        words [many_checks(a, data)]
    }),
];
