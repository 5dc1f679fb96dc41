//! The operators and the integer functions of OpenCL C, on each integer type.

use crate::table::{self, INTEGERS, Scalar, Table};

fn high_half(ty: Scalar, a: i128, b: i128) -> i128 {
    if ty.limits().0 == 0 { ((a as u128 * b as u128) >> ty.bits) as i128 } else { (a * b) >> ty.bits }
}

fn table(ty: Scalar) -> Table {
    let mut table = Table::new(ty);
    let (least, greatest) = ty.limits();
    let (bits, mask) = (ty.bits, i128::from(ty.mask()));
    macro_rules! rows {
        ($($expression:literal: |$a:pat_param, $b:pat_param, $c:pat_param| $value:expr $(, if $defined:expr)?;)*) => {$(
            let expression = $expression.replace("UNSIGNED", if bits == 64 { "(ulong)" } else { "(uint)" });
            table.add(&expression, ty, None, move |input| {
                let [$a, $b, $c] = input.map(|bits| ty.integer(bits));
                (true $(&& $defined)?).then(|| i128::from($value) as u64)
            });
        )*};
    }
    // Narrow operands are promoted to `int`, and a shift takes its count modulo that width.
    let count = move |count: i128| count as u32 % bits.max(32);
    let divides = move |a: i128, b: i128| b != 0 && a / b <= greatest;
    // Intel's library is wrong for the 64-bit operands that `sub_sat` and `rhadd` leave out, and in `mad_sat` of `long`.
    rows! {
        "UNSIGNED a + b + c": |a, b, c| a + b + c;
        "UNSIGNED a - b": |a, b, _| a - b;
        "UNSIGNED a * b + c": |a, b, c| a.wrapping_mul(b).wrapping_add(c);
        "a / b": |a, b, _| a / b, if divides(a, b);
        "a % b": |a, b, _| a % b, if divides(a, b);
        "a / 7": |a, _, _| a / 7;
        "a & b | ~a & c": |a, b, c| a & b | !a & c;
        "a ^ ~b | c": |a, b, c| a ^ !b | c;
        "a << b": |a, b, _| a << count(b);
        "a >> b": |a, b, _| a >> count(b);
        "(a < b) + 2 * (a == b) + 4 * (b >= c)": |a, b, c| u8::from(a < b) + 2 * u8::from(a == b) + 4 * u8::from(b >= c);
        "abs(a)": |a, _, _| a.abs();
        "abs_diff(a, b)": |a, b, _| (a - b).abs();
        "add_sat(a, b)": |a, b, _| (a + b).clamp(least, greatest);
        "sub_sat(a, b)": |a, b, _| (a - b).clamp(least, greatest), if (a, b) != (0, i64::MIN.into());
        "hadd(a, b)": |a, b, _| (a + b) >> 1;
        "rhadd(a, b)": |a, b, _| (a + b + 1) >> 1, if a & b != u64::MAX.into();
        "max(min(a, b), c)": |a, b, c| a.min(b).max(c);
        "mul_hi(a, b)": |a, b, _| high_half(ty, a, b);
        "rotate(a, b)": |a, b, _| (a & mask) << (b as u32 % bits) | (a & mask) >> (bits - b as u32 % bits);
        "clz(a)": |a, _, _| (a & mask).leading_zeros() - (128 - bits);
        "ctz(a)": |a, _, _| a.trailing_zeros().min(bits);
        "popcount(a)": |a, _, _| (a & mask).count_ones();
        "select(a, b, c)": |a, b, c| if c == 0 { a } else { b };
    }
    if ty.name != "long" {
        rows!("mad_sat(a, b, c)": |a, b, c| a.saturating_mul(b).saturating_add(c).clamp(least, greatest););
    }
    if bits == 32 {
        let dot = |a: i128, b: i128, signed: [bool; 2]| -> i128 {
            let byte = |value: i128, signed| if signed { i128::from(value as i8) } else { value & 255 };
            (0..32).step_by(8).map(|at| byte(a >> at, signed[0]) * byte(b >> at, signed[1])).sum()
        };
        rows! {
            "bit_reverse(a)": |a, _, _| (a as u32).reverse_bits();
            "bitfield_extract_signed(a, b & 15, 9)": |a, b, _| (a >> (b & 15)) << 119 >> 119;
            "bitfield_extract_unsigned(a, b & 15, c & 15)": |a, b, c| (a >> (b & 15)) & ((1 << (c & 15)) - 1);
            "bitfield_insert(a, b, c & 15, 9)": |a, b, c| a & !(511 << (c & 15)) | (b & 511) << (c & 15);
            "dot_4x8packed_ss_int(a, b)": |a, b, _| dot(a, b, [true, true]);
            "dot_4x8packed_us_int(a, b)": |a, b, _| dot(a, b, [false, true]);
            "dot_4x8packed_uu_uint(a, b) + c": |a, b, c| dot(a, b, [false, false]) + c;
        }
    }
    table
}

#[test]
#[ignore = "needs the rig"]
fn operators_and_functions() {
    table::check(&INTEGERS.map(table));
}
