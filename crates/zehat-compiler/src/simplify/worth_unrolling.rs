//! Chooses the loops to write out though nobody asked.
//!
//! A private array leaves memory only if every one of its indices becomes a constant, so its loops are taken all
//! together or not at all. Half the way is the worst: drivers take many seconds over thousands of accesses to memory.

use std::collections::{BTreeSet, HashSet};

use zehat_ir::*;

use super::unroll::trips;
use crate::edit::assigned;
use crate::proof::{Interval, ranges};

const MOST_TRIPS: i128 = 256;
// These count the statements that are left when constants are folded.
/// The most for one loop, with those inside it.
const LARGEST_NEST: i128 = 8192;
const LARGEST_KERNEL: i128 = 32_768;
/// A loop this small is written out even if its array stays in memory, as a driver would.
pub(crate) const SMALL_NEST: i128 = 128;
/// A larger array that is copied to or from one in memory stays there too, or it would only be spilled.
pub(crate) const SMALL_ARRAY_BYTES: u32 = 256;

pub(super) fn loops(kernel: &Kernel) -> HashSet<Label> {
    let Some(nests) = Nests::of(kernel) else { return HashSet::new() };
    let mut wanted = vec![false; nests.loops.len()];
    nests.arrays.iter().flat_map(|array| &array.loops).for_each(|&at| wanted[at] = true);
    let sizes = nests.sizes(&wanted);

    // If the kernel would be too large, the largest nests are given up first.
    let mut limit = LARGEST_NEST;
    while limit > 0 {
        let fits =
            |at: usize, limit| nests.loops[at].asked || nests.loops[at].trips <= MOST_TRIPS && sizes[at] <= limit;
        let mut chosen: Vec<_> = (0..wanted.len()).map(|at| wanted[at] && fits(at, limit.min(SMALL_NEST))).collect();
        let (free, held): (Vec<_>, Vec<_>) =
            nests.arrays.iter().partition(|array| !array.stays && array.loops.iter().all(|&at| fits(at, limit)));
        let in_memory: HashSet<_> = held.iter().flat_map(|array| &array.loops).collect();
        let shares_loop =
            |array: &Array| array.loops.iter().any(|at| in_memory.contains(at) && !nests.loops[*at].asked);
        for array in free.into_iter().filter(|array| array.bytes <= SMALL_ARRAY_BYTES || !shares_loop(array)) {
            array.loops.iter().for_each(|&at| chosen[at] = true);
        }
        if nests.sizes(&chosen)[BODY] <= LARGEST_KERNEL {
            return nests.loops.iter().zip(chosen).filter_map(|(it, chosen)| it.label.filter(|_| chosen)).collect();
        }
        limit /= 2;
    }
    HashSet::new()
}

/// A bit for each of the loops around a value, from the outermost, that must be written out to make it a constant.
/// `None` if that would not be enough.
type Needs = Option<u64>;

/// The position of what stands for the kernel's body, before the loops.
const BODY: usize = 0;

/// A `For` whose bounds are constants, once the loops around it are written out.
#[derive(Default)]
struct Loop {
    label: Option<Label>,
    outer: usize,
    /// At most.
    trips: i128,
    asked: bool,
    /// Those outside its inner loops.
    statements: i128,
}

#[derive(Clone, Default)]
struct Array {
    /// The loops that its indices are computed from.
    loops: BTreeSet<usize>,
    /// Whether some index is computed from more than loops.
    stays: bool,
    bytes: u32,
}

struct Nests<'a> {
    kernel: &'a Kernel,
    ranges: Vec<Interval>,
    /// Each comes after those around it.
    loops: Vec<Loop>,
    /// One for each memory.
    arrays: Vec<Array>,
    around: Vec<usize>,
    values: Vec<Needs>,
    /// By the last assignment in the text. That is a guess, which costs only time if it is wrong.
    variables: Vec<Needs>,
}

impl<'a> Nests<'a> {
    fn of(kernel: &'a Kernel) -> Option<Self> {
        let is_private = |access: &Access| matches!(kernel.memories[access.memory].storage, Storage::Private { .. });
        any_op(&kernel.body, &mut |op| op.access().is_some_and(is_private)).then(|| {
            let mut nests = Self {
                kernel,
                ranges: ranges(kernel),
                loops: vec![Loop::default()],
                arrays: vec![Array::default(); kernel.memories.len()],
                around: Vec::new(),
                values: vec![None; kernel.values.len()],
                variables: vec![Some(0); kernel.variables.len()],
            };
            nests.block(&kernel.body);
            nests
        })
    }

