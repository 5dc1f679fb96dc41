//! Turns conditions into a [`Program`]. `None`, throughout, is a condition that is false or a number that is unknown.

use std::collections::HashMap;
use std::ops::Range;

use super::Outcome;
use super::host::{Host, Node, Quantity, When};
use super::poly::{Atom, Poly};
use super::program::{MOST_SLOTS, Number, Program, Slot, Term, Test};

/// Bounds the recursion through quantities that are made of each other.
const DEEPEST: u32 = 32;
/// Past this many tests, only the likeliest way to meet a condition is kept.
const CROWDED: usize = MOST_SLOTS / 2;

/// Whether something holds in a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Proof {
    Never,
    Always,
    /// If this test of the program does.
    Goal(Slot),
}

impl Proof {
    pub fn holds(self, outcome: &Outcome) -> bool {
        match self {
            Self::Goal(goal) => outcome.tested && outcome.failed.binary_search(&goal).is_err(),
            _ => self == Self::Always,
        }
    }
}

#[derive(Default)]
pub(super) struct Compiler {
    program: Program,
    atoms: HashMap<u32, Option<Slot>>,
    numbers: HashMap<Number, Slot>,
    terms: HashMap<Vec<Term>, Range<u32>>,
    conditions: HashMap<When, Option<Slot>>,
}

fn push<T>(list: &mut Vec<T>, item: T) -> Option<Slot> {
    (list.len() < MOST_SLOTS).then(|| {
        list.push(item);
        (list.len() - 1) as Slot
    })
}

impl Compiler {
    pub fn goal(&mut self, host: &mut Host, when: When) -> Proof {
        let when = host.resolve(when);
        if when == When::ALWAYS {
            return Proof::Always;
        }
        let Some(slot) = self.condition(host, when) else { return Proof::Never };
        self.program.goals.push(slot);
        Proof::Goal(slot)
    }

    pub fn finish(mut self) -> Program {
        self.program.goals.sort_unstable();
        self.program.goals.dedup();
        self.program
    }

    fn condition(&mut self, host: &Host, when: When) -> Option<Slot> {
        if let Some(known) = self.conditions.get(&when) {
            return *known;
        }
        let slot = self.new_condition(host, host.node(when));
        self.conditions.insert(when, slot);
        slot
    }

    fn new_condition(&mut self, host: &Host, node: &Node) -> Option<Slot> {
        let test = match *node {
            Node::Constant(_) | Node::Pending(_) => return None,
            Node::NotNegative(ref poly) => {
                let least = (-poly.constant_term()).try_into().ok()?;
                Test::AtLeast(self.terms(host, &poly.without_constant(), 0)?, least)
            }
            Node::Multiple(ref poly, of) => Test::Multiple(self.sum(host, poly, 0)?, of),
            Node::And(a, b) => Test::And(self.condition(host, a)?, self.condition(host, b)?),
            Node::Or(a, b) => {
                let first = self.condition(host, a);
                let second = (first.is_none() || self.program.tests.len() < CROWDED).then(|| self.condition(host, b));
                match (first, second.flatten()) {
                    (Some(a), Some(b)) => Test::Or(a, b),
                    (a, b) => return a.or(b),
                }
            }
        };
        push(&mut self.program.tests, test)
    }

    fn number(&mut self, number: Number) -> Option<Slot> {
        if let Some(known) = self.numbers.get(&number) {
            return Some(*known);
        }
        let slot = push(&mut self.program.numbers, number.clone())?;
        self.numbers.insert(number, slot);
        Some(slot)
    }

    fn terms(&mut self, host: &Host, poly: &Poly, depth: u32) -> Option<Range<u32>> {
        let mut terms = Vec::new();
        for &(monomial, coefficient) in poly.terms() {
            let mut product = None;
            for atom in monomial.atoms() {
                let factor = self.atom(host, atom, depth)?;
                product = Some(product.map_or(Some(factor), |before| self.number(Number::Product(before, factor)))?);
            }
            terms.push((product.or_else(|| self.number(Number::One))?, coefficient.try_into().ok()?));
        }
        let all = &mut self.program.terms;
        let range = self.terms.entry(terms).or_insert_with_key(|terms| {
            all.extend(terms);
            (all.len() - terms.len()) as u32..all.len() as u32
        });
        Some(range.clone())
    }

    fn sum(&mut self, host: &Host, poly: &Poly, depth: u32) -> Option<Slot> {
        let terms = self.terms(host, poly, depth)?;
        match self.program.terms[terms.start as usize..terms.end as usize] {
            [(only, 1)] => Some(only),
            _ => self.number(Number::Sum(terms)),
        }
    }

    fn atom(&mut self, host: &Host, atom: Atom, depth: u32) -> Option<Slot> {
        let (Atom::Host(number), ..=DEEPEST) = (atom, depth) else { return None };
        if let Some(known) = self.atoms.get(&number) {
            return *known;
        }
        let mut both = |a, b| Some((self.sum(host, a, depth + 1)?, self.sum(host, b, depth + 1)?));
        let computed = match &host.quantity(number).0 {
            Quantity::Input(input) => Some(Number::Input(*input)),
            Quantity::Quotient(a, b) => both(a, b).map(|(a, b)| Number::Quotient(a, b)),
            Quantity::Min(a, b) => both(a, b).map(|(a, b)| Number::Min(a, b)),
        };
        let slot = computed.and_then(|computed| self.number(computed));
        self.atoms.insert(number, slot);
        slot
    }
}
