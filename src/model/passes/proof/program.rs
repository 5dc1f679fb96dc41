//! Conditions in the form that the host tests at each dispatch: on the stack, in 64 bits, each part at most once.

use std::collections::HashMap;
use std::ops::Range;

use super::host::{Host, Input, Node, Quantity, When};
use super::poly::{Atom, MOST_FACTORS, Poly};
use crate::model::Constant;
use crate::model::passes::{ArgumentFact, LaunchFacts};

/// A number that overflowed or is undefined. Every test of it fails.
const POISON: i64 = i64::MIN + 1;
/// A slot that has not been computed yet.
const UNSET: i64 = i64::MIN;
/// Conditions that would need more are false.
const MOST_SLOTS: usize = 4096;

type Slot = u16;

#[derive(Clone, Debug)]
enum Step {
    Input(Input),
    /// Of these terms.
    Sum(Range<u32>),
    Quotient(Slot, Slot),
    Min(Slot, Slot),
    // Conditions, which are zero or one.
    AtLeast(Slot, i64),
    Multiple(Slot, i64),
    And(Slot, Slot),
    Or(Slot, Slot),
}

#[derive(Clone, Copy, Debug)]
struct Term {
    coefficient: i64,
    count: u8,
    factors: [Slot; MOST_FACTORS],
}

#[derive(Debug, Default)]
pub(super) struct Program {
    steps: Vec<Step>,
    terms: Vec<Term>,
    goals: Vec<Slot>,
}

/// Whether something holds in a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Proof {
    Never,
    Always,
    /// If this goal of the program does.
    Goal(usize),
}

impl Proof {
    pub fn holds(self, goals: &[bool]) -> bool {
        match self {
            Self::Goal(goal) => goals.get(goal) == Some(&true),
            _ => self == Self::Always,
        }
    }
}

#[derive(Default)]
pub(super) struct Compiler {
    program: Program,
    atoms: HashMap<u32, Option<Slot>>,
    sums: HashMap<Poly, Slot>,
    conditions: HashMap<When, Option<Slot>>,
    goals: HashMap<Slot, usize>,
}

/// Bounds the recursion through quantities that are made of each other.
const DEEPEST: u32 = 32;

impl Compiler {
    pub fn goal(&mut self, host: &mut Host, when: When) -> Proof {
        let when = host.resolve(when);
        if when == When::ALWAYS {
            return Proof::Always;
        }
        let Some(slot) = self.condition(host, when) else { return Proof::Never };
        Proof::Goal(*self.goals.entry(slot).or_insert_with(|| {
            self.program.goals.push(slot);
            self.program.goals.len() - 1
        }))
    }

    pub fn finish(self) -> Program {
        self.program
    }

    fn push(&mut self, step: Step) -> Option<Slot> {
        (self.program.steps.len() < MOST_SLOTS).then(|| {
            self.program.steps.push(step);
            (self.program.steps.len() - 1) as Slot
        })
    }

    /// `None` is false.
    fn condition(&mut self, host: &Host, when: When) -> Option<Slot> {
        if let Some(known) = self.conditions.get(&when) {
            return *known;
        }
        let slot = self.new_condition(host, host.node(when));
        self.conditions.insert(when, slot);
        slot
    }

    fn new_condition(&mut self, host: &Host, node: &Node) -> Option<Slot> {
        let step = match *node {
            Node::Constant(_) | Node::Pending(_) => return None,
            Node::NotNegative(ref poly) => {
                // Asking for more than is needed is safe, and keeps the threshold above the poison.
                let least = i64::try_from((-poly.constant_term()).max((POISON + 1).into())).ok()?;
                Step::AtLeast(self.sum(host, &poly.without_constant(), 0)?, least)
            }
            Node::Multiple(ref poly, of) => Step::Multiple(self.sum(host, poly, 0)?, of),
            Node::And(a, b) => Step::And(self.condition(host, a)?, self.condition(host, b)?),
            Node::Or(a, b) => match [a, b].map(|part| self.condition(host, part)) {
                [Some(a), Some(b)] => Step::Or(a, b),
                [a, b] => return a.or(b),
            },
        };
        self.push(step)
    }

    fn sum(&mut self, host: &Host, poly: &Poly, depth: u32) -> Option<Slot> {
        if let Some(known) = self.sums.get(poly) {
            return Some(*known);
        }
        let mut terms = Vec::new();
        for (monomial, coefficient) in poly.terms() {
            let mut term = Term { coefficient: (*coefficient).try_into().ok()?, count: 0, factors: [0; MOST_FACTORS] };
            for atom in monomial.atoms() {
                term.factors[usize::from(term.count)] = self.atom(host, atom, depth)?;
                term.count += 1;
            }
            terms.push(term);
        }
        if let [Term { coefficient: 1, count: 1, factors }] = terms[..] {
            return Some(factors[0]);
        }
        let first = self.program.terms.len() as u32;
        self.program.terms.extend(terms);
        let slot = self.push(Step::Sum(first..self.program.terms.len() as u32))?;
        self.sums.insert(poly.clone(), slot);
        Some(slot)
    }

