//! Polynomials with integer coefficients. An operation whose result would be too large has none.

/// An unknown. Those that the host can compute come before all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Atom {
    Host(u32),
    /// Differs between work-items or iterations, or comes from memory.
    Varying(u32),
}

const MOST_FACTORS: usize = 5;
const MOST_TERMS: usize = 24;
/// Coefficients stay below this, so that sums of a few cannot overflow.
const LIMIT: i128 = 1 << 100;

/// Its atoms from the last to the first, then `None`s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Monomial([Option<Atom>; MOST_FACTORS]);

impl Monomial {
    pub fn atoms(self) -> impl Iterator<Item = Atom> {
        self.0.into_iter().map_while(|atom| atom)
    }

    fn times(mut self, other: Self) -> Option<Self> {
        for atom in other.atoms() {
            let at =
                self.0.iter().position(|known| *known < Some(atom)).filter(|_| self.0[MOST_FACTORS - 1].is_none())?;
            self.0.copy_within(at..MOST_FACTORS - 1, at + 1);
            self.0[at] = Some(atom);
        }
        Some(self)
    }

    fn without(mut self, atom: Atom) -> Option<Self> {
        let at = self.0.iter().position(|known| *known == Some(atom))?;
        self.0.copy_within(at + 1.., at);
        self.0[MOST_FACTORS - 1] = None;
        Some(self)
    }
}

/// Terms in ascending order, none of them zero. So the constant is first, and the last atom is in the last term.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Poly(Vec<(Monomial, i128)>);

impl From<Atom> for Poly {
    fn from(atom: Atom) -> Self {
        let mut monomial = Monomial::default();
        monomial.0[0] = Some(atom);
        Self::term(monomial, 1)
    }
}

impl From<i128> for Poly {
    fn from(constant: i128) -> Self {
        Self::term(Monomial::default(), constant)
    }
}

impl Poly {
    pub fn term(monomial: Monomial, coefficient: i128) -> Self {
        Self(if coefficient == 0 { Vec::new() } else { vec![(monomial, coefficient)] })
    }

    fn collect(mut terms: Vec<(Monomial, i128)>) -> Option<Self> {
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|next, kept| {
            kept.1 += if kept.0 == next.0 { next.1 } else { 0 };
            kept.0 == next.0
        });
        terms.retain(|term| term.1 != 0);
        (terms.len() <= MOST_TERMS && terms.iter().all(|term| term.1.abs() < LIMIT)).then_some(Self(terms))
    }

    pub fn terms(&self) -> &[(Monomial, i128)] {
        &self.0
    }

    pub fn filter(&self, keep: impl Fn(Monomial) -> bool) -> Self {
        Self(self.0.iter().filter(|term| keep(term.0)).copied().collect())
    }

    pub fn constant_term(&self) -> i128 {
        self.0.first().filter(|term| term.0 == Monomial::default()).map_or(0, |term| term.1)
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.last_atom().is_none().then(|| self.constant_term())
    }

    fn last_atom(&self) -> Option<Atom> {
        self.0.last()?.0.0[0]
    }

    /// The number of its last varying atom.
    pub fn last_varying(&self) -> Option<u32> {
        if let Atom::Varying(number) = self.last_atom()? { Some(number) } else { None }
    }

    pub fn is_host(&self) -> bool {
        self.last_varying().is_none()
    }

    pub fn shares_varying_atom(&self, other: &Self) -> bool {
        let mut atoms = self.0.iter().flat_map(|term| term.0.atoms()).filter(|atom| matches!(atom, Atom::Varying(_)));
        atoms.any(|atom| other.0.iter().any(|term| term.0.without(atom).is_some()))
    }

    pub fn negated(&self) -> Self {
        Self(self.0.iter().map(|&(monomial, coefficient)| (monomial, -coefficient)).collect())
    }

    /// Adds a constant, which like every coefficient is far from overflow.
    pub fn offset(&self, constant: i128) -> Self {
        let sum = self.constant_term() + constant;
        let others = self.0.iter().filter(|term| term.0 != Monomial::default()).copied();
        Self((sum != 0).then_some((Monomial::default(), sum)).into_iter().chain(others).collect())
    }

    pub fn without_constant(&self) -> Self {
        self.offset(-self.constant_term())
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::collect([&self.0[..], &other.0].concat())
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.negated())
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        let product = |a: i128, b| a.checked_mul(b).filter(|product| product.unsigned_abs() < LIMIT as u128);
        Self::collect(pairs.map(|(a, b)| Some((a.0.times(b.0)?, product(a.1, b.1)?))).collect::<Option<_>>()?)
    }

    /// `(a, b)` such that this is `a * atom + b`, with no `atom` in `b`.
    pub fn split(&self, atom: Atom) -> (Self, Self) {
        let mut factor: Vec<_> = self.0.iter().filter_map(|term| Some((term.0.without(atom)?, term.1))).collect();
        factor.sort_by_key(|term| term.0);
        (Self(factor), self.filter(|monomial| monomial.without(atom).is_none()))
    }

    /// The exact quotient, if the divisor is one term or the quotient is.
    pub fn over(&self, divisor: &Self) -> Option<Self> {
        let &(monomial, coefficient) = divisor.0.last()?;
        let divide = |term: &(Monomial, i128)| {
            let rest = monomial.atoms().try_fold(term.0, Monomial::without)?;
            (term.1 % coefficient == 0).then(|| (rest, term.1 / coefficient))
        };
        if divisor.0.len() == 1 {
            return Self::collect(self.0.iter().map(divide).collect::<Option<_>>()?);
        }
        Some(Self(vec![divide(self.0.last()?)?])).filter(|quotient| quotient.times(divisor).as_ref() == Some(self))
    }
}
