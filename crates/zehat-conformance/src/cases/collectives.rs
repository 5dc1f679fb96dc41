//! Sub-groups, and reductions and scans over a group.

use zehat::prelude::*;

use crate::edges::noise;
use crate::harness::{Case, Checked, Feature, Harness, UNWRITTEN, expect, expect_columns};

/// A multiple of every sub-group size, and no power of two.
const GROUP: usize = 96;
const ITEMS: usize = 2 * GROUP;

#[device]
fn position(kc: &KernelContext) -> usize {
    let (id, size) = (kc.local_id(), kc.local_size());
    kc.group_id().x * size.x * size.y + id.y * size.x + id.x
}

#[device]
fn exchange(kc: &KernelContext, values: &[u64], out: &mut [[u64; 10]]) {
    let (item, lane) = (position(kc), kc.lane());
    let value = values[item];
    // Each group goes round a different number of times.
    let mut walked = value as u32;
    for _ in 0..kc.group_id().x + 1 {
        walked = kc.sub_group_shuffle(walked, lane + 1);
    }
    out[item] = [
        (kc.sub_group_size() * 1000 + kc.sub_group_count()) as u64,
        (kc.sub_group_id() * 1000 + lane) as u64,
        kc.sub_group_broadcast(value, 67),
        kc.sub_group_shuffle(value, value as usize),
        kc.sub_group_shuffle(value as i8, lane ^ 1) as u64,
        kc.sub_group_shuffle(f16::from_bits(value as u16 & 0x3fff), lane + 2).to_bits().into(),
        kc.sub_group_broadcast(value as f32, 0).to_bits().into(),
        kc.sub_group_ballot(value.is_multiple_of(3)),
        kc.sub_group_ballot(true),
        walked.into(),
    ];
}

#[kernel(local = [12, 8], sub_group = SIZE)]
fn sized_sub_groups<const SIZE: usize>(kc: &KernelContext, values: &[u64], out: &mut [[u64; 10]]) {
    exchange(kc, values, out);
}

#[kernel]
fn any_sub_groups(kc: &KernelContext, values: &[u64], out: &mut [[u64; 10]]) {
    exchange(kc, values, out);
}

fn check_exchange(
    harness: &Harness<'_>,
    asked: Option<usize>,
    group: usize,
    launch: impl FnOnce(&Buffer<u64>, &mut Buffer<[u64; 10]>) -> Checked,
) -> Checked {
    let values = Vec::from_iter((0..2 * group).map(noise));
    let mut out = harness.buffer(&vec![[UNWRITTEN; 10]; 2 * group])?;
    launch(&harness.buffer(&values)?, &mut out)?;
    let got = out.to_vec()?;
    let size = asked.unwrap_or(got[0][0] as usize / 1000);
    expect(&format!("whether {size} is a size of sub-group"), size.is_power_of_two() && size <= 64, true)?;
    let columns = [
        "size and count",
        "id and lane",
        "broadcast of u64",
        "shuffle of u64",
        "shuffle of i8",
        "shuffle of f16",
        "broadcast of f32",
        "ballot",
        "full ballot",
        "shuffles in a loop",
    ];
    expect_columns(columns, &got, |item| {
        let lane = item % size;
        let of = |other: usize| values[item - lane + other % size];
        [
            (size * 1000 + group / size) as u64,
            (item % group / size * 1000 + lane) as u64,
            of(67),
            of(values[item] as usize),
            of(lane ^ 1) as i8 as u64,
            of(lane + 2) & 0x3fff,
            (of(0) as f32).to_bits().into(),
            (0..size).map(|other| u64::from(of(other) % 3 == 0) << other).sum(),
            u64::MAX >> (64 - size),
            (of(lane + item / group + 1) as u32).into(),
        ]
    })
}

fn check_sized<const SIZE: usize>(harness: &Harness<'_>) -> Checked {
    let range = NdRange::d2(24, 8);
    check_exchange(harness, Some(SIZE), GROUP, |values, out| harness.run(range, sized_sub_groups::<SIZE>(values, out)))
}

