//! Local memory and barriers.

use zehat::prelude::*;

use crate::edges::noise;
use crate::harness::{Case, Checked, Harness, UNWRITTEN, expect_all, expect_columns};

const GROUP: usize = 64;
/// More groups than a device runs at once on one core, so that local memory is used again.
const ITEMS: usize = 12 * GROUP;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Entry {
    key: u32,
    halves: [u16; 2],
}

#[device]
fn tree_sum(kc: &KernelContext, cells: &mut [u64]) -> u64 {
    let (place, mut width) = (kc.local_id().x, cells.len() / 2);
    while width > 0 {
        kc.barrier();
        if place < width {
            cells[place] += cells[place + width];
        }
        width /= 2;
    }
    kc.barrier();
    cells[0]
}

/// Declares its own local memory, so each call has its own.
#[device]
fn from_mirror(kc: &KernelContext, value: u8) -> u8 {
    let mut cells = kc.local::<u8, GROUP>();
    cells[kc.local_id().x] += value;
    kc.barrier();
    cells[GROUP - 1 - kc.local_id().x]
}

#[device]
fn put(entries: &mut Local<Entry, GROUP>, place: usize, key: u32) {
    entries[place].key = key;
    entries[place].halves[place % 2] = key as u16;
}

#[kernel(local = [GROUP])]
fn fixed_local(kc: &KernelContext, values: &[u32], scratch: &mut [u32], out: &mut [[u64; 6]]) {
    let (item, place) = (kc.global_id().x, kc.local_id().x);
    let (value, next) = (values[item], (place + 1) % GROUP);
    let (mut cells, mut entries) = (kc.local::<u64, GROUP>(), kc.local::<Entry, GROUP>());
    let mut sparse = kc.local::<[u32; 3], GROUP>();
    let fresh = cells[next] + u64::from(sparse[next][1]);
    kc.barrier();

    cells[place] = value.into();
    put(&mut entries, place, value);
    sparse[place][place % 3] = value;
    scratch[item] = value + 1;
    let sum = tree_sum(kc, &mut cells[..]);

    let (Entry { key, halves: [low, high] }, [x, y, z]) = (entries[next], sparse[next]);
    let mirrored = [from_mirror(kc, value as u8), from_mirror(kc, 1)];
    out[item] = [
        fresh,
        sum,
        u64::from(key) << 32 | u64::from(high) << 16 | u64::from(low),
        (x + 2 * y + 3 * z).into(),
        scratch[item - place + next].into(),
        u16::from_le_bytes(mirrored).into(),
    ];
}

fn check_fixed(harness: &Harness<'_>) -> Checked {
    let values = Vec::from_iter((0..ITEMS).map(|item| noise(item) % 60_000));
    let input = harness.buffer(&Vec::from_iter(values.iter().map(|&value| value as u32)))?;
    let (mut scratch, mut out) = (harness.buffer(&[0; ITEMS])?, harness.buffer(&[[UNWRITTEN; 6]; ITEMS])?);
    harness.run(NdRange::d1(ITEMS), fixed_local(&input, &mut scratch, &mut out))?;
    let columns = ["fresh memory", "the sum", "a struct", "a partly written array", "global memory", "a helper's own"];
    expect_columns(columns, &out.to_vec()?, |item| {
        let (group, next) = (&values[item / GROUP * GROUP..][..GROUP], (item + 1) % GROUP);
        let (value, mirror) = (group[next], group[GROUP - 1 - item % GROUP]);
        let entry = value << 32 | value << (next % 2 * 16);
        [0, group.iter().sum(), entry, value * (next as u64 % 3 + 1), value + 1, mirror % 256 + 256]
    })
}

#[kernel]
fn sized_local(kc: &KernelContext, mut bytes: LocalSlice<u8>, mut cells: LocalSlice<u64>, out: &mut [[u64; 3]]) {
    let (item, place) = (kc.global_id().x, kc.local_id().x);
    for at in (place..bytes.len()).step_by(kc.local_size().x) {
        bytes[at] += at as u8;
    }
    cells[place] += item as u64;
    let sum = tree_sum(kc, &mut cells);
    out[item] = [sum, bytes[(place + 5) % bytes.len()].into(), (bytes.len() * 1000 + cells.len()) as u64];
}

fn check_sized(harness: &Harness<'_>) -> Checked {
    for (group, bytes) in [(32, 77), (8, 3)] {
        let mut out = harness.buffer(&[[UNWRITTEN; 3]; ITEMS])?;
        harness.run(NdRange::d1(ITEMS).local([group]), sized_local(bytes, group, &mut out))?;
        expect_columns(["the sum", "a byte", "the lengths"], &out.to_vec()?, |item| {
            let first = item - item % group;
            [(first..first + group).sum(), (item % group + 5) % bytes, bytes * 1000 + group].map(|value| value as u64)
        })?;
    }
    Ok(())
}

/// Each group goes round a different number of times, and only some enter the branch.
#[kernel(local = [4, 4])]
fn transposes(kc: &KernelContext, values: &mut [u32]) {
    let (Dim3 { x, y, .. }, group) = (kc.local_id(), kc.group_id());
    let at = kc.global_id().y * kc.global_size().x + kc.global_id().x;
    let (mut tile, mut value) = (kc.local::<[u32; 4], 4>(), values[at]);
    if group.y == 1 {
        return;
    }
    for round in 0..group.x {
        if round == 3 {
            break;
        }
        tile[y][x] = value + 1;
        kc.barrier();
        value = tile[x][y];
        kc.barrier();
    }
    values[at] = value;
}

fn check_control_flow(harness: &Harness<'_>) -> Checked {
    let (width, height) = (20, 12);
    let mut values = harness.buffer(&Vec::from_iter((0..width * height).map(|at| 10 * at as u32)))?;
    harness.run(NdRange::d2(width, height), transposes(&mut values))?;
    let expected = (0..width * height).map(|at| {
        let (x, y) = (at % width, at / width);
        let rounds = if y / 4 == 1 { 0 } else { (x / 4).min(3) };
        let source = if rounds % 2 == 0 { at } else { (y / 4 * 4 + x % 4) * width + x / 4 * 4 + y % 4 };
        (10 * source + rounds) as u32
    });
    expect_all("the tiles", &values.to_vec()?, &Vec::from_iter(expected))
}

pub(super) const CASES: &[Case] = &[
    Case::new("local/fixed", check_fixed),
    Case::new("local/sized-at-launch", check_sized),
    Case::new("local/barriers-in-control-flow", check_control_flow),
];