    fn atom(&mut self, host: &Host, atom: Atom, depth: u32) -> Option<Slot> {
        let (Atom::Host(number), ..=DEEPEST) = (atom, depth) else { return None };
        if let Some(known) = self.atoms.get(&number) {
            return *known;
        }
        let mut both = |a, b| Some((self.sum(host, a, depth + 1)?, self.sum(host, b, depth + 1)?));
        let step = match &host.quantity(number).0 {
            Quantity::Input(input) => Some(Step::Input(*input)),
            Quantity::Quotient(a, b) => both(a, b).map(|(a, b)| Step::Quotient(a, b)),
            Quantity::Min(a, b) => both(a, b).map(|(a, b)| Step::Min(a, b)),
        };
        let slot = step.and_then(|step| self.push(step));
        self.atoms.insert(number, slot);
        slot
    }
}

impl Program {
    /// Tells `report` whether each goal holds, in order.
    pub fn run(&self, facts: &LaunchFacts<'_>, report: impl FnMut(bool)) {
        match self.steps.len() {
            ..=64 => self.run_in::<64>(facts, report),
            65..=512 => self.run_in::<512>(facts, report),
            _ => self.run_in::<MOST_SLOTS>(facts, report),
        }
    }

    pub fn all_hold(&self, facts: &LaunchFacts<'_>) -> bool {
        let mut all = true;
        self.run(facts, |holds| all &= holds);
        all
    }

    #[inline(never)]
    fn run_in<const SLOTS: usize>(&self, facts: &LaunchFacts<'_>, mut report: impl FnMut(bool)) {
        let mut run = Run { program: self, facts, slots: &mut [UNSET; SLOTS] };
        self.goals.iter().for_each(|goal| report(run.get(*goal) == 1));
    }
}

struct Run<'a> {
    program: &'a Program,
    facts: &'a LaunchFacts<'a>,
    slots: &'a mut [i64],
}

impl Run<'_> {
    #[inline(always)]
    fn get(&mut self, slot: Slot) -> i64 {
        match self.slots[usize::from(slot)] {
            UNSET => self.compute(slot),
            known => known,
        }
    }

    fn compute(&mut self, slot: Slot) -> i64 {
        let program = self.program;
        let value = match program.steps[usize::from(slot)] {
            Step::Input(input) => read(self.facts, input).unwrap_or(POISON),
            Step::Sum(ref terms) => {
                self.sum(&program.terms[terms.start as usize..terms.end as usize]).unwrap_or(POISON)
            }
            Step::Quotient(a, b) => match (self.get(a), self.get(b)) {
                (POISON, _) | (_, ..=0) => POISON,
                (a, b) if b & (b - 1) == 0 => a >> b.trailing_zeros(),
                (a, b) => a.div_euclid(b),
            },
            Step::Min(a, b) => self.get(a).min(self.get(b)),
            Step::AtLeast(number, least) => (self.get(number) >= least).into(),
            Step::Multiple(number, of) => {
                Some(self.get(number)).is_some_and(|it| it != POISON && it & (of - 1) == 0).into()
            }
            Step::And(a, b) => (self.get(a) == 1 && self.get(b) == 1).into(),
            Step::Or(a, b) => (self.get(a) == 1 || self.get(b) == 1).into(),
        };
        let value = value.max(POISON);
        self.slots[usize::from(slot)] = value;
        value
    }

    #[inline(always)]
    fn sum(&mut self, terms: &[Term]) -> Option<i64> {
        let mut sum = 0i64;
        for term in terms {
            let mut product = term.coefficient;
            for factor in &term.factors[..usize::from(term.count)] {
                product = product.checked_mul(Some(self.get(*factor)).filter(|factor| *factor != POISON)?)?;
            }
            sum = sum.checked_add(product)?;
        }
        Some(sum)
    }
}

#[inline(always)]
fn read(facts: &LaunchFacts<'_>, input: Input) -> Option<i64> {
    let number = match input {
        Input::GlobalSize(axis) => facts.global[axis as usize],
        Input::LocalSize(axis) => facts.local[axis as usize].into(),
        Input::GroupCount(axis) => match (facts.global[axis as usize], u64::from(facts.local[axis as usize])) {
            (size, local) if local.is_power_of_two() => (size.checked_sub(1)? >> local.trailing_zeros()) + 1,
            (size, local) => size.checked_sub(1)?.checked_div(local)? + 1,
        },
        Input::Scalar(param, _) | Input::Len(param) | Input::Offset(param) => {
            match (input, *facts.arguments.get(param.index())?) {
                (Input::Scalar(_, ty), ArgumentFact::Scalar(bits)) => {
                    return Constant::from_bits(ty, bits).int().try_into().ok();
                }
                (Input::Len(_), ArgumentFact::Memory { len, .. }) => len,
                (Input::Offset(_), ArgumentFact::Memory { offset, .. }) => offset,
                _ => return None,
            }
        }
    };
    number.try_into().ok()
}
