//! The rarer methods of integers, the integers of 128 bits, `char`, `Wrapping` and `Saturating`.
//!
//! Each method is written once for all widths, so a few types stand for the rest.
#![allow(clippy::unnecessary_cast, clippy::unnecessary_fallible_conversions, reason = "each row serves every type")]
#![allow(clippy::op_ref, clippy::legacy_numeric_constants, reason = "each row tests one spelling")]
#![allow(clippy::is_digit_ascii_radix, clippy::manual_is_ascii_check, reason = "likewise")]
#![allow(clippy::incompatible_msrv, reason = "those rows are left out on an older Rust")]

use std::num::{Saturating, Wrapping};

use zehat::prelude::*;

use crate::edges;
use crate::harness::{Case, Feature};

/// Any integer, as a word that depends on all its bits.
#[device]
fn word(value: u128) -> u64 {
    (value as u64).wrapping_add(((value >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

#[device]
trait Digest {
    fn digest(self) -> u64;
}

macro_rules! digests {
    ($($ty:ty)*) => {$(
        #[device]
        impl Digest for $ty {
            fn digest(self) -> u64 {
                if size_of::<$ty>() > 8 { word(self as u128) } else { self as u64 }
            }
        }
    )*};
}

digests!(bool char i8 u8 u16 i32 u32 i64 u64 i128 u128);

#[device]
impl<T: Digest> Digest for Option<T> {
    fn digest(self) -> u64 {
        if let Some(value) = self { value.digest() } else { 0x5d5d_5d5d_5d5d }
    }
}

#[device]
impl<A: Digest, B: Digest> Digest for (A, B) {
    fn digest(self) -> u64 {
        self.0.digest().wrapping_mul(0x2545_f491_4f6c_dd1d) ^ self.1.digest()
    }
}

/// A table whose rows are anything with a digest.
macro_rules! digested {
    ($name:literal, $operands:expr, fn $kernel:ident($a:ident, $b:ident, $c:ident: $ty:ident) {
        $(let $binding:pat = $value:expr;)*
        [$($row:expr $(=> $released:expr)?),* $(,)?] $($floats:tt)*
    }) => {
        table!($name, $operands, fn $kernel($a, $b, $c: $ty) {
            $(let $binding = $value;)*
            words [$(($row).digest() $(=> ($released).digest())?),*] $($floats)*
        })
    };
}

macro_rules! forms {
    ($name:literal, $kernel:ident, $ty:ident, |$a:ident, $b:ident| [$($own:tt)*]) => {
        digested!($name, edges::ints::<$ty>(), fn $kernel($a, $b, c: $ty) {
            let (count, nonzero, positive) = ($b as u32, if $b == 0 { 1 } else { $b }, $a.max(1));
            [
                ($ty::min_value(), $ty::max_value()), ($a.to_le(), $a.to_be()), ($ty::from_le($a), $ty::from_be($b)),
                $a.overflowing_div(nonzero), $a.overflowing_rem(nonzero),
                $a.overflowing_div_euclid(nonzero), $a.overflowing_rem_euclid(nonzero),
                $a.overflowing_shl(count), $a.overflowing_shr(count), $a.overflowing_pow(count % 131),
                $a.unbounded_shl(count), $a.unbounded_shr(count), $a.midpoint($b),
                $a.checked_ilog($b), $a.checked_ilog10(), positive.ilog(c.max(2)), positive.ilog10(),
                // SAFETY: operands of these sizes do not overflow.
                unsafe {
                    let (sum, product) = (($a / 4).unchecked_add($b / 4), ($a / 16).unchecked_mul($b & 15));
                    ((sum, product), ($a | 15).unchecked_sub($b & 15))
                },
                i8::try_from($a).ok(), u8::try_from($a).ok(), i32::try_from($a).ok(), u32::try_from($a).ok(),
                i64::try_from($a).ok(), u64::try_from($a).ok(), i128::try_from($a).ok(), u128::try_from($a).ok(),
                $b.try_into().unwrap_or(7u16),
                $($own)*
            ]
        })
    };
}

macro_rules! signed {
    ($name:literal, $kernel:ident, $ty:ident) => {
        forms!($name, $kernel, $ty, |a, b| [
            a.overflowing_abs(),
            a.checked_isqrt(),
            a.overflowing_add_unsigned(b.cast_unsigned()),
            a.overflowing_sub_unsigned(b.cast_unsigned()),
            a.wrapping_add_unsigned(b.cast_unsigned()),
            a.wrapping_sub_unsigned(b.cast_unsigned()),
            a.checked_add_unsigned(b.cast_unsigned()),
            a.checked_sub_unsigned(b.cast_unsigned()),
            a.saturating_add_unsigned(b.cast_unsigned()),
            a.saturating_sub_unsigned(b.cast_unsigned()),
        ])
    };
}

macro_rules! unsigned {
    ($name:literal, $kernel:ident, $ty:ident) => {
        forms!($name, $kernel, $ty, |a, b| [a.overflowing_add_signed(b.cast_signed()), a.checked_next_multiple_of(b)])
    };
}

macro_rules! wide {
    ($name:literal, $kernel:ident, $ty:ident, |$a:ident, $b:ident| [$($own:tt)*]) => {
        digested!($name, edges::wides(|bits| bits as $ty), fn $kernel($a, $b, c: $ty) {
            let (count, single) = ($b as u32, f32::from_bits(c as u32));
            let divisor = if $b == 0 || $a == $ty::MIN && $b == !0 { 3 } else { $b };
            [
                $a + $b => $a.wrapping_add($b), &$a - $b => $a.wrapping_sub($b), $a * &$b => $a.wrapping_mul($b),
                $a / divisor, $a % divisor, $a / 8, $a % (1 << 70), $a & $b, $a | $b, $a ^ $b, !$a,
                $a << $b => $a.wrapping_shl(count), $a >> (c as i8) => $a.wrapping_shr(c as u32),
                (c as u32) << $b => (c as u32).wrapping_shl(count),
                ($a == $b, $a != $b), ($a < $b, $a <= $b), ($a > $b, $a >= $b), ($a, 1) < ($b, 0), $a.cmp(&$b) as i8,
                ($a.min($b), $a.max($b)), $a.clamp($b.min(c), $b.max(c)), $a.abs_diff($b),
                match $a { 0 => 1u8, 1..0x1_0000_0000_0000_0000 => 2, 0x1_0000_0000_0000_0000 => 3, $ty::MAX => 4,
                    _ => 5 },
                $a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_mul($b), $a.saturating_mul($b),
                $a.wrapping_neg(), ($a.count_ones(), $a.leading_zeros()), $a.trailing_zeros(), $a.max(0).isqrt(),
                $a.rotate_left(count), $a.swap_bytes(), $a.reverse_bits(),
                $ty::from_le_bytes($a.to_be_bytes()), $ty::from_be_bytes($a.to_ne_bytes()), $a.to_be_bytes()[0],
                ($a as i8, $a as u32), ($a as i128, $a as u128), (c as i8 as $ty, c as u32 as $ty), c as i64 as $ty,
                ($ty::from($a < $b), $ty::from(c as u64)), single as $ty, $a as f32 as $ty,
                [$a, $b, c][count as usize % 3], [$a / 4, $b / 4].iter().sum::<$ty>(),
                ($a / 2..$a / 2 + 3).fold(0, |all, item| all ^ item), ($a..=$b).next_back(),
                $($own)*
            ]
            floats [$a as f32]
        })
    };
}

#[device]
fn assigned<W>(mut value: W, other: W, one: W) -> W
where
    W: Copy + std::ops::AddAssign + std::ops::MulAssign + std::ops::SubAssign + std::ops::BitXorAssign,
{
    value += other;
    value *= other;
    value -= one;
    value ^= other;
    value
}

macro_rules! wrappers {
    ($name:literal, $kernel:ident, $ty:ident, |$p:ident| [$($own:tt)*]) => {
        digested!($name, edges::ints::<$ty>(), fn $kernel(a, b, c: $ty) {
            let nonzero = if b == 0 { 1 } else { b };
            let ((x, y), ($p, q)) = ((Wrapping(a), Wrapping(b)), (Saturating(a), Saturating(b)));
            [
                (x + y).0, (&x - y).0, (x * &y).0, (x / Wrapping(nonzero)).0, (x % Wrapping(nonzero)).0,
                (x & y).0, (x | y).0, (x ^ y).0, (!x).0, (-x).0, (x << b as usize).0, (x >> b as usize).0,
                (x < y, x == y), assigned(x, y, Wrapping(1)).0, { let mut z = x; z += c; z >>= 1; z.0 },
                [x, y].iter().sum::<Wrapping<$ty>>().0, [x, y].into_iter().product::<Wrapping<$ty>>().0,
                ($p + q).0, (&$p - q).0, ($p * &q).0, ($p / Saturating(nonzero)).0, ($p % Saturating(b.max(1))).0,
                ($p & q).0, (!$p).0, assigned($p, q, Saturating(1)).0, { let mut r = $p; r -= c; r.0 },
                $($own)*
            ]
        })
    };
}

macro_rules! ascii {
    ($name:literal, $kernel:ident, $operands:expr, |$a:ident, $b:ident| ($x:ident, $y:ident) = $both:expr;
        [$($own:tt)*]) => {
        digested!($name, $operands, fn $kernel($a, $b, c: u32) {
            let ($x, $y) = $both;
            [
                $x.is_ascii(), $x.is_ascii_alphabetic(), $x.is_ascii_uppercase(), $x.is_ascii_lowercase(),
                $x.is_ascii_alphanumeric(), $x.is_ascii_digit(), $x.is_ascii_hexdigit(), $x.is_ascii_punctuation(),
                $x.is_ascii_graphic(), $x.is_ascii_whitespace(), $x.is_ascii_control(),
                $x.to_ascii_uppercase(), $x.to_ascii_lowercase(), $x.eq_ignore_ascii_case(&$y),
                { let (mut up, mut down) = ($x, $x); up.make_ascii_uppercase(); down.make_ascii_lowercase();
                    (up, down) },
                $($own)*
            ]
        })
    };
}

/// Every byte, and the codes around each that some method of `char` turns on.
fn codes() -> Vec<[u32; 3]> {
    let turns = [0x800, 0x1680, 0x2000, 0x200a, 0x2028, 0x202f, 0x205f, 0x3000, 0xd800, 0xe000, 0x1_0000, 0x11_0000];
    let codes = (0..0x180).chain(turns.into_iter().flat_map(|turn| turn - 3..turn + 3));
    codes.flat_map(|code| [[code, code ^ 0x20, 0], [code, edges::noise(code as usize) as u32 % 200, 0]]).collect()
}

pub(super) const CASES: &[Case] = &[
    signed!("int/forms-i8", forms_i8, i8),
    signed!("int/forms-i64", forms_i64, i64),
    unsigned!("int/forms-u32", forms_u32, u32),
    wide!("int/i128", int_i128, i128, |a, b| [
        -a => a.wrapping_neg(), a.signum(), a.unsigned_abs(), a.saturating_add(b), a.midpoint(b),
        (i64::try_from(a).ok(), u128::try_from(a).ok()), a.unbounded_shr(b as u32),
        matches!(a, -0x1_0000_0000_0000_0000..-1), a == -170_141_183_460_469_231_731_687_303_715_884_105_728,
    ]),
    wide!("int/u128", int_u128, u128, |a, b| [
        a.checked_next_power_of_two(),
        a.saturating_sub(b),
        a.checked_ilog10(),
        a.overflowing_pow(b as u32 % 131),
        a == 340_282_366_920_938_463_463_374_607_431_768_211_455,
    ]),
    digested!("int/128-and-f64", edges::wides(|bits| bits), fn wide_f64(a, b, c: u128) {
        let (any, near) = (f64::from_bits(a as u64), a as i128 as f64 * 1.5);
        [any as u128, any as i128, near as u128, near as i128, a as f64 as u128, a as f64 as i128]
        floats [a as f64, a as i128 as f64]
    })
    .needing(&[Feature::F64]),
    wrappers!("int/wrappers-i8", wrappers_i8, i8, |p| [(-p).0]),
    wrappers!("int/wrappers-u64", wrappers_u64, u64, |p| []),
    ascii!("int/ascii", ascii_u8, codes(), |a, b| (x, y) = (a as u8, b as u8); []),
    ascii!("int/char", ascii_char, codes(), |a, b| (x, y) = (char::from_u32(a).unwrap_or('é'), b as u8 as char); [
        char::from_u32(a), char::from_digit(a, b % 37), x.to_digit(b % 35 + 2), x.to_digit(36), x.is_digit(16),
        (x.is_whitespace(), x.is_control()), (x.len_utf8() as u8, x.len_utf16() as u8),
        // SAFETY: every byte is a code.
        unsafe { char::from_u32_unchecked(a & 0xff) }, char::from(a as u8), (u32::from(x), x as i8), x as u128,
        (x < y, x == y), x.max(y), match x { 'a'..='z' | '_' => 1u8, '\n' => 2, '\u{80}'..=char::MAX => 3, _ => 4 },
        ('0'..='9').contains(&x), (x..=char::MAX).nth(2), ('\0'..x).nth_back(1), (y..).nth(1), (y..'z').count() as u32,
    ]),
];

#[rustversion::before(1.93)]
pub(super) const RECENT: &[Case] = &[];

#[rustversion::since(1.93)]
pub(super) const RECENT: &[Case] = {
    macro_rules! carrying {
        ($name:literal, $operands:expr, $kernel:ident, $ty:ident) => {
            digested!($name, $operands, fn $kernel(a, b, c: $ty) {
                let (signed, flag) = (b.cast_signed(), c & 1 == 1);
                [
                    a.carrying_add(b, flag), a.borrowing_sub(b, flag), a.carrying_mul(b, c),
                    a.carrying_mul_add(b, c, a),
                    a.overflowing_sub_signed(signed), a.wrapping_sub_signed(signed), a.checked_sub_signed(signed),
                    a.saturating_sub_signed(signed), a.checked_signed_diff(b),
                    a.checked_add_signed(signed).map(|_| a.strict_add_signed(signed)),
                    a.checked_sub_signed(signed).map(|_| a.strict_sub_signed(signed)),
                ]
            })
        };
    }
    &[
        carrying!("int/carrying-u8", edges::ints::<u8>(), carrying_u8, u8),
        carrying!("int/carrying-u128", edges::wides(|bits| bits), carrying_u128, u128),
        digested!("int/strict", edges::ints::<i32>(), fn strict(a, b, c: i32) {
            let count = b as u32;
            [
                a.checked_add(b).map(|_| a.strict_add(b)), a.checked_sub(b).map(|_| a.strict_sub(b)),
                a.checked_mul(b).map(|_| a.strict_mul(b)), a.checked_pow(count).map(|_| a.strict_pow(count)),
                a.checked_div(b).map(|_| ((a.strict_div(b), a.strict_rem(b)),
                    (a.strict_div_euclid(b), a.strict_rem_euclid(b)))),
                a.checked_add_unsigned(count).map(|_| a.strict_add_unsigned(count)),
                a.checked_sub_unsigned(count).map(|_| a.strict_sub_unsigned(count)),
                (a.strict_shl(count % 32), a.strict_shr(count % 32)),
                a.checked_neg().map(|_| (a.strict_neg(), a.strict_abs())),
                // SAFETY: the counts are in range, and no odd number is the least.
                unsafe { ((a.unchecked_shl(count % 32), a.unchecked_shr(count % 32)), (a | 1).unchecked_neg()) },
            ]
        }),
    ]
};
