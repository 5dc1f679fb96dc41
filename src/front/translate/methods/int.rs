//! The primitives of integers.

use zehat_ir::{BinaryOp, Type, UnaryOp};

use super::number::power;
use crate::front::translate::term::Term;
use crate::front::translate::value::Val;
use crate::front::translate::{Emitter, Flow};

fn width(x: Term<'_>) -> i128 {
    x.ty().bits().into()
}

fn multiply<'e>(a: Term<'e>, b: Term<'e>) -> (Term<'e>, Term<'e>) {
    let (low, high) = (a * b, a.binary(BinaryOp::MulHigh, b));
    (low, if a.ty().is_signed() { high.differs(low >> (width(a) - 1)) } else { high.differs(0) })
}

/// Swaps neighbouring runs of `finest` bits, then neighbouring pairs of them, and so on.
pub(super) fn reverse(x: Term<'_>, finest: i128) -> Term<'_> {
    let runs = std::iter::successors(Some(finest), |run| Some(run * 2)).take_while(|run| *run < width(x));
    let swap = |bits: Term<'_>, run: i128| -> i128 { i128::from(bits.ty().mask()) / ((1 << run) + 1) };
    runs.fold(x.bits(), |bits, run| (bits & swap(bits, run)) << run | bits >> run & swap(bits, run)).cast(x.ty())
}

fn isqrt(x: Term<'_>) -> Term<'_> {
    let root = (0..width(x) / 2).rev().fold(x.bits().with(0), |root, bit| {
        let candidate = root | 1 << bit;
        (candidate * candidate).le(x.bits()).select(candidate, root)
    });
    root.cast(x.ty())
}

impl Emitter {
    pub(super) fn int_method<'e>(&'e self, name: &str, x: Term<'e>, rest: &[Term<'e>]) -> Flow<Val<'e>> {
        let count = |op| x.bits().unary(op).cast(Type::U32).into();
        let pair = |(wrapped, overflowed): (Term<'e>, Term<'e>)| Val::tuple(vec![wrapped.into(), overflowed.into()]);
        Ok(match (name, rest) {
            ("overflowing_mul", &[other]) => pair(multiply(x, other)),
            ("__mul_high", &[other]) => x.binary(BinaryOp::MulHigh, other).into(),
            ("__narrow_pow", &[exponent]) => pair(power(x, exponent, multiply)?),
            ("wrapping_neg", []) => (-x).into(),
            ("rotate_left", &[count]) => {
                let count = count.cast(x.ty().unsigned());
                (x.bits() << count | x.bits() >> -count).cast(x.ty()).into()
            }
            ("count_ones", []) => count(UnaryOp::CountOnes),
            ("leading_zeros", []) => count(UnaryOp::LeadingZeros),
            ("swap_bytes", []) => reverse(x, 8).into(),
            ("reverse_bits", []) => reverse(x, 1).into(),
            ("__narrow_isqrt", []) => isqrt(x).into(),
            _ => return self.no_method(name),
        })
    }
}
