//! Turns "this polynomial is not negative in any work-item" into a condition that the host can test.
//!
//! It eliminates the varying atoms from the last to the first, each by the facts that bound it. Every choice of facts
//! gives a valid lower bound, and the host needs only one of them to be good enough.

use std::collections::HashMap;
use std::mem::take;
use std::rc::Rc;

use super::host::{Host, Node, Quantity, When};
use super::interval::Interval;
use super::poly::{Atom, Poly};

/// The most bounds that are kept of one polynomial.
const MOST_BOUNDS: usize = 8;
/// The most guards that are tried for one atom.
const MOST_GUARDS: usize = 6;
/// The steps of one proof after which it takes the first fact that works, and after which it gives up.
const THOROUGH_STEPS: u32 = 150;
const MOST_STEPS: u32 = 400;
/// The most atoms that one proof eliminates in a row.
const DEEPEST: u32 = 48;
/// The steps for a whole kernel.
const MOST_STEPS_IN_ALL: u32 = 100_000;
/// A bound this large comes from a type, not from the data, so no launch will meet it.
const HUGE: i128 = i32::MAX as i128;
const VAST: i128 = 1 << 62;

/// A polynomial that is right, in the sense that its holder gives it, if the condition holds.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub poly: Poly,
    pub when: When,
}

/// The polynomial is not negative.
#[derive(Clone, Debug)]
pub(super) struct Fact {
    pub claim: Claim,
    /// A further condition, proved where the fact is used: that a polynomial of earlier atoms lies in an interval.
    pub if_within: Option<(Poly, Interval)>,
}

impl From<Claim> for Fact {
    fn from(claim: Claim) -> Self {
        Self { claim, if_within: None }
    }
}

/// One of the values that an atom may equal, with what is true when it does.
#[derive(Debug)]
pub(super) struct Case {
    pub value: Claim,
    pub facts: Vec<Fact>,
}

struct Unknown {
    range: Interval,
    /// What its definition says of it and earlier atoms.
    facts: Vec<Rc<Fact>>,
    /// What holds of it and earlier atoms at this place, innermost last.
    guards: Vec<Rc<Fact>>,
    cases: Option<Rc<[Case; 2]>>,
}

pub(super) struct Solver {
    pub host: Host,
    unknowns: Vec<Unknown>,
    /// The atom of each guard, in order.
    trail: Vec<u32>,
    /// When no work-item gets to this place.
    pub unreachable: When,
    /// The bounds found since the guards last changed, of polynomials with no constant term.
    found: HashMap<Poly, Vec<Claim>>,
    depth: u32,
    steps: u32,
    steps_in_all: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Mark(usize, When);

impl Solver {
    pub fn new() -> Self {
        let (host, found) = (Host::new(), HashMap::new());
        Self {
            host,
            unknowns: Vec::new(),
            trail: Vec::new(),
            unreachable: When::NEVER,
            found,
            depth: 0,
            steps: 0,
            steps_in_all: 0,
        }
    }

    pub fn unknown(&mut self, range: Interval) -> Poly {
        self.unknowns.push(Unknown { range, facts: Vec::new(), guards: Vec::new(), cases: None });
        Atom::Varying(self.unknowns.len() as u32 - 1).into()
    }

    /// Adds a fact that holds wherever its last atom has a value.
    pub fn define(&mut self, fact: Fact) {
        if let Some(atom) = fact.claim.poly.last_varying().filter(|_| fact.claim.when != When::NEVER) {
            self.unknowns[atom as usize].facts.push(fact.into());
        }
    }

    pub fn define_cases(&mut self, atom: &Poly, cases: [Case; 2]) {
        if let Some(atom) = atom.last_varying() {
            self.unknowns[atom as usize].cases = Some(cases.into());
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.trail.len(), self.unreachable)
    }

    /// Drops the guards that were assumed since the mark, and returns them.
    pub fn retract(&mut self, Mark(len, unreachable): Mark) -> Vec<Fact> {
        self.unreachable = unreachable;
        if self.trail.len() > len {
            self.found.clear();
        }
        let guards = self.trail.drain(len..).rev().filter_map(|atom| self.unknowns[atom as usize].guards.pop());
        let mut guards: Vec<_> = guards.map(Rc::unwrap_or_clone).collect();
        guards.reverse();
        guards
    }

