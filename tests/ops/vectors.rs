//! Reductions, prefix sums, sorting and random numbers.

use std::cmp::Ordering;

use zehat::Result;
use zehat::ops::{self, Philox};
use zehat::prelude::*;

use crate::support::{assert_same_bits, is_slow, lengths, random, random_bits};

pub fn sums_and_dots_are_exact_at_every_size(acc: &Accelerator) -> Result<()> {
    for len in lengths(acc) {
        let values = random_bits::<u32>(len + 1);
        let (buffer, mut out) = (acc.buffer_from(&values)?, acc.buffer_from(&[7u32; 3])?);
        // The second view is not aligned.
        let (x, y) = (buffer.view(..len)?, buffer.view(1..)?);
        acc.compute(|cc| ops::sum(cc, x, &mut out).and_then(|()| ops::dot(cc, x, y, &mut out.view_mut(1..)?)))?;
        let sum = values[..len].iter().fold(0u32, |sum, x| sum.wrapping_add(*x));
        let dot = values.windows(2).fold(0u32, |sum, pair| sum.wrapping_add(pair[0].wrapping_mul(pair[1])));
        assert_eq!(out.to_vec()?, [sum, dot, 7], "length {len}");
    }
    Ok(())
}

pub fn float_sums_are_accurate_and_repeat(acc: &Accelerator) -> Result<()> {
    let len = if is_slow(acc) { 9000 } else { 1_000_003 };
    let values: Vec<f32> = random::<f32>(len, 1.0, 1).into_iter().map(f32::abs).collect();
    let (x, mut total, mut sums) = (acc.buffer_from(&values)?, acc.buffer::<f32>(1)?, acc.buffer::<f32>(len)?);
    let mut run = || {
        acc.compute(|cc| ops::sum(cc, &x, &mut total).and_then(|()| ops::inclusive_sum(cc, &x, &mut sums)))?;
        Result::<_>::Ok([sums.to_vec()?, total.to_vec()?].concat())
    };
    let (first, exact) = (run()?, values.iter().map(|&x| f64::from(x)).sum::<f64>());
    assert!(first[len - 1..].iter().all(|&sum| (f64::from(sum) / exact - 1.0).abs() < 2e-6), "{:?}", &first[len - 1..]);
    for round in 0..3 {
        assert_same_bits(&run()?, &first, round);
    }
    Ok(())
}

pub fn halves_are_added_in_f32(acc: &Accelerator) -> Result<()> {
    // In `bf16` itself, a running sum of ones sticks at 256.
    let (x, mut total, mut sums) = (acc.buffer_from(&[bf16::ONE; 9000])?, acc.buffer(1)?, acc.buffer(9000)?);
    acc.compute(|cc| ops::sum(cc, &x, &mut total).and_then(|()| ops::inclusive_sum(cc, &x, &mut sums)))?;
    assert_eq!(total.to_vec()?, [bf16::from_f32(9000.0)]);
    assert_same_bits(&sums.to_vec()?, &Vec::from_iter((1..=9000).map(|sum| bf16::from_f32(sum as f32))), "sums");
    Ok(())
}

pub fn extremes_skip_nan_and_take_the_first(acc: &Accelerator) -> Result<()> {
    let with_ties =
        |len| random::<i8>(len, 100.0, 2).iter().map(|&x| if x % 7 == 0 { f32::NAN } else { x.into() }).collect();
    let mut cases: Vec<Vec<f32>> = lengths(acc).skip(1).map(with_ties).collect();
    cases.push(vec![f32::NAN; 9000]);
    cases.push([vec![f32::NAN; 8500], vec![f32::NEG_INFINITY; 2]].concat());
    cases.push((0..8195).map(|i| i as f32).collect());
    for values in cases {
        let (x, mut extremes, mut at) =
            (acc.buffer_from(&values)?, acc.buffer::<f32>(2)?, acc.buffer_from(&[9usize; 2])?);
        acc.compute(|cc| {
            ops::min(cc, &x, &mut extremes)?;
            ops::max(cc, &x, &mut extremes.view_mut(1..)?)?;
            ops::argmin(cc, &x, &mut at)?;
            ops::argmax(cc, &x, &mut at.view_mut(1..)?)
        })?;
        let all = || values.iter().copied();
        let expected = [all().fold(f32::INFINITY, f32::min), all().fold(f32::NEG_INFINITY, f32::max)];
        assert_eq!(extremes.to_vec()?, expected, "length {}", values.len());
        let positions = expected.map(|extreme| all().position(|x| x == extreme).unwrap_or(0));
        assert_eq!(at.to_vec()?, positions, "length {}", values.len());
    }
    Ok(())
}

pub fn check_prefix_sums(acc: &Accelerator, len: usize) -> Result<()> {
    let values = random_bits::<u32>(len);
    let (x, mut inclusive, mut exclusive) = (acc.buffer_from(&values)?, acc.buffer(len)?, acc.buffer(len + 1)?);
    acc.compute(|cc| {
        ops::inclusive_sum(cc, &x, &mut inclusive)?;
        ops::exclusive_sum(cc, &x, &mut exclusive.view_mut(1..)?)
    })?;
    let mut expected = vec![0u32; 2];
    values.iter().for_each(|x| expected.push(x.wrapping_add(expected[expected.len() - 1])));
    assert_same_bits(&inclusive.to_vec()?, &expected[2..], ("inclusive", len));
    assert_same_bits(&exclusive.to_vec()?, &expected[..=len], ("exclusive", len));
    Ok(())
}

