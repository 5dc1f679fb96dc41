//! Atomics in global and local memory: what each returns, and that none is lost when many contend.

use zehat::prelude::*;

use crate::edges::{self, noise};
use crate::harness::{Case, Checked, Feature, Harness, expect, expect_all, no_complaints};
use crate::judge::{Tolerance, Word};

const GROUP: usize = 32;
const STEPS: [&str; 8] =
    ["fetch_add", "fetch_sub", "fetch_min", "fetch_max", "swap", "a failed exchange", "an exchange", "load"];
const TOTALS: usize = 5;

/// What each operation leaves in a cell of the work-item's own, and what it returns.
#[device]
fn alone<T: AtomicElement>(cell: &Atomic<T>, [a, b, c]: [T; 3], out: &mut [[T; 2]]) {
    for (step, result) in out.iter_mut().enumerate() {
        cell.store(a);
        let old = match step {
            0 => cell.fetch_add(b),
            1 => cell.fetch_sub(b),
            2 => cell.fetch_min(b),
            3 => cell.fetch_max(b),
            4 => cell.swap(b),
            5 => match cell.compare_exchange(b, c) {
                Ok(_) => T::ONE,
                Err(old) => old,
            },
            6 => cell.compare_exchange(a, c).unwrap_or(T::ONE),
            _ => cell.load(),
        };
        *result = [old, cell.load()];
    }
}

/// The order of these does not matter, as the values are small whole numbers.
#[device]
fn contend<T: AtomicElement>(totals: &[Atomic<T>], value: T) {
    totals[0].fetch_add(value);
    totals[1].fetch_sub(value);
    totals[2].fetch_min(value);
    totals[3].fetch_max(value);
    let mut old = totals[4].load();
    while let Err(newer) = totals[4].compare_exchange(old, old + value) {
        old = newer;
    }
}

#[kernel(local = [GROUP])]
fn atomics<T: AtomicElement>(
    kc: &KernelContext,
    operands: &[[T; 3]],
    values: &[T],
    cells: &[Atomic<T>],
    totals: &[Atomic<T>],
    steps: &mut [[[T; 2]; 16]],
    group_totals: &mut [T],
) {
    let (item, place) = (kc.global_id().x, kc.local_id().x);
    let (local_cells, local_totals) = (kc.local::<Atomic<T>, GROUP>(), kc.local::<Atomic<T>, TOTALS>());
    alone(&cells[item], operands[item], &mut steps[item][..8]);
    alone(&local_cells[place], operands[item], &mut steps[item][8..]);
    contend(totals, values[item]);
    contend(&local_totals[..], values[item]);
    kc.barrier();
    if place < TOTALS {
        group_totals[kc.group_id().x * TOTALS + place] = local_totals[place].load();
    }
}

fn check<T: AtomicElement + Word>(harness: &Harness<'_>, mut operands: Vec<[T; 3]>) -> Checked {
    let items = operands.len().next_multiple_of(GROUP);
    operands.resize(items, [T::ONE; 3]);
    let lowest = if T::LOWEST < T::ZERO { -40 } else { 0 };
    let values = Vec::from_iter((0..items).map(|item| (lowest + (noise(item) % 100) as i64).cast::<T>()));
    let (mut cells, mut totals) = (harness.buffer(&values)?, harness.buffer(&[T::ZERO; TOTALS])?);
    let mut steps = harness.buffer(&vec![[[T::ONE; 2]; 16]; items])?;
    let mut groups = harness.buffer(&vec![T::ONE; items / GROUP * TOTALS])?;
    let (sets, inputs) = (harness.buffer(&operands)?, harness.buffer(&values)?);
    harness.run(NdRange::d1(items), atomics::<T>(&sets, &inputs, &mut cells, &mut totals, &mut steps, &mut groups))?;

    let mut complaints = [const { None }; 16];
    for (&set, got) in operands.iter().zip(steps.to_vec()?) {
        let mut expected = [[T::ZERO; 2]; 8];
        alone(&Atomic::new(T::ZERO), set, &mut expected);
        for (at, side) in (0..16).flat_map(|at| [(at, 0), (at, 1)]) {
            let tolerance = if matches!(at % 8, 2 | 3) { Tolerance::EitherZero } else { Tolerance::Exact };
            if let Some(complaint) = expected[at % 8][side].expected(tolerance).complaint(got[at][side].word(), true) {
                let (step, memory, part) = (STEPS[at % 8], ["global", "local"][at / 8], ["result", "cell"][side]);
                complaints[at].get_or_insert(format!("the {part} of {step} in {memory} memory, {set:?}: {complaint}"));
            }
        }
    }
    no_complaints(complaints.into_iter().flatten().collect())?;

    let totals_of = |values: &[T]| {
        let totals = [T::ZERO; TOTALS].map(Atomic::new);
        values.iter().for_each(|&value| contend(&totals, value));
        totals.map(Atomic::into_inner)
    };
    expect_all("the global totals", &totals.to_vec()?, &totals_of(&values))?;
    expect_all("the local totals", &groups.to_vec()?, &Vec::from_iter(values.chunks(GROUP).flat_map(totals_of)))
}

