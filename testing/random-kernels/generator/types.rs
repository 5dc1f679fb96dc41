//! The types of random programs, and their literals.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub struct Type(&'static str);

impl Type {
    pub const BOOL: Self = Self("bool");
    pub const U8: Self = Self("u8");
    pub const I16: Self = Self("i16");
    pub const I32: Self = Self("i32");
    pub const U32: Self = Self("u32");
    pub const I64: Self = Self("i64");
    pub const U64: Self = Self("u64");
    pub const USIZE: Self = Self("usize");

    const INTS: [&str; 12] = ["i8", "i16", "i32", "i32", "i64", "isize", "u8", "u16", "u32", "u32", "u64", "usize"];

    pub fn int(rng: &mut Rng) -> Self {
        Self(Self::INTS[rng.usize(..Self::INTS.len())])
    }

    pub fn number(rng: &mut Rng, has_f64: bool) -> Self {
        match rng.u8(..12) {
            0 | 1 if has_f64 => Self("f64"),
            0..3 => Self("f32"),
            3 => Self(["i8", "u8", "i16", "u16"][rng.usize(..4)]),
            _ => Self::int(rng),
        }
    }

    pub fn is_float(self) -> bool {
        self.0.starts_with('f')
    }

    pub fn is_signed(self) -> bool {
        self.0.starts_with('i')
    }

    pub fn is_int(self) -> bool {
        self.0.starts_with(['i', 'u'])
    }

    /// Small, or at an edge.
    pub fn literal(self, rng: &mut Rng) -> String {
        let bits = self.0[1..].parse().unwrap_or(64u32);
        let pick = |rng: &mut Rng, names: &[&str]| format!("{self}::{}", names[rng.usize(..names.len())]);
        match rng.u8(..12) {
            _ if self == Self::BOOL => rng.bool().to_string(),
            0 if self.is_float() => pick(rng, &["NAN", "INFINITY", "NEG_INFINITY", "MAX", "MIN_POSITIVE", "EPSILON"]),
            1..4 if self.is_float() => format!("({:?}{self})", [0.0, -0.0, 1.0, -1.0, 0.5, 2.0][rng.usize(..6)]),
            _ if self.is_float() => format!("({:?}{self})", f64::from(rng.i32(-3000..3000)) / 10.0),
            0 | 1 => pick(rng, &["MIN", "MAX"]),
            2 if self.is_signed() => format!("(-{}{self})", rng.u8(1..4)),
            3 => format!("{}{self}", 1u64 << rng.u32(..bits - 1)),
            4 => format!("{}{self}", (1u64 << rng.u32(1..bits)) - 1),
            5 => format!("{}{self}", rng.u64(..) >> (65 - bits)),
            _ => format!("{}{self}", rng.u8(..10)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