    /// Adds a guard, and what follows from it for earlier atoms.
    pub fn assume(&mut self, claim: Claim) {
        self.assume_and_project(claim, 2);
    }

    fn assume_and_project(&mut self, claim: Claim, depth: u32) {
        if claim.when == When::NEVER || self.range(&claim.poly).low >= 0 {
            return;
        }
        let Some(atom) = claim.poly.last_varying() else {
            let fails = self.test(&claim.poly.negated().offset(-1));
            let fails = self.host.and(claim.when, fails);
            self.unreachable = self.host.or(fails, self.unreachable);
            return;
        };
        let (own, _) = claim.poly.split(Atom::Varying(atom));
        let others = self.facts(atom).into_iter().filter(|other| depth > 0 && other.if_within.is_none());
        for other in others {
            let (theirs, _) = other.claim.poly.split(Atom::Varying(atom));
            let (ours_range, their_range) = (self.range(&own), self.range(&theirs));
            let weights = match () {
                _ if ours_range.low >= 0 && their_range.high <= 0 => (theirs.negated(), own.clone()),
                _ if ours_range.high <= 0 && their_range.low >= 0 => (theirs, own.negated()),
                _ => continue,
            };
            let combined = || claim.poly.times(&weights.0)?.plus(&other.claim.poly.times(&weights.1)?);
            let is_useful =
                |poly: &Poly| poly.last_varying().is_some_and(|last| last < atom) && poly.constant_term() < HUGE;
            if let Some(poly) = combined().filter(is_useful) {
                let when = self.host.and(claim.when, other.claim.when);
                self.assume_and_project(Claim { poly, when }, depth - 1);
            }
        }
        self.guard(claim.into());
    }

    fn guard(&mut self, fact: Fact) {
        if let Some(atom) = fact.claim.poly.last_varying() {
            self.unknowns[atom as usize].guards.push(fact.into());
            self.trail.push(atom);
            self.found.clear();
        }
    }

    /// The facts whose last atom this is, the most promising first.
    fn facts(&self, atom: u32) -> Vec<Rc<Fact>> {
        let Unknown { range, facts, guards, .. } = &self.unknowns[atom as usize];
        let own = Poly::from(Atom::Varying(atom));
        let ends = [(range.low, own.offset(-range.low)), (range.high, own.negated().offset(range.high))];
        let of_size = |sizes: std::ops::Range<i128>| {
            let ends = ends.iter().filter(move |(end, _)| sizes.contains(&end.abs()));
            ends.map(|(_, poly)| Rc::new(Claim { poly: poly.clone(), when: When::ALWAYS }.into()))
        };
        let guards = guards.iter().rev().take(MOST_GUARDS).cloned();
        guards.chain(of_size(0..HUGE)).chain(facts.iter().cloned()).chain(of_size(HUGE..VAST)).collect()
    }

    pub fn range(&self, poly: &Poly) -> Interval {
        let of_atom = |atom| match atom {
            Atom::Host(number) => self.host.quantity(number).1,
            Atom::Varying(number) => self.unknowns[number as usize].range,
        };
        poly.terms().iter().fold(Interval::point(0), |sum, (monomial, coefficient)| {
            sum.plus(monomial.atoms().map(of_atom).fold(Interval::point(*coefficient), Interval::times))
        })
    }

    /// Of host polynomials. It means something only if the divisor is at least one.
    pub fn quotient(&mut self, dividend: &Poly, divisor: &Poly) -> Poly {
        let range = self.range(dividend).over(self.range(divisor));
        dividend
            .over(divisor)
            .unwrap_or_else(|| self.host.atom(Quantity::Quotient(dividend.clone(), divisor.clone()), range))
    }

