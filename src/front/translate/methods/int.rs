//! The methods of integers, as in a release build.

use zehat_ir::{BinaryOp, Type, UnaryOp};

use super::number::power;
use crate::front::translate::term::Term;
use crate::front::translate::value::Val;
use crate::front::translate::{Emitter, Flow};

/// An operation that can leave its type's range, from which the `wrapping_`, `checked_`, `saturating_` and
/// `overflowing_` methods are made. Whatever a method does not use is dead code.
struct Outcome<'e> {
    wrapped: Term<'e>,
    overflowed: Term<'e>,
    /// Whether an overflow is past the least value, not the greatest.
    is_below: Term<'e>,
}

fn width(x: Term<'_>) -> i128 {
    x.ty().bits().into()
}

fn abs(x: Term<'_>) -> Term<'_> {
    x.is_negative().select(-x, x)
}

fn count(x: Term<'_>, op: UnaryOp) -> Term<'_> {
    x.bits().unary(op).cast(Type::U32)
}

fn trailing_zeros(x: Term<'_>) -> Term<'_> {
    count((x - 1) & !x, UnaryOp::CountOnes)
}

fn ilog2(x: Term<'_>) -> Term<'_> {
    x.emitter.int(Type::U32, width(x) - 1) - count(x, UnaryOp::LeadingZeros)
}

fn multiply<'e>(a: Term<'e>, b: Term<'e>) -> (Term<'e>, Term<'e>) {
    let (low, high) = (a * b, a.binary(BinaryOp::MulHigh, b));
    (low, if a.ty().is_signed() { high.differs(low >> (width(a) - 1)) } else { high.differs(0) })
}

fn divide<'e>(name: &str, a: Term<'e>, b: Term<'e>) -> Option<Term<'e>> {
    Some(match name {
        "div" => a / b,
        "rem" => a % b,
        "div_euclid" if a.ty().is_signed() => {
            let quotient = a / b;
            (a % b).is_negative().select(b.gt(0).select(quotient - 1, quotient + 1), quotient)
        }
        "div_euclid" => a / b,
        "rem_euclid" => {
            let remainder = a % b;
            remainder.is_negative().select(remainder + abs(b), remainder)
        }
        _ => return None,
    })
}

/// Swaps neighbouring runs of `finest` bits, then neighbouring pairs of them, and so on.
fn reverse(x: Term<'_>, finest: i128) -> Term<'_> {
    let runs = std::iter::successors(Some(finest), |run| Some(run * 2)).take_while(|run| *run < width(x));
    let swap = |bits: Term<'_>, run: i128| -> i128 { i128::from(bits.ty().mask()) / ((1 << run) + 1) };
    runs.fold(x.bits(), |bits, run| (bits & swap(bits, run)) << run | bits >> run & swap(bits, run)).cast(x.ty())
}

fn rotate_left<'e>(x: Term<'e>, count: Term<'e>) -> Term<'e> {
    let count = count.cast(x.ty().unsigned());
    (x.bits() << count | x.bits() >> -count).cast(x.ty())
}

/// One less than the next power of two.
fn power_of_two_mask(x: Term<'_>) -> Term<'_> {
    x.le(1).select(x.with(0), x.with(-1) >> (x - 1).unary(UnaryOp::LeadingZeros))
}

fn isqrt(x: Term<'_>) -> Term<'_> {
    let root = (0..width(x) / 2).rev().fold(x.bits().with(0), |root, bit| {
        let candidate = root | 1 << bit;
        (candidate * candidate).le(x.bits()).select(candidate, root)
    });
    root.cast(x.ty())
}

impl Emitter {
    /// With `is_total`, a division by zero overflows instead of faulting.
    fn outcome<'e>(&'e self, name: &str, a: Term<'e>, rest: &[Term<'e>], is_total: bool) -> Flow<Option<Outcome<'e>>> {
        let (is_signed, no) = (a.ty().is_signed(), self.flag(false));
        let (wrapped, overflowed, is_below) = match (name, rest) {
            ("add", &[b]) => {
                let sum = a + b;
                (sum, if is_signed { ((a ^ sum) & (b ^ sum)).is_negative() } else { sum.lt(a) }, a.is_negative())
            }
            ("sub", &[b]) if is_signed => (a - b, ((a ^ b) & (a ^ (a - b))).is_negative(), a.is_negative()),
            ("sub", &[b]) => (a - b, a.lt(b), self.flag(true)),
            ("add_signed", &[b]) => {
                let sum = a + b.bits();
                (sum, sum.lt(a) ^ b.is_negative(), b.is_negative())
            }
            ("mul", &[b]) => {
                let (product, overflowed) = multiply(a, b);
                (product, overflowed, (a ^ b).is_negative())
            }
            ("pow", &[exponent]) => {
                let (product, overflowed) = power(a, exponent, multiply)?;
                (product, overflowed, a.is_negative() & (exponent & 1).differs(0))
            }
            ("neg", []) => return self.outcome("sub", a.with(0), &[a], is_total),
            ("abs", []) => (abs(a), abs(a).is_negative(), no),
            ("shl", &[count]) => (a << count.cast(a.ty()), count.ge(width(a)), no),
            ("shr", &[count]) => (a >> count.cast(a.ty()), count.ge(width(a)), no),
            ("ilog2", []) => (ilog2(a), a.le(0), no),
            ("next_power_of_two", []) => {
                let next = power_of_two_mask(a) + 1;
                (next, next.equals(0), no)
            }
            ("div" | "rem" | "div_euclid" | "rem_euclid", &[b]) => {
                let overflowed = if is_signed { a.equals(a.ty().int_range().0) & b.equals(-1) } else { no };
                let overflowed = if is_total { overflowed | b.equals(0) } else { overflowed };
                let Some(wrapped) = divide(name, a, overflowed.select(b.with(1), b)) else { return Ok(None) };
                (wrapped, overflowed, no)
            }
            _ => return Ok(None),
        };
        Ok(Some(Outcome { wrapped, overflowed, is_below }))
    }

    pub(super) fn int_method<'e>(&'e self, name: &str, x: Term<'e>, rest: &[Term<'e>]) -> Flow<Val<'e>> {
        let result = match (name, rest) {
            ("wrapping_add" | "wrapping_add_signed", &[other]) => x + other.cast(x.ty()),
            ("wrapping_sub", &[other]) => x - other,
            ("wrapping_mul", &[other]) => x * other,
            ("saturating_sub", &[other]) if !x.ty().is_signed() => x.saturating_sub(other),
            ("abs" | "pow" | "next_power_of_two", _) => return self.int_method(&format!("wrapping_{name}"), x, rest),
            ("signum", []) => x.gt(0).cast(x.ty()) - x.is_negative().cast(x.ty()),
            ("unsigned_abs", []) => abs(x).bits(),
            ("abs_diff", &[other]) => (x.max(other) - x.min(other)).bits(),
            ("is_positive", []) => x.gt(0),
            ("is_negative", []) => x.is_negative(),
            ("cast_signed", []) => x.cast(x.ty().signed()),
            ("cast_unsigned", []) => x.bits(),
            ("count_ones", []) => count(x, UnaryOp::CountOnes),
            ("count_zeros", []) => count(!x, UnaryOp::CountOnes),
            ("leading_zeros", []) => count(x, UnaryOp::LeadingZeros),
            ("leading_ones", []) => count(!x, UnaryOp::LeadingZeros),
            ("trailing_zeros", []) => trailing_zeros(x),
            ("trailing_ones", []) => trailing_zeros(!x),
            ("rotate_left", &[count]) => rotate_left(x, count),
            ("rotate_right", &[count]) => rotate_left(x, -count),
            ("swap_bytes", []) => reverse(x, 8),
            ("reverse_bits", []) => reverse(x, 1),
            ("is_power_of_two", []) => count(x, UnaryOp::CountOnes).equals(1),
            ("isqrt", []) => {
                self.require_that(!x.is_negative(), "argument of integer square root cannot be negative")?;
                isqrt(x)
            }
            ("ilog2", []) => {
                self.require_that(x.gt(0), "argument of integer logarithm must be positive")?;
                ilog2(x)
            }
            ("div_ceil", &[divisor]) => x.div_ceil(divisor),
            ("next_multiple_of", &[factor]) => x.div_ceil(factor) * factor,
            ("is_multiple_of", &[factor]) => factor.equals(0).select(x, x % factor.max(1)).equals(0),
            ("div_euclid" | "rem_euclid", &[divisor]) => divide(name, x, divisor).unwrap_or(x),
            _ => return self.ranged_method(name, x, rest),
        };
        Ok(result.into())
    }

    fn ranged_method<'e>(&'e self, name: &str, x: Term<'e>, rest: &[Term<'e>]) -> Flow<Val<'e>> {
        let (policy, operation) = name.split_once('_').unwrap_or_default();
        let Some(Outcome { wrapped, overflowed, is_below }) = self.outcome(operation, x, rest, policy == "checked")?
        else {
            return self.no_method(name);
        };
        let (least, greatest) = x.ty().int_range();
        match policy {
            "wrapping" => Ok(wrapped.into()),
            "checked" => Ok(Val::option(!overflowed, wrapped)),
            "overflowing" => Ok(Val::tuple(vec![wrapped.into(), overflowed.into()])),
            "saturating" => Ok(overflowed.select(is_below.select(x.with(least), greatest), wrapped).into()),
            _ => self.no_method(name),
        }
    }
}
