//! Branches and loops.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{self, InstBuilder, MemFlags};
use zehat_ir::*;

use super::masks::Gathering;
use super::{Emitter, Parts, arguments};
use crate::analysis::{Join, Place, Shape};
use crate::context::{Context, status};

impl Emitter<'_> {
    pub(super) fn control(&mut self, op: &Op) {
        let diverges = self.analysis.shapes.diverges(op, &self.analysis.barriers);
        match *op {
            Op::If { condition, ref then, ref otherwise } => {
                let (end, second) = (Join::EndOfIf(Place::of(op)), Join::Otherwise(Place::of(op)));
                let arms = if diverges { Self::both_arms } else { Self::one_arm };
                self.enclosed(end, false, |this| arms(this, condition, [then, otherwise], [second, end]));
            }
            Op::Block { label, ref body } => {
                self.enclosed(Join::Break(label), false, |this| this.body(body, Join::Break(label)));
            }
            Op::Loop { label, ref body } | Op::For { label, ref body, .. } => {
                self.enclosed(Join::Break(label), diverges, |this| this.repeat(op, label, body, diverges));
            }
            Op::Break(label) => self.leave(Join::Break(label)),
            Op::Continue(label) => self.leave(Join::Continue(label)),
            _ => self.leave(Join::Return),
        }
    }

    fn one_arm(&mut self, condition: Value, [then, otherwise]: [&Block; 2], [_, end]: [Join; 2]) {
        let (condition, second, mask) = (self.first_lane(condition), self.b.create_block(), self.mask.clone());
        self.unless_go_to(condition, second);
        self.body(then, end);
        self.enter(second);
        self.mask = mask;
        self.body(otherwise, end);
    }

    fn both_arms(&mut self, condition: Value, [then, otherwise]: [&Block; 2], [second, end]: [Join; 2]) {
        let condition = self.vectors(condition);
        let [taken, rest] = [true, false].map(|wanted| self.active_where(&condition, wanted));
        let block = self.b.create_block();
        self.joins.push(second, true, Gathering::at(block));
        self.activate(taken, block);
        self.body(then, end);
        self.joins.pop();
        self.enter(block);

        let depth = self.joins.depth_of(end);
        let at_end = self.joins.0[depth].data.block;
        if otherwise.is_empty() {
            self.arrive(depth, &rest);
            self.b.ins().jump(at_end, &[]);
        } else {
            self.activate(rest, at_end);
            self.body(otherwise, end);
        }
    }

    fn repeat(&mut self, op: &Op, label: Label, body: &Block, diverges: bool) {
        let analysis = self.analysis;
        let exits = analysis.shapes.exits.get(&label);
        exits.into_iter().flatten().for_each(|&join| self.joins.note_waiting(join));
        let carries_mask = (diverges || exits.is_some()) && !analysis.barriers.holds(op);
        let may_take_long = self.may_take_long(op, body);
        // Thousands of strips may run it in one call. A loop around it has the test already.
        if !may_take_long && !self.joins.0.iter().any(|open| matches!(open.join, Join::Continue(_))) {
            self.stop_if_asked();
        }
        let (top, mask) = (self.b.create_block(), self.mask.clone());

        let first = match *op {
            Op::For { index, start, .. } => self.in_shape(start, analysis.shapes.value(index)),
            _ => Parts::new(),
        };
        let counter_parts = first.len();
        let carried = self.go_on(op, first, diverges, carries_mask);
        self.b.ins().jump(top, &arguments(&carried));
        let types = Vec::from_iter(carried.iter().map(|&part| self.b.func.dfg.value_type(part)));
        let mut counter = Parts::from_iter(types.into_iter().map(|ty| self.b.append_block_param(top, ty)));
        let lanes = counter.split_off(counter_parts);

        self.b.switch_to_block(top);
        self.stretch += u32::from(analysis.barriers.starts_stretch(op));
        self.mask = if carries_mask { Some(self.mask_of(lanes)) } else { mask };
        op.results().iter().for_each(|&index| self.define(index, counter.clone()));
        self.forget_dead_variables(Join::Continue(label));
        if may_take_long {
            self.stop_if_asked();
        }
        self.enclosed(Join::Continue(label), false, |this| this.body(body, Join::Continue(label)));

        let next = match *op {
            Op::For { index, step, .. } => self.computed(index, Expr::Binary(BinaryOp::Add, index, step)),
            _ => Parts::new(),
        };
        let carried = self.go_on(op, next, diverges, carries_mask);
        self.b.ins().jump(top, &arguments(&carried));
        self.b.seal_block(top);
    }

    /// Lets the lanes leave whose `counter` is past the end of a `For`, and returns what the top of the loop takes.
    fn go_on(&mut self, op: &Op, mut counter: Parts, diverges: bool, carries_mask: bool) -> Parts {
        if let Op::For { label, index, end, .. } = *op {
            let (ty, shape, exit) = (self.kernel.type_of(index), self.analysis.shapes.value(index), Join::Break(label));
            if diverges {
                let [counter, end] = [self.spread(ty, shape, &counter), self.vectors(end)];
                let more = self.compare_vectors(CompareOp::Lt, ty, &counter, &end);
                let [staying, leaving] = [true, false].map(|wanted| self.active_where(&more, wanted));
                let depth = self.joins.depth_of(exit);
                self.arrive(depth, &leaving);
                self.activate(staying, self.joins.0[depth].data.block);
            } else {
                let [counter, end] = [self.first_of(ty, shape, &counter), self.first_lane(end)];
                let more = self.compare(CompareOp::Lt, ty, counter, end);
                let [again, done] = [(); 2].map(|()| self.b.create_block());
                self.b.ins().brif(more, again, &[], done, &[]);
                self.enter(done);
                self.leave(exit);
                self.enter(again);
            }
        }
        if carries_mask {
            counter.extend(self.active());
        }
        counter
    }

    /// An innermost loop with a counter of 32 bits that a strip runs alone ends by itself, so it is tested only before.
    fn may_take_long(&self, op: &Op, body: &Block) -> bool {
        op.results().first().is_none_or(|&index| self.kernel.type_of(index).bits() > 32)
            || any_op(body, &mut |op| matches!(op, Op::Loop { .. } | Op::For { .. } | Op::Barrier))
    }

    fn stop_if_asked(&mut self) {
        let flag = self.field(offset_of!(Context, stop));
        let asked = self.b.ins().atomic_load(I8, MemFlags::trusted(), flag);
        self.rarely(asked, |this| this.end(status::STOPPED));
    }

    fn first_lane(&mut self, value: Value) -> ir::Value {
        let parts = self.parts(value);
        self.first_of(self.kernel.type_of(value), self.analysis.shapes.value(value), &parts)
    }

    fn first_of(&mut self, ty: Type, shape: Shape, parts: &[ir::Value]) -> ir::Value {
        if shape != Shape::Varying {
            return parts[0];
        }
        let lane = self.b.ins().extractlane(parts[0], 0);
        self.scalar_of_lane(ty, lane)
    }
}
