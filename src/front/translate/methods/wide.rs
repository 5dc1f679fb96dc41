//! `u128` and `i128`, which are kept as two halves, and `char`, which is kept as its code.

use std::rc::Rc;

use zehat_ir::Type::{Bool, I32, I64, U8, U32, U64};
use zehat_ir::{BinaryOp, UnaryOp};

use super::int::reverse;
use super::number::from_bytes;
use crate::front::resolve::{CompoundKind, Number, Type, Variants};
use crate::front::translate::place::Place;
use crate::front::translate::term::Term;
use crate::front::translate::value::Val;
use crate::front::translate::{Emitter, Flow};

const HALF: i128 = 1 << 64;

/// Both halves are `u64`s.
#[derive(Clone, Copy)]
pub(in crate::front::translate) struct Wide<'e> {
    low: Term<'e>,
    high: Term<'e>,
    is_signed: bool,
}

impl<'e> From<Wide<'e>> for Val<'e> {
    fn from(Wide { low, high, is_signed }: Wide<'e>) -> Self {
        let Type::Compound(compound) = Type::wide(is_signed) else { unreachable!("it has two fields") };
        Self::Compound(compound, vec![low.into(), high.into()])
    }
}

impl Type {
    pub(in crate::front::translate) fn kind(&self) -> Option<CompoundKind> {
        if let Self::Compound(compound) = self { Some(compound.kind) } else { None }
    }
}

impl<'e> Val<'e> {
    /// The 128-bit integer that it is or that it points to, if any.
    pub(in crate::front::translate) fn wide(&self, e: &'e Emitter) -> Flow<Option<Wide<'e>>> {
        match self {
            Self::Compound(compound, halves) => match compound.kind {
                CompoundKind::Wide(is_signed) => {
                    Ok(Some(Wide { low: halves[0].term(e)?, high: halves[1].term(e)?, is_signed }))
                }
                _ => Ok(None),
            },
            Self::Pointer(to) if matches!(to.ty().kind(), Some(CompoundKind::Wide(_))) => to.read(e)?.wide(e),
            _ => Ok(None),
        }
    }

    /// The number, or the low half of a 128-bit one.
    pub(in crate::front::translate) fn low(&self, e: &'e Emitter) -> Flow<Term<'e>> {
        self.wide(e)?.map_or_else(|| self.term(e), |wide| Ok(wide.low))
    }
}

/// The top bit, in every place.
fn sign_of(half: Term<'_>) -> Term<'_> {
    (half.cast(I64) >> 63).bits()
}

impl<'e> Wide<'e> {
    pub(in crate::front::translate) fn known(e: &'e Emitter, value: i128, is_signed: bool) -> Self {
        Self { low: e.int(U64, value), high: e.int(U64, value >> 64), is_signed }
    }

    fn with(self, low: Term<'e>, high: Term<'e>) -> Self {
        Self { low, high, ..self }
    }

    fn like(self, value: i128) -> Self {
        Self::known(self.low.emitter, value, self.is_signed)
    }

    fn unsigned(low: Term<'e>) -> Self {
        Self { low, high: low.with(0), is_signed: false }
    }

    fn bits(self) -> Self {
        Self { is_signed: false, ..self }
    }

    fn is_negative(self) -> Term<'e> {
        if self.is_signed { self.high.cast(I64).lt(0) } else { self.low.emitter.flag(false) }
    }

    /// `if condition { self } else { other }`.
    fn select(self, condition: Term<'e>, other: Self) -> Self {
        self.with(condition.select(self.low, other.low), condition.select(self.high, other.high))
    }

    pub(in crate::front::translate) fn equals(self, other: Self) -> Term<'e> {
        self.low.equals(other.low) & self.high.equals(other.high)
    }

    pub(in crate::front::translate) fn lt(self, other: Self) -> Term<'e> {
        let ty = if self.is_signed { I64 } else { U64 };
        self.high.cast(ty).lt(other.high.cast(ty)) | self.high.equals(other.high) & self.low.lt(other.low)
    }

    fn add(self, other: Self) -> Self {
        let low = self.low + other.low;
        self.with(low, self.high + other.high + low.lt(self.low).cast(U64))
    }