#[derive(Element)]
#[repr(C)]
struct Tally {
    weight: u32,
    tickets: Atomic<u32>,
    sum: Atomic<f32>,
    bits: [Atomic<i32>; 3],
}

#[device]
fn mark<T: AtomicElement + Int>(cells: &[Atomic<T>], bit: u32) {
    cells[0].fetch_and(!(T::ONE << bit));
    cells[1].fetch_or(T::ONE << bit);
    cells[2].fetch_xor(T::ONE << bit);
}

#[kernel]
fn atomic_fields(kc: &KernelContext, tallies: &[Tally], tickets: &mut [u32]) {
    let item = kc.global_id().x;
    let tally = &tallies[item % 2];
    tickets[item] = tally.tickets.fetch_add(1);
    tally.sum.fetch_add(tally.weight as f32);
    mark(&tally.bits, item as u32 % 30 + 2);
}

fn check_fields(harness: &Harness<'_>) -> Checked {
    const ITEMS: usize = 1000;
    let tally = |weight| TallyData { weight, tickets: 0, sum: 0.5, bits: [-1, 0, 1] };
    let (mut tallies, mut tickets) = (harness.buffer(&[tally(2), tally(3)])?, harness.buffer(&[u32::MAX; ITEMS])?);
    harness.run(NdRange::d1(ITEMS), atomic_fields(&mut tallies, &mut tickets))?;
    let mut tickets = tickets.to_vec()?;
    tickets.sort_unstable();
    expect_all("the sorted tickets", &tickets, &Vec::from_iter((0..ITEMS as u32).map(|ticket| ticket / 2)))?;
    for (first, got) in (0..).zip(tallies.to_vec()?) {
        let bits = [-1, 0, 1].map(Atomic::new);
        (first..ITEMS as u32).step_by(2).for_each(|item| mark(&bits, item % 30 + 2));
        let expected = (first + 2, 500, (first + 2) as f32 * 500.0 + 0.5, bits.map(Atomic::into_inner));
        expect("a tally", (got.weight, got.tickets, got.sum, got.bits), expected)?;
    }
    Ok(())
}

#[kernel(local = [GROUP])]
fn atomic_bits<T: AtomicElement + Int>(kc: &KernelContext, cells: &[Atomic<T>], out: &mut [T]) {
    let (shared, bit) = (kc.local::<Atomic<T>, 3>(), T::BITS - 1 - kc.local_id().x as u32 % 23);
    if kc.local_id().x == 0 {
        shared[0].store(!T::ZERO);
    }
    kc.barrier();
    mark(cells, bit);
    mark(&shared[..], bit);
    kc.barrier();
    if kc.local_id().x < 3 {
        out[kc.local_id().x] = shared[kc.local_id().x].load();
    }
}

fn check_bits<T: AtomicElement + Int>(harness: &Harness<'_>) -> Checked {
    let start = [!T::ZERO, T::ZERO, T::ZERO];
    let (mut cells, mut out) = (harness.buffer(&start)?, harness.buffer(&[T::ONE; 3])?);
    harness.run(NdRange::d1(GROUP), atomic_bits::<T>(&mut cells, &mut out))?;
    let expected = start.map(Atomic::new);
    (0..GROUP as u32).for_each(|place| mark(&expected, T::BITS - 1 - place % 23));
    let expected = expected.map(Atomic::into_inner);
    expect_all("global memory", &cells.to_vec()?, &expected)?;
    expect_all("local memory", &out.to_vec()?, &expected)
}

const WIDE: &[Feature] = &[Feature::Atomics64];

pub(super) const CASES: &[Case] = &[
    Case::new("atomic/i32", |harness| check(harness, edges::ints::<i32>())),
    Case::new("atomic/u32", |harness| check(harness, edges::ints::<u32>())),
    Case::new("atomic/i64", |harness| check(harness, edges::ints::<i64>())).needing(WIDE),
    Case::new("atomic/u64", |harness| check(harness, edges::ints::<u64>())).needing(WIDE),
    Case::new("atomic/f32", |harness| check(harness, edges::floats::<f32>())),
    Case::new("atomic/f64", |harness| check(harness, edges::floats::<f64>()))
        .needing(&[Feature::F64, Feature::Atomics64]),
    Case::new("atomic/bits-u32", check_bits::<u32>),
    Case::new("atomic/bits-i64", check_bits::<i64>).needing(WIDE),
    Case::new("atomic/fields", check_fields),
];
