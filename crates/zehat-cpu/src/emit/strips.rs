//! The loops over the strips, the turns that barriers divide them into, and the ids.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_frontend::Switch;
use zehat_ir::{Axis, Builtin, Op};

use super::{Emitter, PLAIN, arguments};
use crate::analysis::{self, Join, Place};
use crate::context::{Context, status};

/// In place of the number of the barrier after which a strip goes on.
const ENDED: i64 = i32::MAX as i64;

/// The strip that is running.
pub(super) struct Strip {
    ids: Ids,
    pub frame: ir::Value,
    /// Only in a group.
    turns: Option<Turns>,
}

/// Of the first lane.
#[derive(Clone, Copy)]
enum Ids {
    Global([ir::Value; 3]),
    InGroup { group: [ir::Value; 3], local: [ir::Value; 3] },
}

struct Turns {
    /// Takes where the strip is to go on.
    end: ir::Block,
    /// One for each barrier that has been passed so far.
    resumptions: Vec<ir::Block>,
}

impl Strip {
    /// A stand-in until the loops are open.
    pub fn before(any: ir::Value) -> Self {
        Self { ids: Ids::Global([any; 3]), frame: any, turns: None }
    }
}

impl Emitter<'_> {
    /// The rest of the function.
    pub(super) fn strips(&mut self, [x, y, z]: [ir::Value; 3], x_end: ir::Value) {
        let frames = self.field(offset_of!(Context, frames));
        self.strip.frame = self.b.ins().iadd_imm(frames, self.private.bytes() as i64);
        if analysis::cooperates(self.kernel) {
            self.group([x, y, z]);
        } else {
            self.count([x, x_end], self.options.width, |this, x| {
                this.strip.ids = Ids::Global([x, y, z]);
                this.whole_body();
            });
        }
        self.end(status::DONE);
        self.needs.frame_bytes = self.frame_bytes();
    }

    fn frame_bytes(&self) -> u64 {
        self.private.bytes() + self.frame.bytes()
    }

    /// A loop that runs at least once.
    fn count(&mut self, [start, end]: [ir::Value; 2], step: u32, body: impl FnOnce(&mut Self, ir::Value)) {
        let (top, after) = (self.b.create_block(), self.b.create_block());
        let counter = self.b.append_block_param(top, I64);
        self.b.ins().jump(top, &arguments(&[start]));
        self.b.switch_to_block(top);
        body(self, counter);
        let next = self.b.ins().iadd_imm(counter, i64::from(step));
        let more = self.b.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.b.ins().brif(more, top, &arguments(&[next]), after, &[]);
        self.b.seal_block(top);
        self.enter(after);
    }

    fn whole_body(&mut self) {
        self.start_variables();
        let kernel = self.kernel;
        self.enclosed(Join::Return, false, |this| this.body(&kernel.body, Join::Return));
    }

    /// Gives every strip a turn, until they have ended. They pass the same barriers, so they end in the same round.
    fn group(&mut self, group: [ir::Value; 3]) {
        let (frames, frame, last_place) = (self.strip.frame, self.b.declare_var(I64), self.b.declare_var(I32));
        let (round, after) = (self.b.create_block(), self.b.create_block());
        let (is_first, yes) = (self.b.append_block_param(round, I32), self.b.ins().iconst(I32, 1));
        self.b.ins().jump(round, &arguments(&[yes]));
        self.b.switch_to_block(round);
        self.b.def_var(frame, frames);

        let (zero, [x_end, y_end, z_end]) = (self.word(0), Axis::ALL.map(|axis| self.local_size(axis)));
        self.count([zero, z_end], 1, |this, z| {
            this.count([zero, y_end], 1, |this, y| {
                this.count([zero, x_end], this.options.width, |this, x| {
                    this.strip.ids = Ids::InGroup { group, local: [x, y, z] };
                    this.strip.frame = this.b.use_var(frame);
                    let place = this.turn(is_first);
                    this.b.def_var(last_place, place);
                    let bytes = this.frame_bytes() as i64;
                    let next = this.b.ins().iadd_imm(this.strip.frame, bytes);
                    this.b.def_var(frame, next);
                });
            });
        });
        let (place, no) = (self.b.use_var(last_place), self.b.ins().iconst(I32, 0));
        let goes_on = self.b.ins().icmp_imm(IntCC::NotEqual, place, ENDED);
        self.b.ins().brif(goes_on, round, &arguments(&[no]), after, &[]);
        self.b.seal_block(round);
        self.enter(after);
    }

    /// Returns where the strip is to go on. Each keeps that for itself, so none can run on with another's frame.
    fn turn(&mut self, is_first: ir::Value) -> ir::Value {
        let slot = self.frame.place(4) as i32;
        let [start, resume, ended, end] = [(); 4].map(|()| self.b.create_block());
        let place = self.b.append_block_param(end, I32);
        self.b.ins().brif(is_first, start, &[], resume, &[]);
        self.enter(start);
        self.strip.turns = Some(Turns { end, resumptions: Vec::new() });
        self.whole_body();
        self.b.ins().jump(ended, &[]);

        self.enter(resume);
        let (mut switch, resumptions) = (Switch::new(), self.strip.turns.take().map(|turns| turns.resumptions));
        (0..).zip(resumptions.iter().flatten()).for_each(|(number, &block)| switch.set_entry(number, block));
        let before = self.b.ins().load(I32, PLAIN, self.strip.frame, slot);
        switch.emit(&mut self.b, before, ended);
        self.b.switch_to_block(ended);
        let never = self.b.ins().iconst(I32, ENDED);
        self.b.ins().jump(end, &arguments(&[never]));
        self.b.switch_to_block(end);
        self.b.ins().store(PLAIN, place, self.strip.frame, slot);
        place
    }

    pub(super) fn barrier(&mut self, op: &Op) {
        let live = &self.analysis.liveness.at_barriers[&Place::of(op)];
        self.save_variables(live);
        let (resumption, turns) = (self.b.create_block(), self.strip.turns.as_mut().expect("a barrier is in a group"));
        let number = self.b.ins().iconst(I32, turns.resumptions.len() as i64);
        turns.resumptions.push(resumption);
        self.b.ins().jump(turns.end, &arguments(&[number]));
        self.b.switch_to_block(resumption);
        self.stretch += 1;
        self.forget_arrivals();
        self.restore_variables(live);
    }

    fn local_size(&mut self, axis: Axis) -> ir::Value {
        match self.kernel.attributes.local {
            Some(local) => self.word(local[axis as usize].into()),
            None => self.field(offset_of!(Context, local_size) + 8 * axis as usize),
        }
    }

    /// Its value in the first lane, in 64 bits.
    pub(super) fn builtin(&mut self, builtin: Builtin) -> ir::Value {
        match (builtin, self.strip.ids) {
            (Builtin::LocalSize(axis), _) => self.local_size(axis),
            (Builtin::GroupCount(axis), _) => self.field(offset_of!(Context, group_count) + 8 * axis as usize),
            (Builtin::GlobalId(axis), Ids::Global(ids))
            | (Builtin::GroupId(axis), Ids::InGroup { group: ids, .. })
            | (Builtin::LocalId(axis), Ids::InGroup { local: ids, .. }) => ids[axis as usize],
            (Builtin::GlobalId(axis), Ids::InGroup { group, local }) => {
                let size = self.local_size(axis);
                let first = self.b.ins().imul(group[axis as usize], size);
                self.b.ins().iadd(first, local[axis as usize])
            }
            (Builtin::GroupId(axis), Ids::Global(ids)) => {
                let size = self.local_size(axis);
                self.b.ins().udiv(ids[axis as usize], size)
            }
            (Builtin::LocalId(axis), Ids::Global(ids)) => {
                let size = self.local_size(axis);
                self.b.ins().urem(ids[axis as usize], size)
            }
            _ => unreachable!("lowering has removed {builtin:?}"),
        }
    }
}
