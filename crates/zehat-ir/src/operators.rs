//! The operators, each in one row: its name in text, its types, its effects, its function in OpenCL, and its value.
//!
//! The parser, the printer, the verifier, the passes, the generators and the interpreter all read these rows. An
//! operator that is a function of OpenCL needs nothing else. Any other needs an arm in each generator too.

use half::f16;

use self::Class::*;
use crate::eval::{DivisionFault, on_floats};
use crate::{Constant, Type};

/// The types that an operation takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Number,
    Integer,
    Float,
    /// An integer or a `Bool`.
    Bits,
    Only(Type),
}

impl Class {
    pub fn contains(self, ty: Type) -> bool {
        match self {
            Number => ty != Type::Bool,
            Integer => ty.is_int(),
            Float => ty.is_float(),
            Bits => !ty.is_float(),
            Only(only) => ty == only,
        }
    }
}

/// What there is to know of an operator, apart from its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
    /// In model text. Once released, it never changes.
    pub name: &'static str,
    /// All operands have one type, which is in this class.
    pub operands: Class,
    /// The result's type, unless it is that of the operands.
    pub result: Option<Type>,
    /// Whether its rounding is fixed. If not, devices differ in the last bits, and it is never folded.
    pub exact: bool,
    /// Whether it costs so little that computing it in vain beats a branch. Such an operator never faults.
    pub cheap: bool,
    /// Whether, on integers, it faults on a zero divisor and on `MIN / -1`. No other operator has an effect.
    pub divides: bool,
    /// Whether integer operands may change places.
    pub commutes: bool,
    /// The function that computes it on all its types, by the name that OpenCL C and SPIR-V's `OpenCL.std` share.
    pub opencl: Option<&'static str>,
    /// Whether that function has a `native_` form, for `fast_math`.
    pub native: bool,
}

/// Starts a row.
const fn exact(name: &'static str, operands: Class) -> Operator {
    let (cheap, divides, commutes, native) = (false, false, false, false);
    Operator { name, operands, result: None, exact: true, cheap, divides, commutes, opencl: None, native }
}

/// Starts the row of a function of floats that each device rounds in its own way.
const fn rounded(name: &'static str) -> Operator {
    Operator { exact: false, ..exact(name, Float) }
}

impl Operator {
    const fn gives(self, result: Type) -> Self {
        Self { result: Some(result), ..self }
    }

    const fn cheap(self) -> Self {
        Self { cheap: true, ..self }
    }

    const fn divides(self) -> Self {
        Self { divides: true, ..self }
    }

    const fn commutes(self) -> Self {
        Self { commutes: true, ..self }
    }

    const fn opencl(self, function: &'static str) -> Self {
        Self { opencl: Some(function), ..self }
    }

    const fn native(self) -> Self {
        Self { native: true, ..self }
    }
}

/// Makes an enum of rows of the form `Variant: operator => value;`.
macro_rules! table {
    ($name:ident($($operand:ident),*) -> $result:ty {
        $($(#[$doc:meta])* $variant:ident: $operator:expr => $value:expr;)*
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn operator(self) -> &'static Operator {
                match self {
                    $(Self::$variant => &const { $operator },)*
                }
            }

            /// The one that model text calls `name`.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|op| op.operator().name == name)
            }

            pub(crate) fn evaluate(self, $($operand: Constant),*) -> $result {
                match self {
                    $(Self::$variant => $value,)*
                }
            }
        }
    };
}

