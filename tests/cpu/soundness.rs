//! Safe kernels that a careless translation would turn into undefined behaviour.
#![forbid(unsafe_code)]
#![allow(clippy::eq_op, clippy::unnecessary_literal_unwrap, reason = "the cases spell things oddly on purpose")]

use std::{cmp, mem};

use zehat::prelude::*;

use crate::cpu;

#[derive(Clone, Copy, DeviceType)]
struct Pair {
    low: u32,
    high: u32,
}

#[derive(DeviceType)]
struct Wrapped<T>(T);

const PAIR: Pair = Pair { low: 3, high: 5 };
const TABLE: [u32; 2] = [7, 11];

#[device]
fn promoted(which: usize) -> &'static [u32] {
    match which {
        0 => &[PAIR.low, PAIR.high],
        1 => &[TABLE[1], { TABLE[0] }],
        2 => [1 + 1, (2 < 3) as u32].as_slice(),
        _ => &[Pair { low: 1, ..PAIR }.low, size_of::<Pair>() as u32],
    }
}

#[device]
fn overwrite_the_stack(seed: u32) -> u32 {
    let mut junk = [seed; 256];
    junk[seed as usize % 256] = 0;
    junk[255]
}

#[kernel]
fn keep_promoted(out: &mut [[u32; 2]]) {
    #[unroll]
    for which in 0..4 {
        let kept = promoted(which);
        out[which][0] = overwrite_the_stack(out[which][1] + 99);
        out[which] = [kept[0], kept[1]];
    }
}

#[test]
fn a_reference_to_constants_outlives_its_helper() {
    let acc = cpu();
    let mut out = acc.buffer(4).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), keep_promoted(&mut out))).unwrap();
    assert_eq!(out.to_vec().unwrap(), [[3, 5], [11, 7], [2, 1], [1, 8]]);
}

#[kernel]
fn unused_room<const LARGE: bool>(kc: &KernelContext, out: &mut [u32]) {
    kc.barrier();
    out[0] = 1;
    if LARGE {
        let mut room = [0u32; 1 << 20];
        room[out[0] as usize] = 2;
        out[0] = room[1];
    }
}

#[test]
fn an_array_that_the_model_drops_still_fits_the_stack() {
    let acc = cpu();
    let mut out = acc.buffer(1).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), unused_room::<false>(&mut out))).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1]);
}

#[kernel]
fn match_while_racing(kc: &KernelContext, data: &mut [u32], turns: u32) {
    for turn in 0..turns {
        data[0] = turn % 2;
        data[2 + kc.global_id().x] |= match data[..1] {
            [] | [0] => 0,
            [1..=u32::MAX] => 0,
            [_, beyond, ..] => beyond,
        };
    }
}

#[test]
fn a_race_does_not_lead_to_an_arm_that_binds_what_is_not_there() {
    let acc = cpu();
    let mut data = acc.buffer_from(&[0, 77, 0, 0]).unwrap();
    match acc.compute(|cc| cc.dispatch(NdRange::d1(2), match_while_racing(&mut data, 50_000))) {
        Ok(()) => assert_eq!(data.to_vec().unwrap()[2..], [0, 0]),
        Err(error) => assert!(error.to_string().contains("no arm matches"), "{error}"),
    }
}

#[derive(Clone, Copy, Element)]
#[repr(u32)]
enum Tagged {
    Left(u32),
    Right(u32),
}

#[kernel]
fn last_arm(tagged: &[Tagged], out: &mut [u32], at: usize) {
    match (&tagged[0], out.get_mut(at)) {
        (Tagged::Left(_), _) | (Tagged::Right(_), None) => {}
        (Tagged::Right(value), Some(element)) => *element = *value,
    }
}

#[kernel]
fn last_alternative(tagged: &[Tagged], out: &mut [u32], at: usize) {
    let mut spare = 0;
    let ((Tagged::Left(value), _, to) | (Tagged::Right(value), None, to) | (Tagged::Right(value), Some(to), _)) =
        (tagged[0], out.get_mut(at), &mut spare);
    *to = value;
}

#[test]
fn a_tag_of_no_variant_does_not_lead_to_a_reference_that_is_not_there() {
    let acc = cpu();
    let (words, mut out) = (acc.buffer_from(&[7u32, 1]).unwrap(), acc.buffer_from(&[0u32; 2]).unwrap());
    let tagged = words.as_view().cast::<Tagged>().unwrap();
    let mut first = out.view_mut(..1).unwrap();
    let arm = acc.compute(|cc| cc.dispatch(NdRange::d1(1), last_arm(tagged, &mut first, 1)));
    let alternative = acc.compute(|cc| cc.dispatch(NdRange::d1(1), last_alternative(tagged, &mut first, 1)));
    for outcome in [arm, alternative] {
        assert!(outcome.unwrap_err().to_string().contains("no arm matches"));
    }
    assert_eq!(out.to_vec().unwrap(), [0, 0]);
}

#[kernel]
fn standard_names(out: &mut [u32]) {
    use Combine::*;
    let (mut low, mut high) = (out[0], out[1]);
    mem::swap(&mut low, &mut high);
    let Wrapped(old) = Wrapped(mem::replace(&mut low, 9));
    let some: Option<&[u32]> = Some(&TABLE);
    out[0] = cmp::max(old, high) + some.unwrap()[0];
    out[1] = std::cmp::min::<u32>(low, line!()) + (Add == Add) as u32;
}

#[test]
fn the_standard_functions_and_constructors_are_still_taken() {
    let acc = cpu();
    let mut out = acc.buffer_from(&[1, 2]).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), standard_names(&mut out))).unwrap();
    assert_eq!(out.to_vec().unwrap(), [9, 10]);
}

#[kernel]
fn index_by_a_nan(out: &mut [u32]) {
    let zero = 0.0f32;
    out[((zero / zero).to_bits() >> 31) as usize] = 1;
    out[1 - ((-zero).min(zero).to_bits() >> 31) as usize] = 2;
}

#[test]
fn no_proof_rests_on_bits_that_rust_leaves_open() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("open-bits");
    let _ = std::fs::remove_dir_all(&folder);
    let acc = Accelerator::builder().device("cpu").dump(&folder).build().unwrap();
    acc.prepare(index_by_a_nan(&mut acc.buffer::<u32>(2).unwrap())).unwrap();
    let texts = std::fs::read_dir(&folder).unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let text: String = texts.collect();
    assert!(text.contains(" / ") && text.contains("min"), "{text}");
}