    fn sub(self, other: Self) -> Self {
        self.with(self.low - other.low, self.high - other.high - self.low.lt(other.low).cast(U64))
    }

    pub(in crate::front::translate) fn negated(self) -> Self {
        self.like(0).sub(self)
    }

    pub(in crate::front::translate) fn inverted(self) -> Self {
        self.with(!self.low, !self.high)
    }

    fn negated_if(self, condition: Term<'e>) -> Self {
        if condition.as_flag() == Some(false) { self } else { self.negated().select(condition, self) }
    }

    fn magnitude(self) -> Self {
        self.negated_if(self.is_negative()).bits()
    }

    fn mul(self, other: Self) -> Self {
        let carried = self.low.binary(BinaryOp::MulHigh, other.low);
        self.with(self.low * other.low, carried + self.low * other.high + self.high * other.low)
    }

    /// The upper half of the product of 256 bits.
    fn mul_high(self, other: Self) -> Self {
        let product = |a, b, addend| Self::unsigned(a).mul(Self::unsigned(b)).add(Self::unsigned(addend));
        let first = product(self.high, other.low, self.low.binary(BinaryOp::MulHigh, other.low));
        let second = product(self.low, other.high, first.low);
        let high = product(self.high, other.high, first.high).add(Self::unsigned(second.high));
        let excess = |factor: Self, other: Self| other.select(factor.is_negative(), self.like(0));
        self.with(high.low, high.high).sub(excess(self, other)).sub(excess(other, self))
    }

    // The op model's shifts mask their count, so `!count` is what is left of 63.

    fn shl(self, count: Term<'e>) -> Self {
        let (low, is_far) = (self.low << count, (count & 64).differs(0));
        self.with(low.with(0), low).select(is_far, self.with(low, self.high << count | self.low >> 1 >> !count))
    }

    fn shr(self, count: Term<'e>) -> Self {
        let (high, fill) = match self.is_signed {
            true => ((self.high.cast(I64) >> count.cast(I64)).bits(), sign_of(self.high)),
            false => (self.high >> count, count.with(0)),
        };
        let near = self.with(self.low >> count | self.high << 1 << !count, high);
        self.with(high, fill).select((count & 64).differs(0), near)
    }

