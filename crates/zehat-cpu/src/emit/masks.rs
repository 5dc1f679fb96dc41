//! Which lanes are active, and how the others wait at [joins](crate::analysis::Join).

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I32X4};
use cranelift_codegen::ir::{self, InstBuilder};
use zehat_ir::Statement;

use super::{Emitter, Parts};
use crate::analysis::{Join, VECTOR_LANES};

#[derive(Clone)]
pub(super) struct Mask {
    pub parts: Parts,
    /// A bit for each position at which every part is active. It is made once, so that a test of it is cheap.
    common: ir::Value,
}

pub(super) struct Gathering {
    pub block: ir::Block,
    /// The lanes that entered the statement.
    entered: Option<Mask>,
    /// Whether those that arrive are noted, since they may be fewer.
    arrived: bool,
}

impl Gathering {
    /// For a join whose lanes are known from the start.
    pub fn at(block: ir::Block) -> Self {
        Self { block, entered: None, arrived: false }
    }
}

impl Emitter<'_> {
    pub(super) fn mask_of(&mut self, parts: Parts) -> Mask {
        let all = self.combine(&parts, |this, a, b| this.b.ins().band(a, b));
        Mask { common: self.b.ins().vhigh_bits(I32, all), parts }
    }

    fn combine(&mut self, parts: &[ir::Value], with: fn(&mut Self, ir::Value, ir::Value) -> ir::Value) -> ir::Value {
        let [first, second] = match *parts {
            [only] => return only,
            _ => <[_; 2]>::from(parts.split_at(parts.len() / 2)).map(|half| self.combine(half, with)),
        };
        with(self, first, second)
    }

    /// Not zero if any lane is true.
    pub(super) fn any(&mut self, parts: &[ir::Value]) -> ir::Value {
        let any = self.combine(parts, |this, a, b| this.b.ins().bor(a, b));
        self.b.ins().vhigh_bits(I32, any)
    }

    pub(super) fn all_are_active(&mut self) -> ir::Value {
        let common = self.mask.as_ref().expect("without a mask there is nothing to test").common;
        self.b.ins().icmp_imm(IntCC::Equal, common, (1 << VECTOR_LANES) - 1)
    }

    /// A bit for each lane that is true.
    pub(super) fn lane_bits(&mut self, parts: &[ir::Value]) -> ir::Value {
        let shifted = Vec::from_iter((0..).zip(parts).map(|(at, &part)| {
            let bits = self.b.ins().vhigh_bits(I32, part);
            self.b.ins().ishl_imm(bits, at * i64::from(VECTOR_LANES))
        }));
        self.combine(&shifted, |this, a, b| this.b.ins().bor(a, b))
    }

    pub(super) fn active(&mut self) -> Parts {
        match &self.mask {
            Some(mask) => mask.parts.clone(),
            None => vec![self.vector_of(I32X4, u64::MAX); self.vector_count()],
        }
    }

    /// The active lanes in which `condition` is as wanted.
    pub(super) fn active_where(&mut self, condition: &[ir::Value], wanted: bool) -> Parts {
        let mask = self.mask.clone();
        let part = |(at, &condition): (usize, &ir::Value)| match (&mask, wanted) {
            (None, true) => condition,
            (None, false) => self.b.ins().bnot(condition),
            (Some(mask), true) => self.b.ins().band(mask.parts[at], condition),
            (Some(mask), false) => self.b.ins().band_not(mask.parts[at], condition),
        };
        condition.iter().enumerate().map(part).collect()
    }

    /// Makes these the active lanes, or goes to `otherwise` if there are none.
    pub(super) fn activate(&mut self, lanes: Parts, otherwise: ir::Block) {
        let any = self.any(&lanes);
        self.unless_go_to(any, otherwise);
        self.mask = Some(self.mask_of(lanes));
    }

    /// Emits a statement that ends at `join`, and goes on there. `inside` must end its last block.
    pub(super) fn enclosed(&mut self, join: Join, waiting: bool, inside: impl FnOnce(&mut Self)) {
        let (depth, arrived) = (self.joins.0.len(), self.analysis.shapes.passed_over.contains(&join));
        self.joins.push(join, waiting, Gathering { block: self.b.create_block(), entered: self.mask.clone(), arrived });
        self.clear_arrivals(depth);
        inside(self);

        let Gathering { block, entered, .. } = self.joins.pop().data;
        self.enter(block);
        match self.joins.innermost_waiting().filter(|_| arrived) {
            Some(outer) => {
                let lanes = self.arrivals[depth].iter().map(|&part| self.b.use_var(part)).collect();
                self.activate(lanes, self.joins.0[outer].data.block);
            }
            None => self.mask = entered,
        }
    }

    fn clear_arrivals(&mut self, depth: usize) {
        if self.joins.0[depth].data.arrived {
            while self.arrivals.len() <= depth {
                self.arrivals.push((0..self.vector_count()).map(|_| self.b.declare_var(I32X4)).collect());
            }
            let none = self.vector_of(I32X4, 0);
            self.arrivals[depth].iter().for_each(|&part| self.b.def_var(part, none));
        }
    }

    /// After a barrier, no lane is waiting anywhere.
    pub(super) fn forget_arrivals(&mut self) {
        (0..self.joins.0.len()).for_each(|depth| self.clear_arrivals(depth));
    }

    pub(super) fn arrive(&mut self, depth: usize, lanes: &[ir::Value]) {
        for (at, &lanes) in lanes.iter().enumerate().filter(|_| self.joins.0[depth].data.arrived) {
            let part = self.arrivals[depth][at];
            let before = self.b.use_var(part);
            let after = self.b.ins().bor(before, lanes);
            self.b.def_var(part, after);
        }
    }

    /// Sends the active lanes to `join`, which ends the block.
    pub(super) fn leave(&mut self, join: Join) {
        let target = self.joins.depth_of(join);
        if self.joins.0[target].data.arrived {
            let lanes = self.active();
            self.arrive(target, &lanes);
        }
        let next = self.joins.leave(target);
        self.b.ins().jump(self.joins.0[next].data.block, &[]);
    }

    /// A block whose end leads to `end`.
    pub(super) fn body(&mut self, block: &[Statement], end: Join) {
        block.iter().for_each(|statement| self.statement(statement));
        if !block.last().is_some_and(|last| last.op.is_jump()) {
            self.leave(end);
        }
    }
}
