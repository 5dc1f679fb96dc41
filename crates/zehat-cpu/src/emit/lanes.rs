//! What has no vector form runs in a loop over the active lanes, through the stack. Its code is that of one lane.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use zehat_ir::{Type, Value};

use super::values::vector_type;
use super::{Emitter, PLAIN, Parts, arguments};
use crate::analysis::Shape;
use crate::layout::Layout;

/// The lane whose turn it is.
pub(super) struct Lane {
    /// In 64 bits.
    pub number: ir::Value,
    pub operands: Vec<ir::Value>,
}

/// An operand, laid out so that any of its lanes can be read.
enum Source {
    Linear { first: ir::Value, stride: i32 },
    Stack { ty: Type, offset: i32 },
}

impl Emitter<'_> {
    /// `each` gives a scalar of each of the `results`. The lanes that are not active get junk.
    pub(super) fn for_each_lane(
        &mut self,
        operands: &[Value],
        results: &[Type],
        each: impl FnOnce(&mut Self, Lane) -> Vec<ir::Value>,
    ) -> Vec<Parts> {
        if self.options.width == 1 {
            let lane = self.only_lane(operands);
            return each(self, lane).into_iter().map(|scalar| vec![scalar]).collect();
        }
        let mut layout = Layout::default();
        let sources = self.lay_out(operands, &mut layout);
        let places = Vec::from_iter(results.iter().map(|&ty| (ty, self.room_for(ty, &mut layout))));
        let lanes = match self.mask.clone() {
            Some(mask) => self.lane_bits(&mask.parts),
            None => self.integer(I32, (1 << self.options.width) - 1),
        };

        let (top, after) = (self.b.create_block(), self.b.create_block());
        let left = self.b.append_block_param(top, I32);
        self.b.ins().jump(top, &arguments(&[lanes]));
        self.b.switch_to_block(top);
        let lane = self.lowest_lane(left, &sources);
        let number = lane.number;
        for (scalar, &(ty, offset)) in each(self, lane).into_iter().zip(&places) {
            let (held, address) = (self.lane_of_scalar(ty, scalar), self.lane_address(ty, offset, number));
            self.b.ins().store(PLAIN, held, address, 0);
        }
        let less = self.b.ins().iadd_imm(left, -1);
        let rest = self.b.ins().band(left, less);
        self.b.ins().brif(rest, top, &arguments(&[rest]), after, &[]);
        self.b.seal_block(top);
        self.enter(after);

        let read = |(ty, offset): (Type, i32)| {
            let (vector, count) = self.storage(ty, Shape::Varying);
            (offset..).step_by(16).take(count).map(|at| self.b.ins().stack_load(vector, self.scratch, at)).collect()
        };
        places.into_iter().map(read).collect()
    }

    /// The first of these lanes, which are not none. Without them, it is the first that is active.
    pub(super) fn first_among(&mut self, lanes: Option<Parts>, operands: &[Value]) -> Lane {
        if self.options.width == 1 {
            return self.only_lane(operands);
        }
        let (lanes, sources) = (lanes.unwrap_or_else(|| self.active()), self.lay_out(operands, &mut Layout::default()));
        let lanes = self.lane_bits(&lanes);
        self.lowest_lane(lanes, &sources)
    }

    fn only_lane(&mut self, operands: &[Value]) -> Lane {
        Lane { number: self.word(0), operands: operands.iter().map(|&operand| self.scalar(operand)).collect() }
    }

    fn room_for(&mut self, ty: Type, layout: &mut Layout) -> i32 {
        let offset = layout.place(16 * self.storage(ty, Shape::Varying).1 as u64);
        let slot = &mut self.b.func.sized_stack_slots[self.scratch];
        slot.size = slot.size.max(layout.bytes() as u32);
        offset as i32
    }

    fn lay_out(&mut self, operands: &[Value], layout: &mut Layout) -> Vec<Source> {
        let source = |&operand: &Value| {
            let (ty, parts) = (self.kernel.type_of(operand), self.parts(operand));
            if let Shape::Linear(stride) = self.analysis.shapes.value(operand) {
                return Source::Linear { first: parts[0], stride };
            }
            let offset = self.room_for(ty, layout);
            (offset..)
                .step_by(16)
                .zip(parts)
                .for_each(|(at, part)| _ = self.b.ins().stack_store(part, self.scratch, at));
            Source::Stack { ty, offset }
        };
        operands.iter().map(source).collect()
    }

    fn lane_address(&mut self, ty: Type, offset: i32, number: ir::Value) -> ir::Value {
        let first = self.b.ins().stack_addr(I64, self.scratch, offset);
        self.element(first, number, vector_type(ty).lane_type().bytes())
    }

    fn lowest_lane(&mut self, lanes: ir::Value, sources: &[Source]) -> Lane {
        let narrow = self.b.ins().ctz(lanes);
        let number = self.b.ins().uextend(I64, narrow);
        let read = |source: &Source| match *source {
            Source::Linear { first, stride: 0 } => first,
            Source::Linear { first, stride } => {
                let ty = self.type_of(first);
                let stride = self.integer(ty, i64::from(stride) as u64);
                let offset = self.b.ins().imul(if ty == I64 { number } else { narrow }, stride);
                self.b.ins().iadd(first, offset)
            }
            Source::Stack { ty, offset } => {
                let address = self.lane_address(ty, offset, number);
                let lane = self.b.ins().load(vector_type(ty).lane_type(), PLAIN, address, 0);
                self.scalar_of_lane(ty, lane)
            }
        };
        Lane { number, operands: sources.iter().map(read).collect() }
    }
}