pub fn prefix_sums_are_exact_at_every_size(acc: &Accelerator) -> Result<()> {
    lengths(acc).try_for_each(|len| check_prefix_sums(acc, len))
}

pub fn prefix_sums_take_any_width(acc: &Accelerator) -> Result<()> {
    fn check<T: Scalar>(acc: &Accelerator, mut values: Vec<T>, add: fn(T, T) -> T) -> Result<()> {
        let (x, mut sums) = (acc.buffer_from(&values)?, acc.buffer(values.len())?);
        acc.compute(|cc| ops::inclusive_sum(cc, &x, &mut sums))?;
        (1..values.len()).for_each(|i| values[i] = add(values[i - 1], values[i]));
        assert_same_bits(&sums.to_vec()?, &values, std::any::type_name::<T>());
        Ok(())
    }
    check(acc, random_bits(9000), i8::wrapping_add)?;
    check(acc, random_bits(9000), i64::wrapping_add)?;
    let whole = Vec::from_iter(random_bits::<i32>(9000).into_iter().map(f64::from));
    if acc.device().supports_f64() { check(acc, whole, |a, b| a + b) } else { Ok(()) }
}

pub fn check_pairs(acc: &Accelerator, len: usize) -> Result<()> {
    // Few distinct keys, with the last digit, which also marks the padding, among them.
    let unsorted: Vec<u32> = random_bits::<u32>(len).iter().map(|key| key | 0xfcf5_f7ee).collect();
    let mut order: Vec<u32> = (0..len as u32).collect();
    let (mut keys, mut values) = (acc.buffer_from(&unsorted)?, acc.buffer_from(&order)?);
    acc.compute(|cc| ops::sort_pairs(cc, &mut keys, &mut values))?;
    order.sort_by_key(|&i| unsorted[i as usize]);
    assert_same_bits(&values.to_vec()?, &order, ("values", len));
    assert_same_bits(&keys.to_vec()?, &Vec::from_iter(order.iter().map(|&i| unsorted[i as usize])), ("keys", len));
    Ok(())
}

pub fn pairs_sort_stably(acc: &Accelerator) -> Result<()> {
    let lengths = if is_slow(acc) { &[0, 2, 4097][..] } else { &[0, 1, 2, 255, 4096, 4097, 32_768, 100_003] };
    lengths.iter().try_for_each(|&len| check_pairs(acc, len))
}

pub fn every_kind_of_key_sorts(acc: &Accelerator) -> Result<()> {
    fn check<K: Scalar>(acc: &Accelerator, special: &[K], order: fn(&K, &K) -> Ordering) -> Result<()> {
        let mut expected = [special, &random_bits(if is_slow(acc) { 500 } else { 40_000 })].concat();
        let mut keys = acc.buffer_from(&expected)?;
        acc.compute(|cc| ops::sort(cc, &mut keys))?;
        expected.sort_by(order);
        assert_same_bits(&keys.to_vec()?, &expected, std::any::type_name::<K>());
        Ok(())
    }
    check(acc, &[0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY], f32::total_cmp)?;
    check(acc, &[i8::MAX, 0, -1, i8::MIN], i8::cmp)?;
    check(acc, &[i64::MAX, 0, -1, i64::MIN], i64::cmp)
}

#[test]
fn philox_gives_the_published_answers() {
    assert_eq!(Philox::new(0, 0).block(0), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    assert_eq!(Philox::new(!0, !0).block(!0), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
    let mut pi = Philox::new(0x299f_31d0_a409_3822, 0x0370_7344_1319_8a2e);
    pi.next_u32();
    pi.seek(0x85a3_08d3_243f_6a88);
    assert_eq!([pi.next_u64(), pi.next_u64()], [0x94fd_cceb_d16c_fe09, 0x2412_6ea1_5001_e420]);
    assert_eq!(pi.next_u32(), pi.block(0x85a3_08d3_243f_6a89)[0]);
}

#[test]
fn philox_floats_have_the_right_moments() {
    let moments = |draw: fn(&mut Philox) -> f64| {
        let mut random = Philox::new(5, 6);
        let draws: Vec<_> = (0..40_000).map(|_| draw(&mut random)).collect();
        [1, 2].map(|power| draws.iter().map(|x| x.powi(power)).sum::<f64>() / 40_000.0)
    };
    let is_near = |got: [f64; 2], wanted: [f64; 2]| (got[0] - wanted[0]).abs().max((got[1] - wanted[1]).abs()) < 0.02;
    assert!(is_near(moments(|random| random.next_f32().into()), [0.5, 1.0 / 3.0]));
    assert!(is_near(moments(Philox::next_f64), [0.5, 1.0 / 3.0]));
    assert!(is_near(moments(|random| random.next_normal().into()), [0.0, 1.0]));
}

#[device]
fn draw(seed: u64, stream: usize) -> u64 {
    let mut random = Philox::new(seed, stream as u64);
    for _ in 0..stream % 7 {
        random.next_u32();
    }
    random.next_u64() ^ random.next_f32().to_bits() as u64
}

#[kernel]
fn draw_all(kc: &KernelContext, out: &mut [u64], seed: u64) {
    let i = kc.global_id().x;
    out[i] = draw(seed, i);
}

pub fn philox_is_the_same_in_kernels(acc: &Accelerator) -> Result<()> {
    let (mut out, seed) = (acc.buffer(100)?, 0x0123_4567_89ab_cdef);
    acc.compute(|cc| cc.dispatch(NdRange::d1(100), draw_all(&mut out, seed)))?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..100).map(|i| draw(seed, i))));
    Ok(())
}