table!(UnaryOp(a) -> Constant {
    Neg: exact("-", Number).cheap()
        => if a.ty().is_float() { on_floats!(a => -a) } else { like(a, a.bits().wrapping_neg()) };
    Not: exact("!", Bits).cheap() => like(a, !a.bits());
    CountOnes: exact("count_ones", Integer).opencl("popcount") => like(a, a.bits().count_ones().into());
    LeadingZeros: exact("leading_zeros", Integer).opencl("clz")
        => like(a, (a.bits().leading_zeros() - (64 - a.ty().bits())).into());
    /// From the bits of an `f16`.
    HalfToFloat: exact("half_to_float", Only(Type::U16)).gives(Type::F32)
        => Constant::from_bits(Type::F32, f16::from_bits(a.bits() as u16).to_f32().to_bits().into());
    /// To the bits of the nearest `f16`, ties to even.
    FloatToHalf: exact("float_to_half", Only(Type::F32)).gives(Type::U16)
        => Constant::from_bits(Type::U16, f16::from_f32(f32::from_bits(a.bits() as u32)).to_bits().into());
    Abs: exact("abs", Float).opencl("fabs").cheap() => on_floats!(a => a.abs());
    Sqrt: exact("sqrt", Float).opencl("sqrt") => on_floats!(a => a.sqrt());
    Floor: exact("floor", Float).opencl("floor") => on_floats!(a => a.floor());
    Ceil: exact("ceil", Float).opencl("ceil") => on_floats!(a => a.ceil());
    Trunc: exact("trunc", Float).opencl("trunc") => on_floats!(a => a.trunc());
    /// Ties away from zero.
    Round: exact("round", Float).opencl("round") => on_floats!(a => a.round());
    RoundEven: exact("round_even", Float).opencl("rint") => on_floats!(a => a.round_ties_even());
    Rsqrt: rounded("rsqrt").opencl("rsqrt").native() => on_floats!(a => 1.0 / a.sqrt());
    Cbrt: rounded("cbrt").opencl("cbrt") => on_floats!(a => a.cbrt());
    Exp: rounded("exp").opencl("exp").native() => on_floats!(a => a.exp());
    Exp2: rounded("exp2").opencl("exp2").native() => on_floats!(a => a.exp2());
    ExpM1: rounded("exp_m1").opencl("expm1") => on_floats!(a => a.exp_m1());
    Ln: rounded("ln").opencl("log").native() => on_floats!(a => a.ln());
    Ln1p: rounded("ln_1p").opencl("log1p") => on_floats!(a => a.ln_1p());
    Log2: rounded("log2").opencl("log2").native() => on_floats!(a => a.log2());
    Log10: rounded("log10").opencl("log10").native() => on_floats!(a => a.log10());
    Sin: rounded("sin").opencl("sin").native() => on_floats!(a => a.sin());
    Cos: rounded("cos").opencl("cos").native() => on_floats!(a => a.cos());
    Tan: rounded("tan").opencl("tan").native() => on_floats!(a => a.tan());
    Asin: rounded("asin").opencl("asin") => on_floats!(a => a.asin());
    Acos: rounded("acos").opencl("acos") => on_floats!(a => a.acos());
    Atan: rounded("atan").opencl("atan") => on_floats!(a => a.atan());
    Sinh: rounded("sinh").opencl("sinh") => on_floats!(a => a.sinh());
    Cosh: rounded("cosh").opencl("cosh") => on_floats!(a => a.cosh());
    Tanh: rounded("tanh").opencl("tanh") => on_floats!(a => a.tanh());
    Asinh: rounded("asinh").opencl("asinh") => on_floats!(a => a.asinh());
    Acosh: rounded("acosh").opencl("acosh") => on_floats!(a => a.acosh());
    Atanh: rounded("atanh").opencl("atanh") => on_floats!(a => a.atanh());
});

/// The first value on floats, and on integers the low bits of the second, whose operands are `i128`s.
macro_rules! on_numbers {
    ($a:ident, $b:ident => $floats:expr, $integers:expr) => {
        if $a.ty().is_float() {
            on_floats!($a, $b => $floats)
        } else {
            let (ty, $a, $b) = ($a.ty(), $a.int(), $b.int());
            Constant::from_bits(ty, $integers as u64)
        }
    };
}

