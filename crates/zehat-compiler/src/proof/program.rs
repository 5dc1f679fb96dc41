//! Conditions in the form that the host tests at each dispatch: on the stack, in 64 bits, and with few branches.

use std::ops::Range;

use zehat_ir::Constant;

use super::host::Input;
use crate::{ArgumentFact, LaunchFacts};

/// A number that overflowed or is undefined. Every test of it fails.
const POISON: i64 = i64::MIN;
/// The most numbers, and the most conditions. What would need more is false.
pub(super) const MOST_SLOTS: usize = 8192;

pub(super) type Slot = u16;
/// A number's slot, and a coefficient for it.
pub(super) type Term = (Slot, i64);

/// Numbers are shared by many tests, so all are computed first, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Number {
    One,
    Input(Input),
    Product(Slot, Slot),
    /// Of these terms.
    Sum(Range<u32>),
    Quotient(Slot, Slot),
    Min(Slot, Slot),
}

impl Number {
    /// The position of the argument whose bits or length it is.
    pub fn argument(&self) -> Option<usize> {
        match *self {
            Self::Input(Input::Scalar(param, _) | Input::Len(param)) => Some(param.index()),
            _ => None,
        }
    }
}

/// A condition is only looked at if it matters, and then once.
#[derive(Clone, Debug)]
pub(super) enum Test {
    /// The sum of these terms.
    AtLeast(Range<u32>, i64),
    Multiple(Slot, i64),
    And(Slot, Slot),
    Or(Slot, Slot),
}

#[derive(Debug, Default)]
pub(super) struct Program {
    pub numbers: Vec<Number>,
    pub tests: Vec<Test>,
    pub terms: Vec<Term>,
    /// The tests whose outcome is wanted, in ascending order.
    pub goals: Vec<Slot>,
}

impl Program {
    /// Tells `report` of each goal that does not hold, in order.
    pub fn run(&self, facts: &LaunchFacts<'_>, report: impl FnMut(Slot)) {
        match self.numbers.len().max(self.tests.len() / 8) {
            ..=32 => self.run_in::<32, { 33 * 8 }>(facts, report),
            33..=256 => self.run_in::<256, { 257 * 8 }>(facts, report),
            _ => self.run_in::<MOST_SLOTS, MOST_SLOTS>(facts, report),
        }
    }

    #[inline(never)]
    fn run_in<const NUMBERS: usize, const TESTS: usize>(&self, facts: &LaunchFacts<'_>, report: impl FnMut(Slot)) {
        let mut numbers = [0; NUMBERS];
        for (slot, number) in self.numbers.iter().enumerate() {
            numbers[slot] = self.compute(number, &numbers, facts).unwrap_or(POISON);
        }
        let mut run = Run { program: self, numbers: &numbers, outcomes: &mut [None; TESTS] };
        self.goals.iter().copied().filter(|goal| !run.holds(*goal)).for_each(report);
    }

    #[inline(always)]
    pub fn compute(&self, number: &Number, numbers: &[i64], facts: &LaunchFacts<'_>) -> Option<i64> {
        match *number {
            Number::One => Some(1),
            Number::Input(input) => read(facts, input),
            Number::Product(a, b) => get(numbers, a)?.checked_mul(get(numbers, b)?),
            Number::Sum(ref terms) => self.sum(terms, numbers),
            Number::Quotient(a, b) => match (get(numbers, a)?, get(numbers, b)?) {
                (_, ..=0) => None,
                (a, b) if b & (b - 1) == 0 => Some(a >> b.trailing_zeros()),
                (a, b) => Some(a.div_euclid(b)),
            },
            Number::Min(a, b) => Some(get(numbers, a)?.min(get(numbers, b)?)),
        }
    }

    #[inline(always)]
    fn sum(&self, terms: &Range<u32>, numbers: &[i64]) -> Option<i64> {
        let mut terms = self.terms[terms.start as usize..terms.end as usize].iter();
        terms.try_fold(0i64, |sum, &(slot, coefficient)| sum.checked_add(get(numbers, slot)?.checked_mul(coefficient)?))
    }
}

#[inline(always)]
fn get(numbers: &[i64], slot: Slot) -> Option<i64> {
    Some(numbers[usize::from(slot)]).filter(|number| *number != POISON)
}

struct Run<'a> {
    program: &'a Program,
    numbers: &'a [i64],
    outcomes: &'a mut [Option<bool>],
}

impl Run<'_> {
    #[inline(always)]
    fn holds(&mut self, slot: Slot) -> bool {
        if let Some(known) = self.outcomes[usize::from(slot)] {
            return known;
        }
        let holds = match self.program.tests[usize::from(slot)] {
            Test::AtLeast(ref terms, least) => self.program.sum(terms, self.numbers).is_some_and(|sum| sum >= least),
            Test::Multiple(number, of) => get(self.numbers, number).is_some_and(|number| number & (of - 1) == 0),
            Test::And(a, b) => self.either_is(false, a, b),
            Test::Or(a, b) => self.either_is(true, a, b),
        };
        self.outcomes[usize::from(slot)] = Some(holds);
        holds
    }

    /// `truth` if either condition has it, or else its opposite.
    #[inline(never)]
    fn either_is(&mut self, truth: bool, a: Slot, b: Slot) -> bool {
        if self.holds(a) == truth { truth } else { self.holds(b) }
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
        Input::Scalar(param, ty) => {
            let ArgumentFact::Scalar(bits) = *facts.arguments.get(param.index())? else { return None };
            return Constant::from_bits(ty, bits).int().try_into().ok();
        }
        Input::Len(param) | Input::Offset(param) => {
            let ArgumentFact::Memory { len, offset } = *facts.arguments.get(param.index())? else { return None };
            if matches!(input, Input::Len(_)) { len } else { offset }
        }
    };
    number.try_into().ok()
}