    /// The statements of each loop, if the `chosen` ones are written out.
    fn sizes(&self, chosen: &[bool]) -> Vec<i128> {
        let mut sizes: Vec<_> = self.loops.iter().map(|it| it.statements).collect();
        for (at, it) in self.loops.iter().enumerate().skip(1).rev() {
            let times = if chosen[at] || it.asked { it.trips } else { 1 };
            sizes[at] = sizes[at].saturating_mul(times).min(2 * LARGEST_KERNEL);
            sizes[it.outer] += sizes[at];
        }
        sizes
    }

    fn innermost(&self) -> usize {
        self.around.last().copied().unwrap_or(BODY)
    }

    fn block(&mut self, block: &[Statement]) {
        for Statement { op, .. } in block {
            let mut needs = Some(0);
            op.for_each_operand(|value| needs = needs.zip(self.values[value.index()]).map(|(a, b)| a | b));
            let storage = op.access().map(|access| &self.kernel.memories[access.memory].storage);
            if let (Some(access), Some(Storage::Private { ty, len })) = (op.access(), storage) {
                self.arrays[access.memory.index()].bytes = len * ty.bytes();
                self.index(access);
            }
            let needs = match *op {
                Op::Let { expr: Expr::Get(variable), .. } => self.variables[variable.index()],
                Op::Let { expr: Expr::Param(_) | Expr::Len(_) | Expr::Builtin(_), .. } => None,
                Op::Let { .. } | Op::Check { .. } => needs,
                Op::Load { .. } if matches!(storage, Some(Storage::Table { .. })) => needs,
                Op::Set { variable, .. } => {
                    self.variables[variable.index()] = needs;
                    continue;
                }
                _ if op.blocks().next().is_some() => {
                    self.nest(op, needs);
                    continue;
                }
                _ => None,
            };
            op.results().iter().for_each(|result| self.values[result.index()] = needs);
            let innermost = self.innermost();
            self.loops[innermost].statements += i128::from(needs.is_none());
        }
    }

    fn index(&mut self, access: &Access) {
        let (needs, array) = (self.values[access.index.index()], &mut self.arrays[access.memory.index()]);
        array.stays |= needs.is_none();
        let is_needed = |depth: &usize| needs.is_some_and(|needs| needs >> depth & 1 != 0);
        array.loops.extend((0..self.around.len()).filter(is_needed).map(|depth| self.around[depth]));
    }

    /// `needs` is that of the operands.
    fn nest(&mut self, op: &Op, needs: Needs) {
        let depth = self.around.len();
        match (op, needs) {
            (&Op::For { label, index, start, end, step, unroll, ref body }, Some(needs)) if depth < 64 => {
                let [start, end, step] = [start, end, step].map(|bound| self.ranges[bound.index()]);
                let trips = trips(start.low, end.high, step.low.max(1));
                let outer = self.innermost();
                self.around.push(self.loops.len());
                self.loops.push(Loop { label: Some(label), outer, trips, asked: unroll, statements: 0 });
                self.values[index.index()] = Some(needs | 1 << depth);
                // A counter is a constant only in a loop that is written out.
                for variable in assigned(body) {
                    self.variables[variable.index()] = self.variables[variable.index()].map(|needs| needs | 1 << depth);
                }
                self.block(body);
                self.around.pop();
                for variable in assigned(body) {
                    self.variables[variable.index()].take_if(|needs| *needs >> depth != 0);
                }
            }
            (Op::For { body, .. } | Op::Loop { body, .. }, _) => {
                self.forget(body);
                self.block(body);
                self.forget(body);
            }
            _ => {
                op.blocks().for_each(|nested| self.block(nested));
                op.blocks().filter(|_| needs.is_none()).for_each(|nested| self.forget(nested));
            }
        }
    }

    fn forget(&mut self, block: &[Statement]) {
        assigned(block).into_iter().for_each(|variable| self.variables[variable.index()] = None);
    }
}