    fn leading_zeros(self) -> Term<'e> {
        let zeros = |half: Term<'e>| half.unary(UnaryOp::LeadingZeros);
        self.high.equals(0).select(zeros(self.low) + 64, zeros(self.high))
    }

    /// The quotient and the remainder, by one subtraction for each bit of the quotient.
    fn long_division(self, divisor: Self) -> Flow<[Self; 2]> {
        let e = self.low.emitter;
        let known = divisor.low.constant().zip(divisor.high.constant()).map(|(low, high)| high.int() << 64 | low.int());
        if let Some(power) = known.filter(|value| value.count_ones() == 1) {
            let mask = self.like(power.wrapping_sub(1));
            return Ok([
                self.shr(e.int(U64, power.trailing_zeros().into())),
                self.with(self.low & mask.low, self.high & mask.high),
            ]);
        }
        let turns = (divisor.leading_zeros() + 1).saturating_sub(self.leading_zeros());
        let variables = ["quotient", "remainder", "divisor"].map(|name| [e.variable(U64, name), e.variable(U64, name)]);
        let state = || variables.map(|[low, high]| self.with(e.get(low), e.get(high)));
        let keep = |state: [Self; 3]| {
            for ([low, high], value) in variables.into_iter().zip(state) {
                e.set(low, value.low);
                e.set(high, value.high);
            }
        };
        keep([self.like(0), self, divisor.shl(turns - 1)]);
        e.for_each_index(turns, &|_| {
            let [quotient, rest, part] = state();
            let (doubled, is_short) = (quotient.shl(e.size(1)), rest.lt(part));
            let quotient = self.with(doubled.low | (!is_short).cast(U64), doubled.high);
            keep([quotient, rest.select(is_short, rest.sub(part)), part.shr(e.size(1))]);
            Ok(())
        })?;
        let [quotient, rest, _] = state();
        Ok([quotient, rest])
    }

    fn divide(self, op: BinaryOp, divisor: Self) -> Flow<Self> {
        let e = self.low.emitter;
        let overflows = e.flag(self.is_signed) & self.equals(self.like(i128::MIN)) & divisor.equals(self.like(-1));
        // This narrow division gives zero, or the fault that the wide one should.
        let dividend = overflows.select(e.int(I32, i32::MIN.into()), 0);
        let zero = dividend.binary(op, divisor.equals(self.like(0)).select(e.int(I32, 0), -1)).cast(U64);
        let [quotient, rest] = self.magnitude().long_division(divisor.magnitude())?;
        let result = match op {
            BinaryOp::Div => quotient.negated_if(self.is_negative() ^ divisor.is_negative()),
            _ => rest.negated_if(self.is_negative()),
        };
        Ok(self.with(result.low | zero, result.high))
    }

    pub(in crate::front::translate) fn arithmetic(self, op: BinaryOp, right: &Val<'e>) -> Flow<Self> {
        let e = self.low.emitter;
        Ok(match (op, right.wide(e)?) {
            (BinaryOp::Shl, _) => self.shl(right.low(e)?.cast(U64)),
            (BinaryOp::Shr, _) => self.shr(right.low(e)?.cast(U64)),
            (BinaryOp::Add, Some(other)) => self.add(other),
            (BinaryOp::Sub, Some(other)) => self.sub(other),
            (BinaryOp::Mul, Some(other)) => self.mul(other),
            (BinaryOp::Div | BinaryOp::Rem, Some(other)) => self.divide(op, other)?,
            (_, Some(other)) => self.with(self.low.binary(op, other.low), self.high.binary(op, other.high)),
            (_, None) => return right.term(e).and_then(|_| e.unsupported("this operand")),
        })
    }

    /// Whatever is shifted out leaves a mark in the lowest bit, so the upper 64 bits round as the whole would.
    fn to_float(self, ty: zehat_ir::Type) -> Term<'e> {
        let size = self.magnitude();
        let excess = size.high.with(64) - size.high.unary(UnaryOp::LeadingZeros);
        let is_inexact = excess.differs(0) & (size.low << -excess).differs(0);
        let (one, fraction_bits) = (self.low.emitter.int(ty, 1), if ty.bits() == 32 { 23 } else { 52 });
        let scale = (one.bits() + (excess.cast(ty.unsigned()) << fraction_bits)).bitcast(ty);
        let size = (size.shr(excess).low | is_inexact.cast(U64)).cast(ty) * scale;
        self.is_negative().select(-size, size)
    }

    fn of_float(x: Term<'e>, is_signed: bool) -> Self {
        let (size, unit) = (if is_signed { x.unary(UnaryOp::Abs) } else { x.gt(0).select(x, 0) }, x.with(HALF));
        let units = size * (x.with(1) / unit);
        let whole =
            Self { low: (size - units.unary(UnaryOp::Trunc) * unit).cast(U64), high: units.cast(U64), is_signed };
        if !is_signed {
            return whole.like(-1).select(units.ge(HALF), whole);
        }
        let limit = whole.like(i128::MIN).select(x.lt(0), whole.like(i128::MAX));
        limit.select(units.ge(HALF / 2), whole.negated_if(x.lt(0)))
    }

    fn of_number(number: Number, x: Term<'e>, is_signed: bool) -> Self {
        if x.ty().is_float() {
            return Self::of_float(x, is_signed);
        }
        let low = x.cast(U64);
        let extended = Self {
            low,
            high: if x.ty() != Bool && x.ty().is_signed() { sign_of(low) } else { low.with(0) },
            is_signed,
        };
        let Number::Enum(ty, Variants(_, discriminants, _)) = number else { return extended };
        let cut = discriminants.iter().filter(|value| !(ty.int_range().0..=ty.int_range().1).contains(value));
        cut.fold(extended, |other, value| extended.like(*value).select(x.equals(*value), other))
    }
}

