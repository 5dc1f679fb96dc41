//! Integers of 1 to 128 bits, in one scalar or in two.

use zehat_ir::{BinaryOp, Type, UnaryOp};

use super::term::container;
use super::{Emitter, Flow, Term, Val};

/// The bits of its scalars beyond its own are zero.
#[derive(Clone, Copy)]
pub struct Integer<'e> {
    pub low: Term<'e>,
    high: Option<Term<'e>>,
    pub bits: u32,
}

/// The types of the scalars that hold so many bits.
pub fn scalar_types(bits: u32) -> Vec<Type> {
    match bits {
        1 => vec![Type::Bool],
        ..=64 => vec![container(bits)],
        _ => vec![Type::U64; 2],
    }
}

/// Clears all but the low bits.
fn masked(term: Term<'_>, bits: u32) -> Term<'_> {
    term & i128::from(u64::MAX >> (64 - bits))
}

/// The low bits as a signed integer.
fn extended(term: Term<'_>, bits: u32) -> Term<'_> {
    let unused = i128::from(term.ty().bits() - bits);
    (term << unused).signed() >> unused
}

impl<'e> Integer<'e> {
    /// The bits of one lane of any type.
    pub fn of(terms: &[Term<'e>], bits: u32) -> Self {
        let low = if terms[0].ty() == Type::Bool { terms[0].cast(Type::U8) } else { terms[0].unsigned() };
        Self { low, high: terms.get(1).copied(), bits }
    }

    pub fn constant(e: &'e Emitter<'e>, bits: u32, value: u128) -> Self {
        let low = e.int(container(bits), (value as u64).into());
        Self { low, high: None, bits }.with(low, || e.size((value >> 64) as u64))
    }

    pub fn like(self, value: u128) -> Self {
        Self::constant(self.low.e, self.bits, value)
    }

    pub fn terms(self) -> Val<'e> {
        if self.bits == 1 { vec![self.low.differs(0)] } else { [self.low].into_iter().chain(self.high).collect() }
    }

    /// One of the same width, of these scalars. `high` is called only if there are two.
    fn with(self, low: Term<'e>, high: impl FnOnce() -> Term<'e>) -> Self {
        match self.bits {
            bits @ ..=64 => Self { low: masked(low.unsigned(), bits), high: None, bits },
            bits => Self { low: low.unsigned(), high: Some(masked(high().unsigned(), bits - 64)), bits },
        }
    }

    fn high(self) -> Term<'e> {
        self.high.unwrap_or_else(|| self.low.e.size(0))
    }

    /// Its highest scalar, with the sign spread over the unused bits.
    pub fn signed_top(self) -> Term<'e> {
        self.high.map_or_else(|| extended(self.low, self.bits), |high| extended(high, self.bits - 64))
    }

    pub fn resized(self, bits: u32, is_signed: bool) -> Self {
        let (ty, is_signed) = (container(bits), is_signed && bits > self.bits);
        let low = match self.high {
            None if is_signed => self.signed_top().cast(ty.signed()),
            _ if ty.bits() < self.low.ty().bits() => self.low.extract(0, ty),
            _ => self.low.cast(ty),
        };
        let high = || match self.high {
            _ if !is_signed => self.high(),
            Some(_) => self.signed_top(),
            None => low >> 63,
        };
        let has_nothing_to_clear = !is_signed && bits >= self.bits;
        if has_nothing_to_clear {
            Self { low, high: (bits > 64).then(high), bits }
        } else {
            Self { bits, ..self }.with(low, high)
        }
    }

    /// `And`, `Or` or `Xor`.
    pub fn bitwise(self, op: BinaryOp, other: Self) -> Self {
        Self { low: self.low.binary(op, other.low), high: self.high.map(|high| high.binary(op, other.high())), ..self }
    }

    pub fn not(self) -> Self {
        self.bitwise(BinaryOp::Xor, self.like(u128::MAX))
    }

    pub fn add(self, other: Self) -> Self {
        let low = self.low + other.low;
        self.with(low, || self.high() + other.high() + low.lt(self.low).cast(Type::U64))
    }

    pub fn sub(self, other: Self) -> Self {
        self.with(self.low - other.low, || self.high() - other.high() - self.low.lt(other.low).cast(Type::U64))
    }

    pub fn mul(self, other: Self) -> Self {
        let high = || self.low.binary(BinaryOp::MulHigh, other.low) + self.low * other.high() + self.high() * other.low;
        self.with(self.low * other.low, high)
    }

    pub fn equals(self, other: Self) -> Term<'e> {
        self.low.equals(other.low) & self.high().equals(other.high())
    }

    pub fn less(self, other: Self, is_signed: bool) -> Term<'e> {
        let top = |it: Self| if is_signed { it.signed_top() } else { it.high.unwrap_or(it.low) };
        let below = top(self).lt(top(other));
        self.high.map_or(below, |high| high.equals(other.high()).select(self.low.lt(other.low), below))
    }

    pub fn is_negative(self) -> Term<'e> {
        self.signed_top().lt(0)
    }

    /// This one if the condition holds.
    pub fn or_else(self, condition: Term<'e>, other: Self) -> Self {
        let high = self.high.map(|high| condition.select(high, other.high()));
        Self { low: condition.select(self.low, other.low), high, ..self }
    }

    pub fn negated_if(self, condition: Term<'e>) -> Self {
        self.like(0).sub(self).or_else(condition, self)
    }

    /// A count of at least the width gives any value.
    pub fn shl(self, count: Term<'e>) -> Self {
        let count = count.cast(self.low.ty());
        let Some(high) = self.high else { return self.with(self.low << count, || count) };
        let (is_short, moved) = (count.lt(64), self.low << (count & 63));
        let high = || is_short.select(high << (count & 63) | self.low >> 1 >> (!count & 63), moved);
        self.with(is_short.select(moved, 0), high)
    }

    pub fn shr(self, count: Term<'e>, is_signed: bool) -> Self {
        let top = if is_signed { self.signed_top() } else { self.high.unwrap_or(self.low) };
        let count = count.cast(self.low.ty());
        if self.high.is_none() {
            return self.with(top >> count.cast(top.ty()), || count);
        }
        let (is_short, moved) = (count.lt(64), (top >> (count & 63).cast(top.ty())).unsigned());
        let low = is_short.select(self.low >> (count & 63) | top.unsigned() << 1 << (!count & 63), moved);
        self.with(low, || is_short.select(moved, if is_signed { (top >> 63).unsigned() } else { top.e.size(0) }))
    }

    pub fn shifted_left(self, count: u32) -> Self {
        self.shl(self.low.e.size(count.into()))
    }

    pub fn shifted_right(self, count: u32) -> Self {
        self.shr(self.low.e.size(count.into()), false)
    }

    /// The quotient and the remainder.
    pub fn div_rem(self, by: Self, is_signed: bool) -> Flow<[Self; 2]> {
        if self.high.is_none() {
            let [a, b] = [self, by].map(|it| if is_signed { it.signed_top() } else { it.low });
            return Ok([a / b, a % b].map(|low| self.with(low, || low)));
        }
        if is_signed {
            let [a, b] = [self, by].map(Self::is_negative);
            let [quotient, remainder] = self.negated_if(a).div_rem(by.negated_if(b), false)?;
            return Ok([quotient.negated_if(a ^ b), remainder.negated_if(a)]);
        }
        // Long division, in which the quotient's bits take the place of the dividend's.
        let (e, pair) = (self.low.e, |terms: Val<'e>| [0, 2].map(|at| Self::of(&terms[at..at + 2], self.bits)));
        let first = [self.terms(), self.like(0).terms()].concat();
        let last = e.fold(e.int(Type::U32, self.bits.into()), &first, |_, so_far| {
            let [digits, rest] = pair(so_far);
            let grown = rest.shifted_left(1).bitwise(BinaryOp::Or, digits.shifted_right(self.bits - 1));
            let fits = rest.is_negative() | !grown.less(by, false);
            let digits = digits.shifted_left(1).bitwise(BinaryOp::Or, self.like(1).or_else(fits, self.like(0)));
            Ok([digits.terms(), grown.sub(by).or_else(fits, grown).terms()].concat())
        });
        last.map(pair)
    }

    pub fn count_ones(self) -> Self {
        let count = |term: Term<'e>| term.unary(UnaryOp::CountOnes);
        self.with(self.high.map_or(count(self.low), |high| count(high) + count(self.low)), || self.low.e.size(0))
    }

    pub fn leading_zeros(self) -> Self {
        let count = |term: Term<'e>| term.unary(UnaryOp::LeadingZeros);
        let (all, width) = match self.high {
            Some(high) => (high.equals(0).select(count(self.low) + 64, count(high)), 128),
            None => (count(self.low), self.low.ty().bits()),
        };
        self.with(all - i128::from(width - self.bits), || self.low.e.size(0))
    }

    /// The nearest float.
    pub fn to_float(self, ty: Type, is_signed: bool) -> Term<'e> {
        match (self.high, is_signed) {
            (None, true) => self.signed_top().cast(ty),
            (None, false) => self.low.cast(ty),
            (Some(_), true) => {
                let size = self.negated_if(self.is_negative()).to_float(ty, false);
                self.is_negative().select(size.unary(UnaryOp::Neg), size)
            }
            // The top 64 bits round alike, if their lowest tells whether any were dropped.
            (Some(high), false) => {
                let dropped = high.e.size(64) - high.unary(UnaryOp::LeadingZeros);
                let top = self.shr(dropped, false);
                let kept = top.low | (!top.shl(dropped).equals(self)).cast(Type::U64);
                let power = |exponent: Term<'e>| ((high.e.size(1)) << exponent).cast(ty);
                kept.cast(ty) * power(dropped >> 1) * power(dropped - (dropped >> 1))
            }
        }
    }

    /// Rust's `as`.
    pub fn from_float(float: Term<'e>, bits: u32, is_signed: bool) -> Self {
        let (e, ty) = (float.e, container(bits));
        let zero = Self::constant(e, bits, 0);
        if bits <= 64 {
            let ty = if is_signed { ty.signed() } else { ty };
            let ((least, most), unused) = (ty.int_range(), ty.bits() - bits);
            let whole = float.cast(ty);
            let clamped = || whole.binary(BinaryOp::Max, least >> unused).binary(BinaryOp::Min, most >> unused);
            return zero.with(if unused == 0 { whole } else { clamped() }, || whole);
        }
        let power = |exponent| e.constant(zehat_ir::Constant::from_float(float.ty(), 2_f64.powi(exponent)));
        let (size, is_negative) = (float.unary(UnaryOp::Abs), float.lt(0));
        let high = (size * power(-64)).unary(UnaryOp::Trunc);
        let whole = zero.with((size - high * power(64)).cast(Type::U64), || high.cast(Type::U64));
        let most = zero.like(u128::MAX >> (128 - bits + u32::from(is_signed)));
        let is_beyond = size.compare(zehat_ir::CompareOp::Ge, power(bits as i32 - i32::from(is_signed)));
        match is_signed {
            true => most.not().or_else(is_negative, most).or_else(is_beyond, whole.negated_if(is_negative)),
            false => zero.or_else(is_negative, most.or_else(is_beyond, whole)),
        }
    }
}
