//! Recognises a loop that counts, so that it reaches the prover and the unroller as a `For`.
//!
//! LLVM tests a loop at its end. Where the number of turns can be worked out before it, that test goes, and each phi
//! that moves by a fixed step is computed from the counter.

use zehat_ir::{BinaryOp, Expr, Type};

use super::graph::Node;
use super::lanes::pointers_equal;
use super::linear::Linear;
use super::{Flow, Frame, Term, Translator, Val};
use crate::llvm::{BlockId, Flags, Kind, Local, Operand, Terminator, Ty, Typed};

/// A phi that moves by the same amount in each turn.
#[derive(Clone, Copy)]
struct Induction<'e> {
    phi: Local,
    /// What it is in the next turn.
    next: Local,
    first: Term<'e>,
    step: Term<'e>,
    flags: Flags,
    is_pointer: bool,
}

pub struct Counted<'e> {
    pub index: Term<'e>,
    pub start: Term<'e>,
    pub end: Term<'e>,
    pub step: Term<'e>,
    pub latch: BlockId,
    pub exit: BlockId,
    inductions: Vec<Induction<'e>>,
    /// The phi that the index is, if it does not just count turns.
    driver: Option<Local>,
}

impl<'e> Counted<'e> {
    pub fn gives(&self, phi: Local) -> bool {
        self.inductions.iter().any(|it| it.phi == phi)
    }

    pub fn bind(&self, values: &mut [Option<Val<'e>>]) {
        let turn = (self.index - self.start).unsigned() / self.step.unsigned();
        for &Induction { phi, first, step, .. } in &self.inductions {
            let value = match (first.ty(), Linear::of(step).as_constant()) {
                _ if self.driver == Some(phi) => self.index.unsigned(),
                (Type::U64, Some(step)) => {
                    Linear::of(first).plus(&Linear::whole(turn.cast(Type::U64)).times(step)).term(turn.e)
                }
                (ty, _) => first + turn.cast(ty) * step,
            };
            values[phi] = Some(vec![value.from(first.origins)]);
        }
    }
}

/// Whether `a < b` is known here.
fn is_below<'e>(a: Term<'e>, b: Term<'e>) -> bool {
    // LLVM tests two numbers before it widens them.
    let narrow = |wide: Term<'e>| match wide.unsigned().definition() {
        Some(Expr::Cast(_, inner)) => Some(wide.e.term(inner)).filter(|inner| {
            inner.ty().is_int()
                && inner.ty().bits() < wide.ty().bits()
                && (wide.ty().is_signed() || !inner.ty().is_signed())
        }),
        _ => None,
    };
    let inner = narrow(b).and_then(|b| Some((narrow(a).or((a.bits() == Some(0)).then(|| a.cast(b.ty())))?, b)));
    inner.is_some_and(|(a, b)| a.ty() == b.ty() && is_below(a, b))
        || a.lt(b).truth() == Some(true)
        || !a.ty().is_signed() && a.bits() == Some(0) && b.differs(a).truth() == Some(true)
}

/// The predicate with its operands exchanged if `mirrored`, and negated if `negated`.
fn turned(predicate: &str, mirrored: bool, negated: bool) -> &str {
    const ORDERS: [[&str; 4]; 3] =
        [["ult", "ugt", "uge", "ule"], ["slt", "sgt", "sge", "sle"], ["ne", "ne", "eq", "eq"]];
    let found = ORDERS.iter().find_map(|row| Some((row, row.iter().position(|it| *it == predicate)?)));
    found.map_or("", |(row, at)| row[at ^ usize::from(mirrored) ^ (2 * usize::from(negated))])
}

impl<'e, 'm> Translator<'e, 'm> {
    pub(super) fn counted(&mut self, frame: &Frame<'e, 'm>, header: Node) -> Flow<Option<Counted<'e>>> {
        let (function, graph) = (&frame.function, &frame.graph);
        let (&[latch], true) = (&graph.nodes[header].latches[..], header < function.blocks.len()) else {
            return Ok(None);
        };
        let Some(Terminator::Branch(Typed { value: Operand::Local(test), .. }, targets)) =
            function.blocks.get(latch).map(|block| &block.terminator)
        else {
            return Ok(None);
        };
        let (exit, negated) = if targets[0] == header { (targets[1], false) } else { (targets[0], true) };
        let Some(Kind::Compare(predicate, operands)) = function.definition(*test).map(|it| &it.kind) else {
            return Ok(None);
        };
        if graph.is_in_loop(exit, header) {
            return Ok(None);
        }

