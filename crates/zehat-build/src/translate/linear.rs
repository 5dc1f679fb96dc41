//! A 64-bit number as a sum of multiples. That turns an address in bytes back into an index of elements.

use zehat_ir::{Type, Value};

use super::emitter::{Emitter, Known};
use super::term::Term;

/// A longer sum, or one with larger factors, is arithmetic and no address.
const MOST_TERMS: usize = 8;
const LARGEST: i128 = 1 << 62;

/// It equals its number modulo 2⁶⁴.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// In order, each with a factor that is not zero.
    terms: Vec<(Value, i128)>,
    pub constant: i128,
}

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl Linear {
    /// The number itself, whatever it is made of.
    pub fn whole(term: Term<'_>) -> Self {
        match term.bits() {
            Some(bits) => i128::from(bits as i64).into(),
            None => Self { terms: vec![(term.value, 1)], constant: 0 },
        }
    }

    pub fn of(term: Term<'_>) -> Self {
        term.e.linear(term.value).unwrap_or_else(|| Self::whole(term))
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut terms = self.terms.clone();
        for &(value, factor) in &other.terms {
            match terms.binary_search_by_key(&value, |(value, _)| *value) {
                Ok(at) => terms[at].1 += factor,
                Err(at) => terms.insert(at, (value, factor)),
            }
        }
        terms.retain(|(_, factor)| *factor != 0);
        Self { terms, constant: self.constant + other.constant }
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(-1))
    }

    pub fn offset(&self, by: i128) -> Self {
        self.plus(&by.into())
    }

    fn map(&self, change: impl Fn(i128) -> i128) -> Self {
        let terms = self.terms.iter().map(|(value, factor)| (*value, change(*factor)));
        Self { terms: terms.filter(|(_, factor)| *factor != 0).collect(), constant: change(self.constant) }
    }

    pub fn times(&self, by: i128) -> Self {
        self.map(|it| (it as i64).wrapping_mul(by as i64).into())
    }

    /// `None` unless each part is a multiple.
    pub fn divided(&self, by: i128) -> Option<Self> {
        (by != 0 && gcd(self.stride(), self.constant) % by == 0).then(|| self.map(|it| it / by))
    }

    /// What any two of its values differ by a multiple of. It is zero for a constant.
    pub fn stride(&self) -> i128 {
        self.terms.iter().fold(0, |stride, (_, factor)| gcd(stride, *factor))
    }

    /// The largest power of two, up to 8, that it is a multiple of.
    pub fn alignment(&self) -> u64 {
        gcd(gcd(self.stride(), self.constant), 8) as u64
    }

    /// `self * by`, if that is exact and small enough to be divided again.
    pub fn scaled(&self, by: i128) -> Option<Self> {
        let parts = self.terms.iter().map(|(_, factor)| factor).chain([&self.constant]);
        parts.clone().all(|it| it.checked_mul(by).is_some_and(|it| it.abs() < LARGEST)).then(|| self.times(by))
    }

    /// Records that `term` equals it.
    pub fn describes<'e>(self, term: Term<'e>) -> Term<'e> {
        if let Some(constant) = self.as_constant() {
            return term.e.int(Type::U64, constant).from(term.origins);
        }
        if self.terms.len() <= MOST_TERMS && self.scaled(1).is_some() {
            term.e.note_linear(term.value, self);
        }
        term
    }

    pub fn term<'e>(&self, e: &'e Emitter<'e>) -> Term<'e> {
        e.recall(&Known::Linear(self.clone())).unwrap_or_else(|| {
            let (added, taken) = self.sides(e);
            self.clone().describes(added - taken)
        })
    }

    /// The sums of its positive and of its negative parts.
    pub fn sides<'e>(&self, e: &'e Emitter<'e>) -> (Term<'e>, Term<'e>) {
        let side = |sign: i128| {
            let parts = self.terms.iter().filter(|(_, factor)| factor.signum() == sign);
            let sum = parts.fold(e.size(0), |sum, (value, factor)| sum + e.term(*value) * factor.abs());
            sum + (self.constant * sign).max(0)
        };
        (side(1), side(-1))
    }

    /// The quotient and the remainder. As much of both as can be is worked out here.
    pub fn div_rem<'e>(&self, e: &'e Emitter<'e>, by: u64) -> (Self, Self) {
        let unit = gcd(self.stride(), by.into());
        let spare = self.constant.rem_euclid(unit);
        let units = self.offset(-spare).map(|it| it / unit);
        match i128::from(by) / unit {
            1 => (units, spare.into()),
            count => {
                let units = units.term(e);
                (Self::whole(units / count), Self::whole(units % count).times(unit).offset(spare))
            }
        }
    }
}
