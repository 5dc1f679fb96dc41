//! A quicker test for the usual dispatch, in which every size and scalar is below 2³¹ and every goal holds.
//!
//! Most conditions, such as that nothing wraps, follow from the first of those. Of each that does not, only the
//! likeliest way to meet it is kept, so what is left is one flat list of sums to compare.

use std::collections::BTreeMap;

use super::host::Input;
use super::interval::Interval;
use super::program::{Number, Program, Slot, Term, Test};
use crate::{ArgumentFact, LaunchFacts};

const USUAL: Interval = Interval::new(0, i32::MAX as i128);
/// A power of two, so that indexing needs no check.
const MOST_NUMBERS: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Shortcut {
    /// The numbers that are just the bits or the length of the argument at this position.
    arguments: Vec<(Slot, u16)>,
    /// The other numbers that it needs, in order, each with the bits that it must not have.
    others: Vec<(Slot, i64)>,
    steps: Vec<Step>,
    /// The positions of the arguments that matter in some way other than as a term of a sum with a least value.
    fixed: Vec<u16>,
    /// For each number, the position of its argument if that is a scalar and is not fixed.
    movable: [Option<u16>; MOST_NUMBERS],
}

/// Adds a term to a running sum. The last of each sum tests it, and clears it.
#[derive(Clone, Copy, Debug)]
struct Step {
    term: Term,
    least: i64,
    forbidden_bits: i64,
    kept_bits: i64,
}

impl Shortcut {
    pub fn of(program: &Program) -> Option<Self> {
        if program.numbers.len() > MOST_NUMBERS {
            return None;
        }
        let terms = |range: &std::ops::Range<u32>| &program.terms[range.start as usize..range.end as usize];
        let evident = evident_tests(program);
        let (mut wanted, mut used) = (vec![false; program.tests.len()], [false; MOST_NUMBERS]);
        program.goals.iter().for_each(|goal| wanted[usize::from(*goal)] = true);
        // For each sum, the least that it must be and the bits that it must not have.
        let mut sums = BTreeMap::<Vec<Term>, (i64, i64)>::new();
        for (slot, test) in program.tests.iter().enumerate().rev() {
            let (sum, least, bits) = match *test {
                _ if !wanted[slot] || evident[slot] => continue,
                Test::AtLeast(ref range, least) => (terms(range).to_vec(), least, 0),
                Test::Multiple(number, of) => (vec![(number, 1)], i64::MIN, of - 1),
                Test::And(a, b) | Test::Or(a, b) => {
                    wanted[usize::from(a)] = true;
                    wanted[usize::from(b)] |= matches!(test, Test::And(..));
                    continue;
                }
            };
            let demands = sums.entry(sum).or_insert((i64::MIN, 0));
            *demands = (demands.0.max(least), demands.1 | bits);
        }

        let (mut shortcut, mut fixed) = (Self::default(), [false; MOST_NUMBERS]);
        for (sum, (least, forbidden_bits)) in sums {
            let (&term, before) = sum.split_last()?;
            let adding = before.iter().map(|&term| Step { term, least: i64::MIN, forbidden_bits: 0, kept_bits: !0 });
            shortcut.steps.extend(adding.chain([Step { term, least, forbidden_bits, kept_bits: 0 }]));
            for &(slot, _) in &sum {
                used[usize::from(slot)] = true;
                fixed[usize::from(slot)] |= forbidden_bits != 0;
            }
        }
        for (slot, number) in program.numbers.iter().enumerate().rev() {
            match *number {
                Number::Input(Input::Len(param)) => shortcut.arguments.push((slot as Slot, param.index() as u16)),
                Number::Input(Input::Scalar(param, ty)) if ty.bits() >= 32 => {
                    shortcut.arguments.push((slot as Slot, param.index() as u16));
                    shortcut.movable[slot] = (!fixed[slot]).then_some(param.index() as u16);
                }
                Number::Input(_) => shortcut.others.insert(0, (slot as Slot, !(USUAL.high as i64))),
                _ if !used[slot] => {}
                _ => {
                    shortcut.others.insert(0, (slot as Slot, 0));
                    let operands = match *number {
                        Number::Product(a, b) | Number::Quotient(a, b) | Number::Min(a, b) => vec![a, b],
                        Number::Sum(ref range) => terms(range).iter().map(|term| term.0).collect(),
                        Number::One | Number::Input(_) => Vec::new(),
                    };
                    operands.into_iter().map(usize::from).for_each(|it| (used[it], fixed[it]) = (true, true));
                }
            }
            if shortcut.movable[slot].is_none() {
                shortcut.fixed.extend(number.argument().map(|position| position as u16));
            }
        }
        Some(shortcut)
    }