fn check_any(harness: &Harness<'_>) -> Checked {
    let range = NdRange::d1(128).local([64]);
    check_exchange(harness, None, 64, |values, out| harness.run(range, any_sub_groups(values, out)))
}

const FORMS: [&str; 6] = [
    "sub_group_reduce",
    "sub_group_scan_inclusive",
    "sub_group_scan_exclusive",
    "group_reduce",
    "group_scan_inclusive",
    "group_scan_exclusive",
];

/// `reduced` may round; every partial result of `scanned` is exact, since the order of a scan is the device's.
#[device]
fn forms<T: Scalar>(kc: &KernelContext, reduced: T, scanned: T, combine: Combine) -> [T; 6] {
    [
        kc.sub_group_reduce(reduced, combine),
        kc.sub_group_scan_inclusive(scanned, combine),
        kc.sub_group_scan_exclusive(scanned, combine),
        kc.group_reduce(reduced, combine),
        kc.group_scan_inclusive(scanned, combine),
        kc.group_scan_exclusive(scanned, combine),
    ]
}

#[kernel(local = [GROUP], sub_group = 16)]
fn arithmetic_combines<T: Scalar>(kc: &KernelContext, values: &[[T; 2]], out: &mut [[[T; 6]; 3]]) {
    let [a, b] = values[position(kc)];
    out[position(kc)] = [forms(kc, a, b, Combine::Add), forms(kc, a, b, Combine::Min), forms(kc, a, b, Combine::Max)];
}

#[kernel(local = [GROUP], sub_group = 16)]
fn bitwise_combines<T: Int>(kc: &KernelContext, values: &[[T; 2]], out: &mut [[[T; 6]; 3]]) {
    let [a, b] = values[position(kc)];
    out[position(kc)] = [forms(kc, a, b, Combine::And), forms(kc, !a, !b, Combine::Or), forms(kc, a, b, Combine::Xor)];
}