    /// Of host polynomials.
    pub fn least(&mut self, a: &Poly, b: &Poly) -> Poly {
        match a.minus(b).map(|difference| self.range(&difference)) {
            Some(Interval { low: 0.., .. }) => b.clone(),
            Some(Interval { high: ..=0, .. }) => a.clone(),
            _ => self.host.atom(Quantity::Min(a.clone(), b.clone()), self.range(a).min(self.range(b))),
        }
    }

    /// When `goal` is not negative at this place.
    pub fn prove(&mut self, goal: Option<Poly>) -> When {
        self.steps = 0;
        goal.map_or(When::NEVER, |goal| self.not_negative(&goal))
    }

    pub fn prove_within(&mut self, poly: &Poly, range: Interval) -> When {
        self.steps = 0;
        self.within(poly, range)
    }

    fn within(&mut self, poly: &Poly, range: Interval) -> When {
        match self.not_negative(&poly.offset(-range.low)) {
            When::NEVER => When::NEVER,
            above => {
                let below = self.not_negative(&poly.negated().offset(range.high));
                self.host.and(above, below)
            }
        }
    }

    fn not_negative(&mut self, goal: &Poly) -> When {
        match self.range(goal) {
            Interval { low: 0.., .. } => return When::ALWAYS,
            Interval { high: ..0, .. } => return When::NEVER,
            _ => {}
        }
        self.lower_bounds(goal).into_iter().rev().fold(When::NEVER, |others, bound| {
            let enough = self.test(&bound.poly);
            let this = self.host.and(enough, bound.when);
            self.host.or(this, others)
        })
    }

    /// When a host polynomial is not negative.
    fn test(&mut self, poly: &Poly) -> When {
        let hopeless = poly.constant_term() < VAST && poly.terms().iter().any(|term| term.1 <= -HUGE);
        match self.range(poly) {
            Interval { low: 0.., .. } => When::ALWAYS,
            range if range.high < 0 || hopeless => When::NEVER,
            _ => {
                // The limit of a type less an offset: giving up a little of it lets neighbouring values share one test.
                let room = poly.constant_term().min(VAST);
                let is_limit = room < 1 << 30 || (room + 1).count_ones() == 1;
                let spare = if is_limit { 0 } else { room % (1 << (room.ilog2() - 8)) };
                self.host.condition(Node::NotNegative(poly.without_constant().offset(room - spare)))
            }
        }
    }

    /// Host polynomials that `goal` is no less than.
    fn lower_bounds(&mut self, goal: &Poly) -> Vec<Claim> {
        let Some(atom) = goal.last_varying() else { return vec![Claim { poly: goal.clone(), when: When::ALWAYS }] };
        let key = goal.without_constant();
        let mut bounds = self.found.get(&key).cloned().unwrap_or_else(|| {
            (self.steps, self.steps_in_all) = (self.steps + 1, self.steps_in_all.saturating_add(1));
            if self.depth > DEEPEST || self.steps > MOST_STEPS || self.steps_in_all > MOST_STEPS_IN_ALL {
                return Vec::new();
            }
            self.depth += 1;
            let bounds = self.eliminate(&key, atom);
            self.depth -= 1;
            if self.steps <= MOST_STEPS {
                self.found.insert(key, bounds.clone());
            }
            bounds
        });
        bounds.iter_mut().for_each(|bound| bound.poly = bound.poly.offset(goal.constant_term()));
        bounds
    }