        let inductions = self.inductions(frame, header, latch)?;
        for (side, bound) in [(0, &operands[1]), (1, &operands[0])] {
            let is = |local| operands[side].value == Operand::Local(local);
            let Some(&driver) = inductions.iter().find(|it| is(it.phi) || is(it.next)) else { continue };
            if is_invariant(frame, header, bound) {
                let test = Test { driver, is_on_next: is(driver.next), bound: self.scalar(frame, bound)? };
                let predicate = turned(predicate, side == 1, negated);
                let (range, driver) = match test.range(predicate) {
                    Some(range) => (Some(range), Some(driver.phi)),
                    None => (
                        test.turns(predicate)
                            .map(|turns| [self.e.int(turns.ty(), 0), turns, self.e.int(turns.ty(), 1)]),
                        None,
                    ),
                };
                return Ok(range.map(|[start, end, step]| Counted {
                    index: self.e.fresh(start.ty()),
                    start,
                    end,
                    step,
                    latch,
                    exit,
                    inductions,
                    driver,
                }));
            }
        }
        Ok(None)
    }

    fn inductions(&mut self, frame: &Frame<'e, 'm>, header: BlockId, latch: BlockId) -> Flow<Vec<Induction<'e>>> {
        let mut inductions = Vec::new();
        for phi in &frame.function.blocks[header].phis {
            let (Ty::Pointer | Ty::Int(8 | 16 | 32 | 64), Some(Typed { value: Operand::Local(next), .. }), Some(first)) =
                (&phi.ty, phi.from(latch), &frame.values[phi.result])
            else {
                continue;
            };
            let is_phi = |operand: &Typed<'_>| operand.value == Operand::Local(phi.result);
            let (step, flags) = match frame.function.definition(*next).map(|it| &it.kind) {
                Some(Kind::Binary("add", flags, [a, by] | [by, a])) if is_phi(a) && is_invariant(frame, header, by) => {
                    (self.scalar(frame, by)?, *flags)
                }
                Some(Kind::Offset(base, offsets)) if is_phi(base) && offsets.scaled.is_empty() => {
                    (self.e.size(offsets.constant as u64), Flags::default())
                }
                _ => continue,
            };
            let is_pointer = phi.ty == Ty::Pointer;
            inductions.push(Induction { phi: phi.result, next: *next, first: first[0], step, flags, is_pointer });
        }
        Ok(inductions)
    }
}

fn is_invariant(frame: &Frame<'_, '_>, header: BlockId, operand: &Typed<'_>) -> bool {
    let Operand::Local(local) = operand.value else { return true };
    frame.function.block_of(local).is_none_or(|block| !frame.graph.is_in_loop(block, header))
}

/// The loop goes on while some predicate holds between its driver and the bound.
struct Test<'e> {
    driver: Induction<'e>,
    is_on_next: bool,
    bound: Term<'e>,
}

impl<'e> Test<'e> {
    /// The start, end and step, if the driver rises to a bound without wrapping.
    fn range(&self, predicate: &str) -> Option<[Term<'e>; 3]> {
        let Induction { first, step, flags, is_pointer, .. } = self.driver;
        let (ty, cannot_wrap) = match predicate {
            "ult" if !is_pointer => (first.ty(), flags.no_unsigned_wrap),
            "slt" if !is_pointer => (first.ty().signed(), flags.no_signed_wrap),
            _ => return None,
        };
        let [start, bound, step] = [first, self.bound, step].map(|term| term.cast(ty));
        let by = step.constant()?.int();
        let has_room = bound.constant().is_some_and(|bound| bound.int() + by <= ty.int_range().1);
        let starts_below = is_below(start, bound);
        let end = match self.is_on_next {
            _ if by < 1 => return None,
            true if starts_below && (cannot_wrap || has_room || by == 1) => bound,
            true if cannot_wrap => bound.binary(BinaryOp::Max, start + 1),
            false if starts_below && has_room => bound + by,
            _ => return None,
        };
        Some([start, end, step])
    }

    /// How many turns it takes, if the driver runs into the bound.
    fn turns(&self, predicate: &str) -> Option<Term<'e>> {
        let (Induction { first, step, is_pointer, .. }, bound) = (self.driver, self.bound);
        let by = step.signed().constant()?.int();
        let starts_above = match predicate {
            "ne" => is_below(bound, first),
            "ugt" if by == -1 && is_below(bound, first) => true,
            "sgt" if by == -1 && is_below(bound.signed(), first.signed()) => true,
            _ => return None,
        };
        let distance = if by < 0 { first - bound } else { bound - first };
        let steps = match distance.bits() {
            _ if is_pointer => Linear::of(bound).minus(&Linear::of(first)).divided(by)?.term(first.e),
            _ if by.abs() == 1 => distance,
            Some(bits) if i128::from(bits).checked_rem(by) == Some(0) => distance / by.abs(),
            _ => return None,
        };
        let is_there = if is_pointer { pointers_equal(first, bound) } else { first.equals(bound) };
        let is_away = starts_above
            || is_below(first, bound)
            || is_there.truth() == Some(false)
            || steps.equals(0).truth() == Some(false);
        // Otherwise the count may wrap to zero, which stands for all the values of its type.
        let repeats = if self.is_on_next { steps - 1 } else { steps };
        match (self.is_on_next && is_away, steps.ty()) {
            (true, _) => Some(steps),
            (false, _) if self.is_on_next && by.abs() != 1 && !is_pointer => None,
            (false, Type::U64) => Some(repeats.binary(BinaryOp::Min, i128::from(u64::MAX - 1)) + 1),
            (false, _) => Some(repeats.cast(Type::U64) + 1),
        }
        .map(|turns| turns.from(Default::default()))
    }
}
