//! The methods of slices and arrays, on lengths from zero up and with positions on both sides of the end.
#![allow(clippy::all, reason = "each row tests one spelling")]

use std::cmp::Reverse;

use zehat::prelude::*;

use super::mix;
use super::shown::{after, show, show_all};
use crate::edges;
use crate::harness::Case;

/// Short and long, with many equal keys. The low bits of an item tell where it was.
#[device]
fn scattered(seed: u32) -> [u32; 50] {
    std::array::from_fn(|at| {
        (mix(seed, at as u32).wrapping_mul(0x9e37_79b9) >> 8).wrapping_pow(2) >> 28 << 8 | at as u32
    })
}

/// The three parts are defined, and not the order within them.
#[device]
fn selected((less, item, greater): (&mut [u32], &mut u32, &mut [u32])) -> u32 {
    mix(mix(less.iter().sum(), *item), greater.iter().sum())
}

const GRID: [[u32; 2]; 3] = [[1, 2], [3, 4], [5, 6]];

pub(super) const CASES: &[Case] = &[
    table!("core/slice-parts", edges::small(), fn parts(a, b, c: u32, data) {
        let x = &data[100..100 + a as usize % 7];
        let (at, size) = (b as usize % 8, b as usize % 4 + 1);
        words [
            show((x.split_first(), x.split_last())), show(x.split_at_checked(at)),
            show((x.first_chunk::<2>(), x.last_chunk::<3>())), show((x.split_first_chunk::<2>(), x.split_last_chunk::<2>())),
            show((x.as_chunks::<2>(), x.as_rchunks::<3>())), show([a, b, c].as_chunks::<2>()),
            show((GRID[..a as usize % 4].as_flattened(), x.as_chunks::<3>().0.as_flattened())),
            show_all(x.rchunks(size)), show_all(x.rchunks_exact(size).rev()),
            show((x.chunks_exact(size).remainder(), x.rchunks_exact(size).remainder())),
            show({ let mut rest = x.iter(); rest.nth(at); rest.next_back(); rest.as_slice() }),
            show({ let mut rest = [a, b, c].into_iter(); rest.nth_back(at); show(rest.as_slice()) }),
            show_all(x.split(|x| x % 3 == b % 3)), show_all(x.rsplit(|x| x % 3 == b % 3)),
            show_all(x.splitn(at, |x| x % 2 == 0)), show_all(x.rsplitn(at, |x| x % 2 == 0)),
            show_all(x.split_inclusive(|x| x % 3 == b % 3)), show_all(x.chunk_by(|p, q| p < q).rev()),
            show({ let mut rest = x; ((rest.split_off_first(), rest.split_off_last()), rest) }),
            show(x.first().copied().as_slice()), show([a, b].each_ref()), show((std::slice::from_ref(&data[at]), std::array::from_ref(&a))),
        ]
    }),
    table!("core/slice-changes", edges::small(), fn changes(a, b, c: u32, data) {
        let (x, len) = ([1, 2, 3, 4, 5u32], a as usize % 6);
        let (at, any) = (b as usize % (len + 1), c as usize % 7);
        words [
            after(x, |x| x[..len].reverse()), after(x, |x| x[..len].rotate_left(at)), after(x, |x| x[..len].rotate_right(at)),
            after(x, |x| x.copy_within(at..len, any.min(5 - (len - at)))),
            after(x, |x| { let mut n = b; x[..len].fill_with(|| { n += 1; n }) }),
            after(x, |x| x[..len].clone_from_slice(&data[100..100 + len])),
            after(x, |x| { let (p, q) = x.split_at_mut(2); p.swap_with_slice(&mut q[at % 2..][..2]) }),
            after(x, |x| x[..len].split_at_mut_checked(any).map(|(p, q)| { p.fill(0); q.len() })),
            after(x, |x| x[..len].split_first_mut().map(|(p, q)| *p += q.len() as u32)),
            after(x, |x| x[..len].split_last_mut().map(|(p, q)| *p += q.len() as u32)),
            after(x, |x| x[..len].first_chunk_mut().map(|p| *p = [a, b])),
            after(x, |x| x[..len].last_chunk_mut().map(|p| *p = [a, b])),
            after(x, |x| x[..len].split_first_chunk_mut().map(|(p, q)| *p = [q.len() as u32])),
            after(x, |x| x[..len].split_last_chunk_mut().map(|(q, p)| *p = [q.len() as u32])),
            after(x, |x| x[..len].as_chunks_mut::<2>().0.reverse()), after(x, |x| x[..len].as_rchunks_mut::<2>().1.reverse()),
            after(x, |x| { let mut rest = &mut x[..len]; rest.split_off_last_mut(); rest.split_off_first_mut().map(|p| *p = 0) }),
            after((a > b).then_some(c), |x| x.as_mut_slice().fill(9)), after(GRID, |x| x.as_flattened_mut()[len] = 9),
            after(x, |x| x.get_disjoint_mut([at, any]).map(|[p, q]| std::mem::swap(p, q)).is_ok()),
            after(x, |x| { let [p, .., q] = x.each_mut(); *p += *q }),
            after(x, |x| x[..len].rchunks_mut(2).for_each(|run| run[0] = 0)),
            after(x, |x| x[..len].chunks_exact_mut(3).into_remainder().fill(0)),
            after(x, |x| x[..len].rchunks_exact_mut(3).into_remainder().fill(0)),
            after(x, |x| { let mut rest = x.iter_mut(); rest.nth(any); rest.into_slice().fill(0) }),
            after(x, |x| x.split_mut(|x| *x == b).for_each(|run| run.reverse())),
            after(x, |x| x.chunk_by_mut(|p, _| *p != b).for_each(|run| run[0] = 0)),
            after(x, |x| std::slice::from_mut(&mut x[at % 5])[0] = 9),
        ]
    }),
    table!("core/searching", edges::small(), fn searching(a, b, c: u32, data) {
        let x = &[1, 2, 4, 5, 7, 13u32][..a as usize % 7];
        let (y, part) = (&[a, b, c][..b as usize % 4], &[1, 2, c][..b as usize % 4]);
        words [
            x.contains(&b), x.starts_with(part), x.ends_with(&[b]), show((x.strip_prefix(part), x.strip_suffix(&[b]))),
            show(x.binary_search(&b)), show(x.binary_search_by(|x| x.cmp(&c))), show(x.binary_search_by_key(&b, |x| x * 2)),
            x.partition_point(|x| *x < b), y.is_sorted(), y.is_sorted_by(|p, q| p < q), y.is_sorted_by_key(|x| Reverse(*x)),
        ]
    }),
    table!("core/sorting", edges::small(), fn sorting(a, b, c: u32) {
        let len = (a * 10 + b) as usize % 51;
        let few = [a, b, c, 4];
        words [
            after(scattered(c), |x| x[..len].sort_by_key(|x| x >> 8)),
            after(few, |x| x.sort()), after(few, |x| x.sort_by(|p, q| (q % 3).cmp(&(p % 3)))),
            after(few, |x| x.sort_unstable()), after(few, |x| x.sort_unstable_by(|p, q| q.cmp(p))),
            after(few, |x| x.sort_unstable_by_key(|x| Reverse(*x))),
            selected({ few }.select_nth_unstable(a as usize % 4)),
            selected({ few }.select_nth_unstable_by(a as usize % 4, |p, q| q.cmp(p))),
            selected({ few }.select_nth_unstable_by_key(a as usize % 4, |x| !x)),
        ]
    }),
];