/// Its name, its identity, what is done to each value first, and how it joins two.
type Join<T> = (&'static str, T, fn(T) -> T, fn(T, T) -> T);

fn pairwise<T: Copy>(values: &[T], join: fn(T, T) -> T) -> T {
    if let [only] = values {
        return *only;
    }
    let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
    join(pairwise(left, join), pairwise(right, join))
}

/// Values of `T` are joined as `W`s: the 16-bit floats as `f32`, and every other type as itself.
fn check_joins<T: Scalar, W: Scalar>(values: &[[T; 2]], got: &[[[T; 6]; 3]], joins: [Join<W>; 3]) -> Checked {
    for (at, (name, identity, prepare, join)) in joins.into_iter().enumerate() {
        let [reduced, scanned] =
            [0, 1].map(|side| Vec::from_iter(values.iter().map(|pair| prepare(pair[side].cast()))));
        let columns = FORMS.map(|form| format!("{form} with {name}"));
        let got = Vec::from_iter(got.iter().map(|results| results[at]));
        expect_columns(columns.each_ref().map(String::as_str), &got, |item| {
            let [[a, b, c], [d, e, f]] = [16, GROUP].map(|size| {
                let first = item - item % size;
                let scan = |end: usize| scanned[first..end].iter().copied().fold(identity, join);
                [pairwise(&reduced[first..first + size], join), scan(item + 1), scan(item)]
            });
            [a, b, c, d, e, f].map(W::cast)
        })?;
    }
    Ok(())
}

fn check_arithmetic<T: Scalar, W: Scalar>(harness: &Harness<'_>, value: fn(u64) -> [T; 2]) -> Checked {
    let values = Vec::from_iter((0..ITEMS).map(noise).map(value));
    let mut out = harness.buffer(&[[[T::ONE; 6]; 3]; ITEMS])?;
    harness.run(NdRange::d1(ITEMS), arithmetic_combines::<T>(&harness.buffer(&values)?, &mut out))?;
    let joins: [Join<W>; 3] = [
        // `mul_add` wraps where `+` might panic.
        ("Add", W::ZERO, |a| a, |a, b| a.mul_add(W::ONE, b)),
        ("Min", W::HIGHEST, |a| a, W::min),
        ("Max", W::LOWEST, |a| a, W::max),
    ];
    check_joins(&values, &out.to_vec()?, joins)
}

fn check_bitwise(harness: &Harness<'_>) -> Checked {
    let values = Vec::from_iter((0..ITEMS).map(|item| [!(1 << (noise(item) % 64)); 2]));
    let mut out = harness.buffer(&vec![[[1u64; 6]; 3]; ITEMS])?;
    harness.run(NdRange::d1(ITEMS), bitwise_combines::<u64>(&harness.buffer(&values)?, &mut out))?;
    let joins: [Join<u64>; 3] =
        [("And", !0, |a| a, |a, b| a & b), ("Or", 0, |a| !a, |a, b| a | b), ("Xor", 0, |a| a, |a, b| a ^ b)];
    check_joins(&values, &out.to_vec()?, joins)
}

fn float_pair<T: Scalar>(bits: u64) -> [T; 2] {
    [(bits as i32 as f64 / 1e8).cast(), (bits as i8 / 16).cast()]
}

/// A group of any size, with no sub-groups asked for.
#[kernel]
fn odd_groups(kc: &KernelContext, values: &[f32], out: &mut [[f32; 3]]) {
    let (item, value) = (position(kc), values[position(kc)]);
    let with_gaps = if item % 4 == 0 { f32::NAN } else { value };
    let before = kc.group_scan_exclusive(1u32, Combine::Add);
    out[item] = [kc.group_reduce(value, Combine::Add), kc.group_reduce(with_gaps, Combine::Max), before as f32];
}

fn check_odd_groups(harness: &Harness<'_>) -> Checked {
    for (width, height) in [(7, 3), (50, 1), (2, 1)] {
        let group = width * height;
        let values = Vec::from_iter((0..2 * group).map(|item| float_pair::<f32>(noise(item))[0]));
        let mut out = harness.buffer(&vec![[-1.0; 3]; 2 * group])?;
        let range = NdRange::d2(2 * width, height).local([width, height]);
        harness.run(range, odd_groups(&harness.buffer(&values)?, &mut out))?;
        expect_columns(["the sum", "the greatest among NaNs", "the count before"], &out.to_vec()?, |item| {
            let members = item - item % group..item - item % group + group;
            let greatest = members.clone().filter(|other| other % 4 != 0).map(|other| values[other]);
            [pairwise(&values[members], |a, b| a + b), greatest.fold(f32::MIN, f32::max), (item % group) as f32]
        })?;
    }
    Ok(())
}

pub(super) const CASES: &[Case] = &[
    Case::new("sub-group/any-size", check_any),
    Case::new("sub-group/size-8", check_sized::<8>).needing(&[Feature::SubGroup(8)]),
    Case::new("sub-group/size-16", check_sized::<16>),
    Case::new("sub-group/size-32", check_sized::<32>).needing(&[Feature::SubGroup(32)]),
    Case::new("reduce/i32", |harness| check_arithmetic::<i32, i32>(harness, |bits| [bits as i32; 2])),
    Case::new("reduce/u8", |harness| check_arithmetic::<u8, u8>(harness, |bits| [bits as u8; 2])),
    Case::new("reduce/f32", |harness| check_arithmetic::<f32, f32>(harness, float_pair)),
    Case::new("reduce/f16", |harness| check_arithmetic::<f16, f32>(harness, float_pair)),
    Case::new("reduce/f64", |harness| check_arithmetic::<f64, f64>(harness, float_pair)).needing(&[Feature::F64]),
    Case::new("reduce/bits-u64", check_bitwise),
    Case::new("reduce/odd-groups", check_odd_groups),
];
