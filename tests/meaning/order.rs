//! In which order, and how often, things are evaluated.

use zehat::prelude::*;

#[device]
fn generic_update<T: Scalar>(by: T) -> T {
    let (mut items, mut at) = ([T::ZERO; 2], 0);
    items[at] += {
        at += 1;
        by
    };
    items[0]
}

cases! {
    fn only_primitives_evaluate_the_right_side_first(a, b) {
        let (mut items, mut halves, mut at) = ([1, 2, 3, 4], [f16::ONE; 4], 0);
        items[at] += { at += 1; &a };
        items[at] += { at += 1; b };
        halves[at] += { at += 1; f16::ONE };
        (items[0] + 10 * items[1] + 100 * items[2] + 1000 * halves[2].cast::<u32>() + generic_update(a)) as u64
    }

    fn an_index_may_point_a_reference_to_an_array_elsewhere(a, b) {
        let (first, second) = ([a, 1], [b, 2]);
        let mut array = &first;
        array[{ array = &second; 0 }] as u64
    }

    fn a_guard_runs_for_each_alternative_that_matches(a, b) {
        let mut n = 0;
        let first = match a { 0..=3 | 2..=9 if { n += 1; n > 1 } => n + 100, _ => n };
        let second = match (Some(a), b) { (Some(1..=5 | 3..), x @ (0 | 0..=3 | 3..)) if { n += x + 1; false } => 0, _ => n };
        (first * 1000 + second) as u64
    }

    fn a_whole_range_has_one_item_more_than_its_greatest(a, b) {
        let mut hash = 0u64;
        for (turn, item) in (0..=u64::MAX).step_by(usize::MAX / 3).enumerate() {
            hash = hash.rotate_left(5) ^ item ^ turn as u64;
        }
        for item in (i64::MIN..=i64::MAX).skip(usize::MAX - a as usize) {
            hash = hash.rotate_left(5) ^ item as u64;
        }
        for item in (0..=u64::MAX).step_by(b as usize + 1).skip(usize::MAX - 2) {
            hash = hash.rotate_left(5) ^ item;
        }
        for item in (0..=u64::MAX).rev().step_by(usize::MAX / 5) {
            hash = hash.rotate_left(5) ^ item;
        }
        hash
    }
}