    fn eliminate(&mut self, goal: &Poly, atom: u32) -> Vec<Claim> {
        let (factor, _) = goal.split(Atom::Varying(atom));
        let mut bounds = Vec::new();
        for fact in self.facts(atom) {
            if self.steps > THOROUGH_STEPS && !bounds.is_empty() {
                return bounds;
            }
            let (their_factor, rest) = fact.claim.poly.split(Atom::Varying(atom));
            let Some(sign) = their_factor.terms().last().map(|term| term.1.signum()) else { continue };
            let signed = |poly: &Poly| if sign < 0 { poly.negated() } else { poly.clone() };
            if self.range(&signed(&factor)).high <= 0 {
                continue;
            }
            let fits = fact.if_within.as_ref().map_or(When::ALWAYS, |(poly, range)| self.within(poly, *range));
            let when = self.host.and(fact.claim.when, fits);

            // `size * ±atom + rest >= 0` gives `±atom + rest / size >= 0`, rounded down.
            let size = signed(&their_factor);
            if size.is_host() && size.as_constant() != Some(1) && when != When::NEVER {
                let positive = self.not_negative(&size.offset(-1));
                for most in self.lower_bounds(&rest.negated()) {
                    let poly = self.quotient(&most.poly.negated(), &size).plus(&signed(&Atom::Varying(atom).into()));
                    let when = self.host.all([when, positive, most.when]);
                    self.subtract(goal, Some(signed(&factor)), poly.as_ref(), when, &mut bounds);
                }
            }
            let weight = factor.over(&their_factor);
            if weight.is_none() && size.as_constant().is_some() && goal.shares_varying_atom(&rest) {
                // That rounding forgot what the two have in common, as in `low + (high - low) / 2`.
                let mut scaled = Vec::new();
                if let Some(goal) = goal.times(&size) {
                    self.subtract(&goal, Some(signed(&factor)), Some(&fact.claim.poly), when, &mut scaled);
                }
                for Claim { poly, when } in scaled {
                    let poly = self.quotient(&poly.negated(), &size).negated();
                    self.keep(Claim { poly, when }, &mut bounds);
                }
            }
            self.subtract(goal, weight, Some(&fact.claim.poly), when, &mut bounds);
        }
        if let Some(cases) = self.unknowns[atom as usize].cases.clone() {
            self.split_cases(goal, atom, &cases, &mut bounds);
        }
        bounds
    }

    /// Adds the bounds of `goal - weight * fact`, which is no greater than `goal` if neither factor is negative.
    fn subtract(
        &mut self,
        goal: &Poly,
        weight: Option<Poly>,
        fact: Option<&Poly>,
        when: When,
        bounds: &mut Vec<Claim>,
    ) {
        let Some((weight, fact)) = weight.zip(fact).filter(|_| when != When::NEVER) else { return };
        let Some(smaller) = weight.times(fact).and_then(|product| goal.minus(&product)) else { return };
        let allowed = self.not_negative(&weight);
        let when = self.host.and(when, allowed);
        if when != When::NEVER {
            for bound in self.lower_bounds(&smaller) {
                let when = self.host.and(when, bound.when);
                self.keep(Claim { when, ..bound }, bounds);
            }
        }
    }

    fn split_cases(&mut self, goal: &Poly, atom: u32, cases: &[Case; 2], bounds: &mut Vec<Claim>) {
        let (factor, rest) = goal.split(Atom::Varying(atom));
        let (mark, found) = (self.mark(), take(&mut self.found));
        let [first, second] = cases.each_ref().map(|case| {
            case.facts.iter().for_each(|fact| self.guard(fact.clone()));
            let goal = factor.times(&case.value.poly).and_then(|product| product.plus(&rest));
            let bounds = goal.filter(|_| case.value.when != When::NEVER).map(|goal| self.lower_bounds(&goal));
            self.retract(mark);
            bounds.unwrap_or_default()
        });
        self.found = found;
        for (a, b) in first.iter().take(3).flat_map(|a| second.iter().take(3).map(move |b| (a, b))) {
            let when = self.host.all([cases[0].value.when, cases[1].value.when, a.when, b.when]);
            let poly = self.least(&a.poly, &b.poly);
            self.keep(Claim { poly, when }, bounds);
        }
    }

    /// Adds a bound unless another is always as good.
    fn keep(&self, new: Claim, bounds: &mut Vec<Claim>) {
        let beats = |a: &Claim, b: &Claim| {
            (a.when == When::ALWAYS || a.when == b.when)
                && a.poly.minus(&b.poly).is_some_and(|difference| self.range(&difference).low >= 0)
        };
        if new.when != When::NEVER && !bounds.iter().any(|known| beats(known, &new)) {
            bounds.retain(|known| !beats(&new, known));
            bounds.extend((bounds.len() < MOST_BOUNDS).then_some(new));
        }
    }
}
