//! `f16` and `bf16`, which are kept as their bits and computed in `f32`, as the `half` crate does.

use zehat_ir::{Type, UnaryOp};

use crate::front::resolve::Number;
use crate::front::translate::term::Term;

/// A half as an `f32`. Any other number stays as it is.
pub(in crate::front::translate) fn widen(number: Number, term: Term<'_>) -> Term<'_> {
    match number {
        Number::Plain(_) | Number::Enum(..) => term,
        Number::F16 => term.unary(UnaryOp::HalfToFloat),
        Number::BF16 => (term.cast(Type::U32) << 16).bitcast(Type::F32),
    }
}

/// The way back from [`widen`], rounding ties to even.
pub(in crate::front::translate) fn narrow(number: Number, term: Term<'_>) -> Term<'_> {
    match number {
        Number::Plain(_) | Number::Enum(..) => term,
        Number::F16 => term.unary(UnaryOp::FloatToHalf),
        Number::BF16 => {
            let bits = term.bits();
            let rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
            (bits & 0x7fff_ffff).gt(0x7f80_0000).select(bits >> 16 | 0x40, rounded).cast(Type::U16)
        }
    }
}

/// The `half` crate rounds once, from the upper 32 bits alone.
pub(super) fn bf16_from_f64(value: Term<'_>) -> Term<'_> {
    let upper = value.differs(value).select(value, (value.bits() >> 32 << 32).bitcast(Type::F64));
    // Rounding to odd on the way keeps what the second rounding needs to know.
    let near = upper.cast(Type::F32);
    let back = near.cast(Type::F64);
    let toward_zero = near.bits() - back.unary(UnaryOp::Abs).gt(upper.unary(UnaryOp::Abs)).cast(Type::U32);
    narrow(Number::BF16, (toward_zero | back.differs(upper).cast(Type::U32)).bitcast(Type::F32))
}
