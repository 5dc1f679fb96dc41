//! The exact value of each pure operation. Constant folding and the interpreter both take it from here.
//!
//! Operands must have the types that the verifier demands.

use half::f16;

use super::*;
use crate::FaultKind;

/// Why an integer division or remainder has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DivisionFault {
    ByZero,
    Overflow,
}

impl From<DivisionFault> for FaultKind {
    fn from(fault: DivisionFault) -> Self {
        match fault {
            DivisionFault::ByZero => Self::DivisionByZero,
            DivisionFault::Overflow => Self::DivisionOverflow,
        }
    }
}

/// The value of `expr`, or `None` if it reads a parameter, a length, an id, a variable or an unknown operand.
pub fn expr(expr: Expr, mut known: impl FnMut(Value) -> Option<Constant>) -> Option<Result<Constant, DivisionFault>> {
    Some(Ok(match expr {
        Expr::Constant(constant) => constant,
        Expr::Param(_) | Expr::Len(_) | Expr::Builtin(_) | Expr::Get(_) => return None,
        Expr::Unary(op, a) => unary(op, known(a)?),
        Expr::Binary(op, a, b) => return Some(binary(op, known(a)?, known(b)?)),
        Expr::Compare(op, a, b) => Constant::from_bool(compare(op, known(a)?, known(b)?)),
        Expr::MulAdd(a, b, c) => mul_add(known(a)?, known(b)?, known(c)?),
        Expr::Dot4 { a, a_signed, b, b_signed, sum } => dot4(known(a)?, a_signed, known(b)?, b_signed, known(sum)?),
        Expr::Select { condition, then, otherwise } => {
            let chosen = if known(condition)?.bits() != 0 { then } else { otherwise };
            known(chosen)?
        }
        Expr::Cast(ty, a) => cast(ty, known(a)?),
        Expr::Bitcast(ty, a) => Constant::from_bits(ty, known(a)?.bits()),
    }))
}

/// Evaluates `$body` with the named constants as `f32`s or `f64`s, whichever the first one is.
macro_rules! on_floats {
    ($first:ident $(, $rest:ident)* => $body:expr) => {
        if $first.ty() == Type::F32 {
            let $first = f32::from_bits($first.bits() as u32);
            $(let $rest = f32::from_bits($rest.bits() as u32);)*
            Constant::from_bits(Type::F32, f32::to_bits($body) as u64)
        } else {
            let $first = f64::from_bits($first.bits());
            $(let $rest = f64::from_bits($rest.bits());)*
            Constant::from_bits(Type::F64, f64::to_bits($body))
        }
    };
}
pub(crate) use on_floats;

/// Whether every device must give these very bits for `op`, so that folding it hides no difference.
pub fn is_certain_unary(op: UnaryOp, result: Constant) -> bool {
    let is_nan_half = op == UnaryOp::FloatToHalf && f16::from_bits(result.bits() as u16).is_nan();
    op.operator().exact && is_certain(result) && !is_nan_half
}

/// As [`is_certain_unary`].
pub fn is_certain_binary(op: BinaryOp, result: Constant) -> bool {
    let may_be_tie = matches!(op, BinaryOp::Min | BinaryOp::Max) && result.ty().is_float() && result.float() == 0.0;
    op.operator().exact && is_certain(result) && !may_be_tie
}

/// Whether a computed value is not a NaN, whose sign and payload are unspecified.
pub fn is_certain(result: Constant) -> bool {
    !result.ty().is_float() || !result.float().is_nan()
}

pub fn unary(op: UnaryOp, a: Constant) -> Constant {
    op.evaluate(a)
}

pub fn binary(op: BinaryOp, a: Constant, b: Constant) -> Result<Constant, DivisionFault> {
    op.evaluate(a, b)
}

pub fn compare(op: CompareOp, a: Constant, b: Constant) -> bool {
    let order = if a.ty().is_float() { a.float().partial_cmp(&b.float()) } else { Some(a.int().cmp(&b.int())) };
    let Some(order) = order else { return op == CompareOp::Ne };
    match op {
        CompareOp::Eq => order.is_eq(),
        CompareOp::Ne => order.is_ne(),
        CompareOp::Lt => order.is_lt(),
        CompareOp::Le => order.is_le(),
        CompareOp::Gt => order.is_gt(),
        CompareOp::Ge => order.is_ge(),
    }
}

pub fn mul_add(a: Constant, b: Constant, c: Constant) -> Constant {
    on_floats!(a, b, c => a.mul_add(b, c))
}

