//! Each operator, cast and method of each integer type, and of `bool`.
#![allow(clippy::unnecessary_cast, clippy::useless_conversion, reason = "each row serves every type")]
#![allow(clippy::manual_range_contains, clippy::bool_comparison, reason = "each row tests one spelling")]
#![allow(clippy::cast_abs_to_unsigned, clippy::obfuscated_if_else, reason = "likewise")]

use zehat::prelude::*;

use crate::edges;
use crate::harness::Case;

/// Stands for `None` in a result.
const NONE: u8 = 93;

macro_rules! integer {
    ($name:literal, $kernel:ident, $ty:ident, |$a:ident, $b:ident, $none:ident| [$($own:tt)*]) => {
        table!($name, edges::ints::<$ty>(), fn $kernel($a, $b, c: $ty) {
            let (count, exponent, $none) = ($b as u32, $b as u32 % 67, NONE as $ty);
            let nonzero = if $b == 0 { 1 } else { $b };
            let divisor = if $a == $ty::MIN && nonzero == !0 { 3 } else { nonzero };
            words [
                $a + $b => $a.wrapping_add($b), $a - $b => $a.wrapping_sub($b), $a * $b => $a.wrapping_mul($b),
                $a / divisor, $a % divisor, $a / 7, $a % 7, $a / 8, $a % 8,
                $a & $b, $a | $b, $a ^ $b, !$a,
                $a << $b => $a.wrapping_shl(count), $a >> $b => $a.wrapping_shr(count),
                $a << (c as i8) => $a.wrapping_shl(c as u32), $a >> (c as u64) => $a.wrapping_shr(c as u32),
                $a == $b, $a != $b, $a < $b, $a <= $b, $a > $b, $a >= $b,
                // What a C compiler may assume of signed integers, and what it promotes narrow ones to.
                $a + 1 > $a => $a != $ty::MAX, $a * $b / 2 => $a.wrapping_mul($b) / 2,
                $a.min($b), $a.max($b), $a.clamp($b.min(c), $b.max(c)), $a.abs_diff($b),
                $a.pow(exponent) => $a.wrapping_pow(exponent), $a.div_euclid(divisor), $a.rem_euclid(divisor),
                if $a > 0 { $a.ilog2() } else { 0 }, $a.max(0).isqrt(),

                $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_neg(),
                $a.wrapping_div(nonzero), $a.wrapping_rem(nonzero),
                $a.wrapping_div_euclid(nonzero), $a.wrapping_rem_euclid(nonzero),
                $a.wrapping_shl(count), $a.wrapping_shr(count), $a.wrapping_pow(count),
                $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b), $a.saturating_div(nonzero),
                $a.saturating_pow(exponent),
                $a.checked_add($b).unwrap_or($none), $a.checked_sub($b).unwrap_or($none),
                $a.checked_mul($b).unwrap_or($none), $a.checked_neg().unwrap_or($none),
                $a.checked_div($b).unwrap_or($none), $a.checked_rem($b).unwrap_or($none),
                $a.checked_div_euclid($b).unwrap_or($none), $a.checked_rem_euclid($b).unwrap_or($none),
                $a.checked_shl(count).unwrap_or($none), $a.checked_shr(count).unwrap_or($none),
                $a.checked_pow(exponent).unwrap_or($none), $a.checked_ilog2().unwrap_or(99),
                flagged($a.overflowing_add($b)), flagged($a.overflowing_sub($b)), flagged($a.overflowing_mul($b)),
                flagged($a.overflowing_neg()),

                $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.leading_ones(), $a.trailing_zeros(),
                $a.trailing_ones(), $a.rotate_left(count), $a.rotate_right(count), $a.swap_bytes(), $a.reverse_bits(),
                $ty::from_le_bytes($a.to_be_bytes()), $ty::from_be_bytes($a.to_ne_bytes()),
                $ty::from_ne_bytes($a.to_le_bytes()), $a.to_be_bytes()[0],

                $a as i8, $a as i16, $a as i32, $a as i64, $a as isize,
                $a as u8, $a as u16, $a as u32, $a as u64, $a as usize, ($a < $b) as $ty,
                $($own)*
            ]
            floats [$a as f32, $a.cast::<f16>(), $a.cast::<bf16>()]
        })
    };
}

macro_rules! signed {
    ($name:literal, $kernel:ident, $ty:ident) => {
        integer!($name, $kernel, $ty, |a, b, none| [
            -a => a.wrapping_neg(), a.abs() => a.wrapping_abs(), a.abs() < 0 => a == $ty::MIN,
            a.signum(), a.is_positive(), a.is_negative(), a.unsigned_abs(), a.cast_unsigned(),
            a.wrapping_abs(), a.saturating_abs(), a.saturating_neg(), a.checked_abs().unwrap_or(none),
        ])
    };
}