table!(BinaryOp(a, b) -> Result<Constant, DivisionFault> {
    /// Integers wrap, here and in `Sub` and `Mul`.
    Add: exact("+", Number).cheap().commutes() => Ok(on_numbers!(a, b => a + b, a + b));
    Sub: exact("-", Number).cheap() => Ok(on_numbers!(a, b => a - b, a - b));
    Mul: exact("*", Number).cheap().commutes() => Ok(on_numbers!(a, b => a * b, a.wrapping_mul(b)));
    Div: exact("/", Number).divides() => divisible(a, b).map(|()| on_numbers!(a, b => a / b, a / b));
    Rem: exact("%", Number).divides() => divisible(a, b).map(|()| on_numbers!(a, b => a % b, a % b));
    /// On floats, ignores one NaN; which zero wins a tie is unspecified. So does `Max`.
    Min: exact("min", Number).cheap().commutes() => Ok(on_numbers!(a, b => a.min(b), a.min(b)));
    Max: exact("max", Number).cheap().commutes() => Ok(on_numbers!(a, b => a.max(b), a.max(b)));
    And: exact("&", Bits).cheap().commutes() => Ok(like(a, a.bits() & b.bits()));
    Or: exact("|", Bits).cheap().commutes() => Ok(like(a, a.bits() | b.bits()));
    Xor: exact("^", Bits).cheap().commutes() => Ok(like(a, a.bits() ^ b.bits()));
    /// A shift masks its count by the width.
    Shl: exact("<<", Integer).cheap() => Ok(like(a, a.bits() << shift_count(b)));
    Shr: exact(">>", Integer).cheap() => Ok(like(a, (a.int() >> shift_count(b)) as u64));
    /// The upper half of the full product.
    // The product of two `U64`s can wrap an `i128`, but keeps its 128 bits.
    MulHigh: exact("mul_high", Integer).cheap() => Ok(like(a, (a.int().wrapping_mul(b.int()) >> a.ty().bits()) as u64));
    Pow: rounded("pow").opencl("pow") => Ok(on_floats!(a, b => a.powf(b)));
    Atan2: rounded("atan2").opencl("atan2") => Ok(on_floats!(a, b => a.atan2(b)));
    Hypot: rounded("hypot").opencl("hypot") => Ok(on_floats!(a, b => a.hypot(b)));
    CopySign: exact("copysign", Float).opencl("copysign").cheap() => Ok(on_floats!(a, b => a.copysign(b)));
});

/// These bits, in the type of `operand`.
fn like(operand: Constant, bits: u64) -> Constant {
    Constant::from_bits(operand.ty(), bits)
}

fn shift_count(count: Constant) -> u64 {
    count.bits() & u64::from(count.ty().bits() - 1)
}

fn divisible(a: Constant, b: Constant) -> Result<(), DivisionFault> {
    match b.int() {
        _ if a.ty().is_float() => Ok(()),
        0 => Err(DivisionFault::ByZero),
        -1 if a.int() == a.ty().int_range().0 => Err(DivisionFault::Overflow),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_has_its_own_name_and_gives_the_type_that_it_states() {
        let stated = |operator: &Operator| {
            let types = Type::ALL.into_iter().filter(|ty| operator.operands.contains(*ty));
            types.map(|ty| (Constant::from_int(ty, 1), operator.result.unwrap_or(ty))).collect::<Vec<_>>()
        };
        for &op in UnaryOp::ALL {
            assert_eq!(UnaryOp::named(op.operator().name), Some(op));
            stated(op.operator()).into_iter().for_each(|(one, ty)| assert_eq!(op.evaluate(one).ty(), ty, "{op:?}"));
        }
        for &op in BinaryOp::ALL {
            assert_eq!((BinaryOp::named(op.operator().name), op.operator().result), (Some(op), None));
            for (one, ty) in stated(op.operator()) {
                assert_eq!(op.evaluate(one, one).map(Constant::ty), Ok(ty), "{op:?}");
                let faults = op.evaluate(one, Constant::from_int(ty, 0)).is_err();
                assert_eq!(faults, op.operator().divides && ty.is_int(), "{op:?}");
            }
        }
    }
}
