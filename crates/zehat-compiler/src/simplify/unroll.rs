//! Writes out loops with constant bounds: on request, or so that a private array can live in registers.

use std::collections::HashSet;

use zehat_ir::*;

use super::forward::Forward;
use crate::edit::Definitions;

/// The most iterations, and the most statements before simplification, of a loop that nobody asked to unroll.
const UNASKED: (i128, i128) = (256, 8192);
/// The statements that one pass may add on request, and a tenth of it unasked. Later loops stay loops.
const BUDGET: i128 = 400_000;
/// A guess, for the size of an inner loop whose bounds are not yet constant.
const USUAL_TRIPS: i128 = 4;

pub(super) struct Unrolling {
    definitions: Definitions,
    spent: i128,
}

impl Unrolling {
    pub fn new(source: &Kernel) -> Self {
        let mut spent = 0;
        walk(&source.body, &mut |_| spent += 1);
        Self { definitions: Definitions::of(source), spent }
    }

    /// The statements of a block with its loops written out, roughly.
    fn full_size(&self, block: &[Statement]) -> i128 {
        let size = |Statement { op, .. }: &Statement| {
            let times = match *op {
                Op::For { start, end, step, .. } => match [start, end, step].map(|it| self.definitions.constant(it)) {
                    [Some(start), Some(end), Some(step)] => trips(start.int(), end.int(), step.int()),
                    _ => USUAL_TRIPS,
                },
                _ => 1,
            };
            (1 + times * op.blocks().map(|nested| self.full_size(nested)).sum::<i128>()).min(BUDGET)
        };
        block.iter().map(size).sum()
    }
}

fn trips(start: i128, end: i128, step: i128) -> i128 {
    match end - start {
        ..=0 => 0,
        _ if step < 1 => 1,
        span => (span - 1) / step + 1,
    }
}

/// Whether the index of an access to a private array is computed from `index`.
fn indexes_private_array(kernel: &Kernel, index: Value, body: &[Statement]) -> bool {
    let (mut values, mut variables) = (HashSet::from([index]), HashSet::new());
    any_op(body, &mut |op| {
        match *op {
            Op::Let { result, expr: Expr::Get(variable) } if variables.contains(&variable) => _ = values.insert(result),
            Op::Set { variable, value } if values.contains(&value) => _ = variables.insert(variable),
            Op::Let { .. } | Op::For { .. } if op.operands().iter().any(|it| values.contains(it)) => {
                values.extend(op.results());
            }
            _ => {}
        }
        op.access().is_some_and(|access| {
            matches!(kernel.memories[access.memory].storage, Storage::Private { .. }) && values.contains(&access.index)
        })
    })
}

impl<'a> Forward<'a> {
    /// Tells whether it wrote the loop out.
    pub fn unroll(&mut self, op: &'a Op) -> bool {
        let &Op::For { label, index, start, end, step, unroll, ref body } = op else { return false };
        let [Some(start), Some(end), Some(step)] = [start, end, step].map(|value| self.integer(self.operand(value)))
        else {
            return false;
        };
        let trips = trips(start, end, step);
        let mut size = 1;
        walk(body, &mut |_| size += 1);
        let spent = self.unrolling.spent + (trips - 1).max(0) * size;
        let helps = || {
            trips <= UNASKED.0
                && spent <= BUDGET / 10
                && trips * self.unrolling.full_size(body) <= UNASKED.1
                && indexes_private_array(self.source, index, body)
        };
        if trips > 1 && !((unroll && spent <= BUDGET) || helps()) {
            return false;
        }
        self.unrolling.spent = spent;
        self.labelled(label, 0, |this| {
            for trip in 0..trips {
                this.values[index.index()] = this.int(this.source.type_of(index), start + trip * step);
                this.labelled(label, 1, |this| this.block(body));
            }
        });
        true
    }
}