macro_rules! unsigned {
    ($name:literal, $kernel:ident, $ty:ident) => {
        integer!($name, $kernel, $ty, |a, b, none| [
            a.is_power_of_two(), a.checked_next_power_of_two().unwrap_or(none),
            a.next_power_of_two() => a.checked_next_power_of_two().unwrap_or(0),
            a.div_ceil(b.max(1)), a.is_multiple_of(b),
            a.next_multiple_of(b.max(1)) => a.div_ceil(b.max(1)).wrapping_mul(b.max(1)),
            a.cast_signed(), a.wrapping_add_signed(b.cast_signed()), a.saturating_add_signed(b.cast_signed()),
            a.checked_add_signed(b.cast_signed()).unwrap_or(none),
        ])
    };
}

/// The value, with its bits flipped if it overflowed.
#[device]
fn flagged<T: Int>((value, overflowed): (T, bool)) -> T {
    if overflowed { !value } else { value }
}

/// Each compound assignment in turn, none of which overflows.
#[device]
fn compound(a: u32, b: u32) -> u32 {
    let mut value = a & 0xfff;
    value += b & 0xff;
    value *= 37;
    value -= a & 15;
    value <<= b & 7;
    value ^= b;
    value /= (a & 3) + 1;
    value |= a & 0x101;
    value >>= a & 3;
    value %= 1_000_003;
    value &= !(b & 0x22);
    value
}

#[device]
fn compound_wrapping(mut value: i16, other: i16) -> i16 {
    value += other;
    value *= other;
    value -= i16::MAX;
    value <<= other;
    value >>= other;
    value
}

#[device]
fn compound_bool(mut p: bool, q: bool, r: bool) -> bool {
    p ^= q;
    p |= r;
    p &= !(q & r);
    p
}

#[device]
fn signed_bytes(word: u32) -> [i8; 4] {
    let [a, b, c, d] = word.to_le_bytes();
    [a as i8, b as i8, c as i8, d as i8]
}

pub(super) const CASES: &[Case] = &[
    signed!("int/i8", int_i8, i8),
    signed!("int/i16", int_i16, i16),
    signed!("int/i32", int_i32, i32),
    signed!("int/i64", int_i64, i64),
    signed!("int/isize", int_isize, isize),
    unsigned!("int/u8", int_u8, u8),
    unsigned!("int/u16", int_u16, u16),
    unsigned!("int/u32", int_u32, u32),
    unsigned!("int/u64", int_u64, u64),
    unsigned!("int/usize", int_usize, usize),
    table!("int/sign-of-negation", edges::ints::<i64>(), fn int_negation(a, b, c: i64) {
        let (word, short, byte) = ((a >> 32) as i32, (b >> 48) as i16, (c >> 56) as i8);
        words [
            a.wrapping_neg() >> 63, word.wrapping_neg() >> 31, short.wrapping_neg() >> 15, byte.wrapping_neg() >> 7,
            (!(b as i32)).wrapping_add(1) >> 31, 0i64.wrapping_sub(b) >> 62 >> 1, i64::from((c as i32).wrapping_mul(-1)) >> 40,
            ((c as u64).wrapping_neg() >> 63).wrapping_neg(), (a as i8).saturating_mul(-1), (a as i32).checked_mul(-1).is_none(),
        ]
    }),
    table!("int/bool-assignment-dot", edges::ints::<u32>(), fn int_mixed(a, b, c: u32) {
        let (p, q, r, short) = (a & 1 == 1, b & 1 == 1, c & 1 == 1, b as i16);
        words [
            !p, p & q, p | q, p ^ q, p && q, p || q, p == q, p != q, p < q, p <= q, p > q, p >= q, p.min(q), p.max(q),
            p.then_some(a).unwrap_or(b), u8::from(p), i64::from(a), i64::from(a as i8), usize::from(a as u16),
            compound_bool(p, q, r), compound(a, b),
            compound_wrapping(a as i16, short) => (a as i16).wrapping_add(short).wrapping_mul(short)
                .wrapping_sub(i16::MAX).wrapping_shl(b).wrapping_shr(b),
            std::cmp::min(a, b), std::cmp::max(a, b), u32::rotate_left(a, b), u32::BITS, i8::MIN, -128i8 as u8,
            (b..c).contains(&a), (b..=c).contains(&a),
            a.to_le_bytes().dot4(b.to_le_bytes(), c as i32), a.to_le_bytes().dot4(signed_bytes(b), c as i32),
            signed_bytes(a).dot4(b.to_le_bytes(), c as i32), signed_bytes(a).dot4(signed_bytes(b), c as i32),
        ]
    }),
];
