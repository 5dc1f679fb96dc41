//! Where a kernel could part from Rust: constants that outlive a call, the order of evaluation, coercions and
//! patterns. Each function runs as plain Rust and as a kernel.
#![allow(clippy::all, const_item_mutation, reason = "the cases spell things in odd ways on purpose")]

use zehat::Variable;
use zehat::prelude::*;

use crate::cpu;

macro_rules! cases {
    ($(fn $name:ident($x:ident, $data:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[device]
            fn plain($x: usize, $data: &mut [i32]) -> i32 $body

            #[kernel]
            fn run(_: &KernelContext, x: usize, data: &mut [i32], out: &mut [i32]) {
                out[0] = plain(x, data);
            }

            let acc = cpu();
            for x in 0..4 {
                let mut data = [3, -1, 4, 1, -5, 9];
                let (mut given, mut out) = (acc.buffer_from(&data).unwrap(), acc.buffer::<i32>(1).unwrap());
                acc.compute(|cc| cc.dispatch(NdRange::d1(1), run(x, &mut given, &mut out))).unwrap();
                let expected = plain(x, &mut data);
                assert_eq!((out.to_vec().unwrap()[0], given.to_vec().unwrap()), (expected, data.to_vec()), "x = {x}");
            }
        }
    )*};
}

#[derive(Clone, Copy, DeviceType)]
struct Counter(i32, [i32; 2], u8);

#[device]
impl Counter {
    fn bump(&mut self) -> i32 {
        self.0 += 1;
        self.0
    }

    fn part(&self, at: usize) -> &i32 {
        &self.1[at % 2]
    }

    fn plus(self, other: i32) -> i32 {
        self.0 + other
    }

    fn max(self, other: i32) -> i32 {
        self.0 * 100 + other
    }
}

#[device]
impl std::ops::AddAssign<i32> for Counter {
    fn add_assign(&mut self, other: i32) {
        self.0 += other;
    }
}

const START: Counter = Counter(10, [20, 30], 1);
const PRIMES: [i32; 4] = [2, 3, 5, 7];
static POWERS: [i32; 4] = [1, 2, 4, 8];

#[device]
fn lasting(x: usize) -> (&'static [i32], &'static i32) {
    match x {
        0 => (&PRIMES, START.part(1)),
        1 => (&POWERS[1..], PRIMES.last().unwrap()),
        2 => (&[6 * 7, -PRIMES_SUM], &START.0),
        _ => (PRIMES.as_slice(), PRIMES.get(9).unwrap_or(&-1)),
    }
}

const PRIMES_SUM: i32 = 17;

/// Writes over what an earlier call left on the stack.
#[device]
fn scribble(x: usize) -> i32 {
    let mut junk = [-77; 300];
    junk[x] = 0;
    junk[3 - x]
}

#[device]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter
}

#[device]
fn lesser<'a>(left: &'a i32, data: &'a [i32]) -> &'a i32 {
    left.min(data.first().unwrap())
}

#[device]
fn total(items: &[i32]) -> i32 {
    let mut total = 0;
    for item in items {
        total = total * 3 + item;
    }
    total
}