pub fn dot4(a: Constant, a_signed: bool, b: Constant, b_signed: bool, sum: Constant) -> Constant {
    let lanes = |packed: Constant, signed| {
        (packed.bits() as u32).to_le_bytes().map(|byte| if signed { i128::from(byte as i8) } else { byte.into() })
    };
    let product: i128 = lanes(a, a_signed).into_iter().zip(lanes(b, b_signed)).map(|(a, b)| a * b).sum();
    Constant::from_int(Type::I32, sum.int() + product)
}

/// `a as ty`.
pub fn cast(ty: Type, a: Constant) -> Constant {
    match a.ty() {
        from if from == ty => a,
        from if from.is_float() => Constant::from_float(ty, a.float()),
        _ => Constant::from_int(ty, a.int()),
    }
}

impl Combine {
    /// The operation that combines two values.
    pub const fn binary_op(self) -> BinaryOp {
        match self {
            Self::Add => BinaryOp::Add,
            Self::Min => BinaryOp::Min,
            Self::Max => BinaryOp::Max,
            Self::And => BinaryOp::And,
            Self::Or => BinaryOp::Or,
            Self::Xor => BinaryOp::Xor,
        }
    }
}

pub fn combine(combine: Combine, a: Constant, b: Constant) -> Constant {
    binary(combine.binary_op(), a, b).expect("only division faults")
}

/// What an exclusive scan gives the first work-item.
pub fn identity(combine: Combine, ty: Type) -> Constant {
    match combine {
        Combine::Add | Combine::Or | Combine::Xor => Constant::from_bits(ty, 0),
        Combine::And => Constant::from_bits(ty, u64::MAX),
        Combine::Min if ty.is_float() => Constant::from_float(ty, f64::INFINITY),
        Combine::Max if ty.is_float() => Constant::from_float(ty, f64::NEG_INFINITY),
        Combine::Min => Constant::from_int(ty, ty.int_range().1),
        Combine::Max => Constant::from_int(ty, ty.int_range().0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! integer_tests {
        ($($rust:ident: $ty:ident, $wide:ident;)*) => {$(
            #[test]
            fn $rust() {
                let constant = |value: $rust| Constant::from_int(Type::$ty, value as i128);
                let bits = $rust::BITS as $rust;
                let edges = [0, 1, 2, !0, !1, bits - 1, bits, bits + 1, $rust::MIN, $rust::MIN + 1, $rust::MAX];
                for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
                    let expected = [
                        (BinaryOp::Add, Some(a.wrapping_add(b))),
                        (BinaryOp::Sub, Some(a.wrapping_sub(b))),
                        (BinaryOp::Mul, Some(a.wrapping_mul(b))),
                        (BinaryOp::Div, a.checked_div(b)),
                        (BinaryOp::Rem, a.checked_rem(b)),
                        (BinaryOp::Min, Some(a.min(b))),
                        (BinaryOp::Max, Some(a.max(b))),
                        (BinaryOp::Shl, Some(a.wrapping_shl(b as u32))),
                        (BinaryOp::Shr, Some(a.wrapping_shr(b as u32))),
                        (BinaryOp::MulHigh, Some(((a as $wide * b as $wide) >> $rust::BITS) as $rust)),
                    ];
                    for (op, value) in expected {
                        assert_eq!(binary(op, constant(a), constant(b)).ok(), value.map(constant), "{op:?} {a} {b}");
                    }
                    assert_eq!(compare(CompareOp::Lt, constant(a), constant(b)), a < b);
                    assert_eq!(unary(UnaryOp::LeadingZeros, constant(a)).bits(), a.leading_zeros().into());
                    assert_eq!(cast(Type::F32, constant(a)).bits(), (a as f32).to_bits().into());
                }
                for float in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.9, -1.5, 255.9, 3e9, 1e19] {
                    let operand = Constant::from_bits(Type::F32, float.to_bits().into());
                    assert_eq!(cast(Type::$ty, operand), constant(float as $rust), "{float}");
                }
            }
        )*};
    }

    integer_tests! {
        i8: I8, i128; i16: I16, i128; i32: I32, i128; i64: I64, i128;
        u8: U8, u128; u16: U16, u128; u32: U32, u128; u64: U64, u128;
    }

    #[test]
    fn only_inequality_holds_of_a_nan() {
        use CompareOp::*;
        let nan = Constant::from_float(Type::F32, f64::NAN);
        assert_eq!([Eq, Ne, Lt, Le, Gt, Ge].map(|op| compare(op, nan, nan)), [false, true, false, false, false, false]);
    }

    #[test]
    fn dot4_extends_each_side_by_its_own_sign() {
        let (bytes, sum) = (Constant::from_bits(Type::U32, 0xff00_0002), Constant::from_int(Type::I32, 10));
        assert_eq!(dot4(bytes, true, bytes, false, sum).int(), 10 + 4 - 255);
    }
}