    /// If not, the program itself may still find that they do.
    #[inline]
    pub fn all_hold(&self, program: &Program, facts: &LaunchFacts<'_>) -> bool {
        self.numbers_if_all_hold(program, facts).is_some()
    }

    /// If all goals hold, tells `narrow` how far the argument at a position may go down and up while they still do.
    pub fn argument_ranges(
        &self,
        program: &Program,
        facts: &LaunchFacts<'_>,
        narrow: &mut impl FnMut(usize, u64, u64),
    ) -> Option<()> {
        let numbers = self.numbers_if_all_hold(program, facts)?;
        let number = |slot: Slot| numbers[usize::from(slot)];
        self.fixed.iter().for_each(|&position| narrow(position.into(), 0, 0));
        for &(slot, position) in &self.arguments {
            narrow(position.into(), u64::MAX, (USUAL.high as i64 - number(slot)) as u64);
        }
        // The scalars of a sum share what it has to spare.
        for steps in self.steps.split_inclusive(|step| step.kept_bits == 0) {
            let movable = || steps.iter().filter_map(|it| Some((self.movable[usize::from(it.term.0)]?, it.term.1)));
            let sum: i64 = steps.iter().map(|step| number(step.term.0) * step.term.1).sum();
            let spare = sum.abs_diff(steps.last()?.least);
            for (position, coefficient) in movable() {
                let share = spare / movable().count() as u64 / coefficient.unsigned_abs().max(1);
                let (down, up) = if coefficient > 0 { (share, u64::MAX) } else { (u64::MAX, share) };
                narrow(position.into(), down, up);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn numbers_if_all_hold(&self, program: &Program, facts: &LaunchFacts<'_>) -> Option<[i64; MOST_NUMBERS]> {
        let (mut numbers, mut all_bits) = ([0; MOST_NUMBERS], 0);
        for &(slot, position) in &self.arguments {
            let (ArgumentFact::Scalar(bits) | ArgumentFact::Memory { len: bits, .. }) =
                *facts.arguments.get(usize::from(position))?;
            numbers[usize::from(slot) % MOST_NUMBERS] = bits as i64;
            all_bits |= bits;
        }
        for &(slot, forbidden_bits) in &self.others {
            let number = program.compute(&program.numbers[usize::from(slot)], &numbers, facts);
            numbers[usize::from(slot) % MOST_NUMBERS] = number.filter(|number| number & forbidden_bits == 0)?;
        }
        let add = |sum: i64, step: &Step| {
            let sum = sum.checked_add(numbers[usize::from(step.term.0) % MOST_NUMBERS].checked_mul(step.term.1)?)?;
            (sum >= step.least && sum & step.forbidden_bits == 0).then_some(sum & step.kept_bits)
        };
        (all_bits <= USUAL.high as u64 && self.steps.iter().try_fold(0, add).is_some()).then_some(numbers)
    }
}

/// Whether each test holds for all usual inputs.
fn evident_tests(program: &Program) -> Vec<bool> {
    let sum = |ranges: &[Interval], terms: &std::ops::Range<u32>| {
        program.terms[terms.start as usize..terms.end as usize].iter().fold(Interval::point(0), |sum, term| {
            sum.plus(ranges[usize::from(term.0)].times(Interval::point(term.1.into())))
        })
    };
    let mut ranges = Vec::<Interval>::new();
    for number in &program.numbers {
        let of = |slot: Slot| ranges[usize::from(slot)];
        ranges.push(match *number {
            Number::One => Interval::point(1),
            Number::Input(_) => USUAL,
            Number::Product(a, b) => of(a).times(of(b)),
            Number::Sum(ref terms) => sum(&ranges, terms),
            // Whatever relies on a quotient also tests that its divisor is positive.
            Number::Quotient(a, b) => of(a).over(of(b)),
            Number::Min(a, b) => of(a).min(of(b)),
        });
    }
    let mut evident = Vec::<bool>::new();
    for test in &program.tests {
        evident.push(match *test {
            Test::AtLeast(ref terms, least) => sum(&ranges, terms).low >= least.into(),
            Test::Multiple(..) => false,
            Test::And(a, b) => evident[usize::from(a)] && evident[usize::from(b)],
            Test::Or(a, b) => evident[usize::from(a)] || evident[usize::from(b)],
        });
    }
    evident
}