cases! {
    fn references_to_constants_outlive_the_call(x, _data) {
        let (items, item) = lasting(x);
        scribble(x) + total(items) * 100 + *item
    }

    fn writes_to_a_constant_go_to_a_copy(x, data) {
        let table = &mut PRIMES;
        table[x] = data[x];
        PRIMES.swap(0, x);
        for item in PRIMES.iter_mut() {
            *item += 1;
            data[0] += *item;
        }
        let Counter(ref mut count, ..) = START;
        *count += START.bump() + START.bump();
        *count + total(table) + total(&PRIMES)
    }

    fn operands_keep_the_value_they_had(x, data) {
        let (mut at, mut counter) = (x, START);
        let sums = [at + next(&mut at), at.wrapping_mul(next(&mut at)), (at == next(&mut at)) as usize];
        let first = &mut data[0];
        let less = *first < { *first += 50; 40 };
        data[1] = data[2].wrapping_sub({ data[2] = 8; 1 });
        data[3] = counter.plus(counter.bump()) + counter.max(counter.bump());
        (sums[0] * 10_000 + sums[1] * 10 + sums[2]) as i32 * if less { 1 } else { -1 }
    }

    fn a_number_is_assigned_to_the_place_that_its_right_side_leaves(x, data) {
        let mut at = x;
        data[at] += next(&mut at) as i32;
        data[at] = next(&mut at) as i32;
        at as i32
    }

    fn a_struct_is_assigned_to_the_place_that_it_was_at(x, _data) {
        let (mut at, mut counters) = (x, [START; 5]);
        counters[at] += next(&mut at) as i32;
        counters[x].0 * 100 + counters[x + 1].0
    }

    fn a_loop_has_its_own_copy_of_an_array(x, _data) {
        let (mut items, mut sum) = (PRIMES, 0);
        for item in items {
            items[x] = 100;
            sum += item;
        }
        sum + items[0]
    }

    fn references_are_chosen_by_their_values(x, data) {
        let least = lesser(&data[x], &data[2..]);
        scribble(x) + *least + *std::cmp::max(&data[x], &2) + *(&data[x]).clamp(&0, &3)
    }

    fn coercions_reach_into_branches_and_aggregates(x, data) {
        let mut array = [x as i32, 2, 3];
        let pair: (&[i32], Option<&[i32]>) = (&array, Some(&[1, 2]));
        let chosen: &[i32] = if x > 1 { &array } else { loop { break &PRIMES } };
        let (&[first, ..], Some(second)): (&[i32], _) = (&array, pair.1) else { return -1 };
        let sum = total(pair.0) + total(chosen) + total(second) + first + total(&mut &mut *data);
        total(&mut array) + total(&array as &[i32]) + sum
    }

    fn patterns_count_from_the_end(x, data) {
        let mut mixed = (1u8, 2i64, x as u16, data[x], true);
        let (first, .., small, item, _) = &mut mixed;
        *item += i32::from(*first) + i32::from(*small);
        let Counter(.., [_, last], tag) = START;
        let whole @ [head, .., tail] = [1, x as i32, 9];
        mixed.3 + last + i32::from(tag) + head + tail + whole[1]
    }

    fn ranges_reach_the_ends_of_their_types(x, _data) {
        let mut hash = 0u64;
        for i in (0..=u64::MAX).rev().step_by(x + 1).take(3) {
            hash = hash.rotate_left(7) ^ i;
        }
        for (i, j) in (i64::MIN..=i64::MAX).skip(x).zip(250..=u8::MAX) {
            hash = hash.rotate_left(7) ^ i as u64 ^ u64::from(j);
        }
        (hash >> 32) as i32 ^ hash as i32
    }
}

#[derive(Clone, Copy, DeviceType)]
enum Step {
    Back = -1,
    Far = 1 << 40,
}

#[kernel]
fn unpacks(_: &KernelContext, steps: [Option<(Step, bool)>; 3], scale: f16, out: &mut [i64]) {
    for (out, step) in out.iter_mut().zip(steps) {
        *out = if let Some((step, true)) = step { step as i64 * scale.cast::<i64>() } else { 5 };
    }
}

#[test]
fn parameters_arrive_whole_and_change_between_replays() {
    let (acc, scale) = (cpu(), Variable::new(f16::ONE));
    let mut out = acc.buffer::<i64>(3).unwrap();
    let steps = [Some((Step::Back, true)), None, Some((Step::Far, true))];
    let recording = acc.record(|cc| cc.dispatch(NdRange::d1(1), unpacks(steps, &scale, &mut out))).unwrap();
    for factor in [2, -3] {
        scale.set(f16::from_f32(factor as f32));
        recording.replay().unwrap();
        assert_eq!(out.to_vec().unwrap(), [-factor, 5, factor << 40]);
    }
}

/// Its index comes from a buffer, so it is never proven.
#[kernel]
fn fuses<T: Float>(_: &KernelContext, at: &[usize], terms: &mut [T]) {
    terms[0] = terms[at[0]].mul_add(terms[1], terms[2]);
}

#[test]
fn mul_add_rounds_once() {
    fn check<T: Float>() {
        let acc = cpu();
        let terms = [T::ONE + T::EPSILON, T::ONE - T::EPSILON, -T::ONE];
        let (at, mut terms) = (acc.buffer_from(&[0usize]).unwrap(), acc.buffer_from(&terms).unwrap());
        acc.compute(|cc| cc.dispatch(NdRange::d1(1), fuses::<T>(&at, &mut terms))).unwrap();
        assert_eq!(terms.to_vec().unwrap()[0], -T::EPSILON * T::EPSILON);
    }
    check::<f32>();
    check::<f64>();
}
