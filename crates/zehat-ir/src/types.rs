//! The scalar types, and constants of them.

use std::fmt;

/// `usize` and `isize` are the 64-bit types. `f16` and `bf16` are their bits in a `U16`, as in the `half` crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Type {
    pub const ALL: [Self; 11] = {
        use Type::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64]
    };

    /// The size in memory, where a `Bool` takes one byte.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub const fn bits(self) -> u32 {
        if matches!(self, Self::Bool) { 1 } else { self.bytes() * 8 }
    }

    /// Ones in the bits that a value of this type uses.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub const fn is_int(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether this is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Self {
        match self.bytes() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    /// The signed integer of the same size.
    pub const fn signed(self) -> Self {
        match self.bytes() {
            1 => Self::I8,
            2 => Self::I16,
            4 => Self::I32,
            _ => Self::I64,
        }
    }

    /// The words that a kernel keeps a type in, of which it knows only this alignment. A larger one than 8 is most
    /// often that of a vector of `f32`.
    pub const fn word(alignment: usize) -> Self {
        match alignment {
            1 => Self::U8,
            2 => Self::U16,
            8 => Self::U64,
            _ => Self::U32,
        }
    }

    /// The least and the greatest value of an integer type or of `Bool`.
    pub const fn int_range(self) -> (i128, i128) {
        let mask = self.mask() as i128;
        if self.is_signed() { (-(mask / 2) - 1, mask / 2) } else { (0, mask) }
    }

    pub const fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"][self as usize]
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A value of a [`Type`], kept as its bits, zero-extended. Equality is that of the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    ty: Type,
    bits: u64,
}

impl Constant {
    /// Drops the bits that `ty` does not have.
    pub const fn from_bits(ty: Type, bits: u64) -> Self {
        Self { ty, bits: bits & ty.mask() }
    }

    /// `value as ty`.
    pub fn from_int(ty: Type, value: i128) -> Self {
        match ty {
            Type::F32 => Self::from_bits(ty, (value as f32).to_bits().into()),
            Type::F64 => Self::from_bits(ty, (value as f64).to_bits()),
            _ => Self::from_bits(ty, value as u64),
        }
    }

    /// `value as ty`.
    pub fn from_float(ty: Type, value: f64) -> Self {
        match ty {
            Type::F32 => Self::from_bits(ty, (value as f32).to_bits().into()),
            Type::F64 => Self::from_bits(ty, value.to_bits()),
            _ => Self::from_int(ty, (value as i128).clamp(ty.int_range().0, ty.int_range().1)),
        }
    }

    pub const fn from_bool(value: bool) -> Self {
        Self::from_bits(Type::Bool, value as u64)
    }

    pub const fn ty(self) -> Type {
        self.ty
    }

    pub const fn bits(self) -> u64 {
        self.bits
    }

    /// The value of an integer or a `Bool`.
    pub const fn int(self) -> i128 {
        let unused = 64 - self.ty.bits();
        if self.ty.is_signed() { ((self.bits << unused) as i64 >> unused) as i128 } else { self.bits as i128 }
    }

    /// The value of a float.
    pub fn float(self) -> f64 {
        if self.ty == Type::F32 { f32::from_bits(self.bits as u32).into() } else { f64::from_bits(self.bits) }
    }
}