impl Emitter {
    /// `value as ty`, if either is of 128 bits or a `char`.
    pub(in crate::front::translate) fn convert_compound<'e>(
        &'e self,
        value: &Val<'e>,
        ty: &Type,
    ) -> Flow<Option<Val<'e>>> {
        if matches!(value, Val::Compound(compound, _) if compound.kind == CompoundKind::Character) {
            return self.convert(value.parts()[0].clone(), ty).map(Some);
        }
        Ok(Some(match (ty, ty.kind(), value.wide(self)?) {
            (_, Some(CompoundKind::Wide(is_signed)), Some(wide)) => Wide { is_signed, ..wide }.into(),
            (_, Some(CompoundKind::Wide(is_signed)), None) => {
                let (number, x) = value.number(self)?;
                Wide::of_number(number, x, is_signed).into()
            }
            (Type::Compound(compound), Some(CompoundKind::Character), _) => {
                Val::Compound(compound.clone(), vec![value.low(self)?.cast(U32).into()])
            }
            (Type::Number(Number::Plain(to)), _, Some(wide)) => {
                if to.is_float() { wide.to_float(*to) } else { wide.low.cast(*to) }.into()
            }
            _ => return Ok(None),
        }))
    }

    /// What an overloaded operator was given, out of any reference and any `Wrapping` or `Saturating`.
    pub(super) fn operand<'e>(&'e self, value: &Val<'e>) -> Flow<Val<'e>> {
        let value = Place::of(value.clone()).through(self)?.read(self)?;
        Ok(if let [inner] = value.parts() { inner.clone() } else { value })
    }

    pub(super) fn wide_from_bytes<'e>(&'e self, name: &str, bytes: &[Term<'e>], is_signed: bool) -> Val<'e> {
        let [first, second] = [&bytes[..8], &bytes[8..]].map(|bytes| from_bytes(name, bytes, U64));
        let (low, high) = if name.contains("_be_") { (second, first) } else { (first, second) };
        Wide { low, high, is_signed }.into()
    }

    pub(super) fn wide_method<'e>(&'e self, name: &str, x: Wide<'e>, rest: &[Val<'e>]) -> Flow<Val<'e>> {
        let others = rest.iter().map(|other| other.wide(self)).collect::<Flow<Option<Vec<_>>>>()?.unwrap_or_default();
        let (least, greatest) = (|a: Wide<'e>, b| a.select(a.lt(b), b), |a: Wide<'e>, b| a.select(!a.lt(b), b));
        Ok(match (name, &others[..], rest) {
            ("min", &[other], _) => least(x, other).into(),
            ("max", &[other], _) => greatest(x, other).into(),
            ("clamp", &[min, max], _) => {
                self.require_that(!max.lt(min), "min > max")?;
                least(greatest(x, min), max).into()
            }
            ("__mul_high", &[other], _) => x.mul_high(other).into(),
            ("overflowing_mul", &[other], _) => {
                let product = x.mul(other);
                let fill = x.like(-1).select(product.is_negative(), x.like(0));
                Val::tuple(vec![product.into(), (!x.mul_high(other).equals(fill)).into()])
            }
            ("rotate_left", _, [count]) => {
                let count = count.term(self)?.cast(U64);
                let (left, right) = (x.shl(count), x.bits().shr(-count));
                x.with(left.low | right.low, left.high | right.high).into()
            }
            ("wrapping_neg", ..) => x.negated().into(),
            ("count_ones", ..) => (x.low.unary(UnaryOp::CountOnes) + x.high.unary(UnaryOp::CountOnes)).cast(U32).into(),
            ("leading_zeros", ..) => x.leading_zeros().cast(U32).into(),
            ("swap_bytes", ..) => x.with(reverse(x.high, 8), reverse(x.low, 8)).into(),
            ("reverse_bits", ..) => x.with(reverse(x.high, 1), reverse(x.low, 1)).into(),
            ("to_le_bytes" | "to_be_bytes" | "to_ne_bytes", ..) => {
                let of_half = |half: Term<'e>| (0..8).map(move |byte| (half >> (8 * byte)).cast(U8).into());
                let mut bytes = Vec::from_iter(of_half(x.low).chain(of_half(x.high)));
                if name == "to_be_bytes" {
                    bytes.reverse();
                }
                Val::Array(Rc::new(Type::plain(U8)), bytes)
            }
            _ => {
                return rest.iter().try_for_each(|other| other.low(self).map(drop)).and_then(|()| self.no_method(name));
            }
        })
    }
}
