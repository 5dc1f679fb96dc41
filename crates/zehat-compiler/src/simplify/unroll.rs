//! Writes out loops with constant bounds: on request, or so that a private array can live in registers.

use std::collections::HashSet;

use zehat_ir::*;

use super::forward::Forward;
use super::worth_unrolling;

/// The statements that one pass may end with by unrolling. Later loops stay loops.
const BUDGET: i128 = 400_000;

pub(super) struct Unrolling {
    unasked: HashSet<Label>,
    spent: i128,
}

impl Unrolling {
    pub fn new(source: &Kernel) -> Self {
        let mut spent = 0;
        walk(&source.body, &mut |_| spent += 1);
        Self { unasked: worth_unrolling::loops(source), spent }
    }
}

pub(crate) fn trips(start: i128, end: i128, step: i128) -> i128 {
    match end - start {
        ..=0 => 0,
        _ if step < 1 => 1,
        span => (span - 1) / step + 1,
    }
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
        if trips > 1 && !((unroll || self.unrolling.unasked.contains(&label)) && spent <= BUDGET) {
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
