//! Branches, loops, jumps, scopes and the order of evaluation.
#![allow(clippy::all, reason = "each function tests one spelling")]

use zehat::prelude::*;

use super::mix;
use crate::edges;
use crate::harness::Case;

#[device]
fn if_chain(a: u32, b: u32) -> u32 {
    let base = if a < b {
        b - a
    } else if a == b {
        100
    } else {
        a - b
    };
    base + if a % 2 == 0 { 1000 } else { 0 }
}

#[device]
fn loop_with_value(mut a: u32) -> u32 {
    let mut steps = 0;
    loop {
        if a <= 1 {
            break steps * 2 + a;
        }
        a = if a % 2 == 0 { a / 2 } else { 3 * a + 1 };
        steps += 1;
    }
}

#[device]
fn while_with_continue(mut a: u32, b: u32) -> u32 {
    let mut digest = 0;
    while a > 0 {
        a /= 2;
        if (a + b) % 3 == 0 {
            continue;
        }
        digest = mix(digest, a);
    }
    digest
}

#[device]
fn labelled_jumps(a: u32, b: u32) -> u32 {
    let mut digest = 0;
    'outer: for i in 0..6 {
        'middle: for j in 0..5 {
            let mut k = 0;
            while k < 4 {
                k += 1;
                match (a + i * 7 + j * 3 + k * b) % 23 {
                    0 => break 'outer,
                    1 | 2 => continue 'outer,
                    3 => break 'middle,
                    4 | 5 => continue 'middle,
                    6 => break,
                    7 => continue,
                    other => digest = mix(digest, other),
                }
            }
            digest = mix(digest, 100);
        }
        digest = mix(digest, 200);
    }
    digest
}

#[device]
fn labelled_block(a: u32, b: u32) -> u32 {
    let (found, at) = 'search: {
        if a == 0 {
            break 'search (false, 0);
        }
        for i in 1..20 {
            if a * i % 7 == b % 7 {
                break 'search (true, i);
            }
        }
        (false, 99)
    };
    at * 2 + found as u32
}

#[device]
fn early_return(a: u32, b: u32) -> u32 {
    if a == b {
        return 7;
    }
    for i in 2..10 {
        for j in 2..10 {
            if i * j == a {
                return i * 100 + j;
            }
        }
    }
    a + if b > 5 { return 8 } else { b }
}

#[device]
fn shadowing(a: u32, b: u32) -> u32 {
    let x = a;
    let a = {
        let x = x as f32 * 0.5;
        let x = x as u8;
        x as u32 + b
    };
    let mut b = b;
    {
        let b = b + 1;
        let _ = b;
    }
    b += x;
    mix(a, b)
}

#[device]
fn deferred_and_swapped(a: u32, b: u32) -> u32 {
    let (mut low, mut high);
    if a < b {
        (low, high) = (a, b);
    } else {
        [high, low] = [a, b];
    }
    for _ in 0..a % 5 {
        (low, high) = (high, low + high);
    }
    (_, low) = (high, low + 1);
    mix(low, high)
}

/// Counts its own calls.
#[device]
fn noted(log: &mut u32, value: u32) -> u32 {
    *log = mix(*log, value);
    value
}

#[device]
fn short_circuits(a: u32, b: u32, c: u32) -> u32 {
    let mut log = 0;
    let lazy = noted(&mut log, a) > 2 && noted(&mut log, b) > 2 || noted(&mut log, c) > 2;
    let eager = (noted(&mut log, a) > 2) & (noted(&mut log, b) > 2) | (noted(&mut log, c) > 2);
    let guarded = b != 0 && a / b > 1;
    mix(log, lazy as u32 + 2 * eager as u32 + 4 * guarded as u32)
}

#[device]
fn evaluation_order(a: u32, b: u32) -> u32 {
    let (mut log, mut cells, mut x) = (0, [0; 4], a);
    // The right side of an assignment comes before its place, and a left operand is read before the right one runs.
    cells[noted(&mut log, a % 4) as usize] = noted(&mut log, b);
    cells[noted(&mut log, b % 4) as usize] += noted(&mut log, a + 9);
    let sum = x + {
        x += 5;
        x
    };
    x += {
        x = b;
        1
    };
    let pair = (x, std::mem::replace(&mut x, 3), x);
    mix(mix(mix(log, sum), pair.0 + 2 * pair.1 + pair.2), cells[0] + 2 * cells[1] + 3 * cells[2] + 4 * cells[3])
}

#[device]
fn bounds_are_read_once(a: u32) -> u32 {
    let (mut end, mut digest) = (a % 9, 0);
    for mut i in 0..end {
        end += 1;
        i += end;
        digest = mix(digest, i);
    }
    digest
}

#[device]
fn fresh_in_each_round(a: u32) -> u32 {
    let mut digest = 0;
    for i in 0..4 {
        let mut cells = [1; 5];
        cells[(a + i) as usize % 5] += i;
        let copy = cells;
        cells[0] = 50;
        digest = mix(digest, copy[0] + copy[a as usize % 5] + cells[0]);
    }
    digest
}

#[device]
fn unrolled(a: u32) -> u32 {
    let mut cells = [0; 8];
    #[unroll]
    for i in 0..8 {
        if i as u32 == a {
            continue;
        }
        if i as u32 + 3 == a {
            break;
        }
        cells[i] = a + i as u32;
    }
    let mut digest = 0;
    #[unroll]
    for i in (0..8).rev().step_by(3) {
        digest = mix(digest, cells[i]);
    }
    digest
}

/// Names that mean something in OpenCL C, or that it cannot spell.
#[device]
fn awkward_names(local: u32, half: u32) -> u32 {
    let (mut größe, r#type, mut int, float4, get_global_id) = (local, half, 1, 2, 3);
    for kernel in 0..half % 4 {
        größe += kernel + r#type;
        int += float4 * get_global_id;
    }
    mix(größe, int)
}

pub(super) const CASES: &[Case] = &[table!("language/control-flow", edges::small(), fn control_flow(a, b, c: u32) {
    words [
        if_chain(a, b), loop_with_value(a), while_with_continue(a, b), labelled_jumps(a, b), labelled_block(a, b),
        early_return(a, b), shadowing(a, b), deferred_and_swapped(a, b), short_circuits(a, b, c),
        evaluation_order(a, b), bounds_are_read_once(a), fresh_in_each_round(a), unrolled(a), awkward_names(a, b),
    ]
})];
