//! Faults, printing, and calls.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, StackSlotData, StackSlotKind};
use zehat_ir::*;

use super::{Emitter, PLAIN, signature};
use crate::analysis::Shape;
use crate::calls::{self, Request};
use crate::context::{Context, status};

impl Emitter<'_> {
    pub(super) fn check(&mut self, condition: &Condition) {
        let Condition::Holds { value, message } = condition else { unreachable!("lowering has left no other") };
        let status = status::FAULT + self.checks;
        self.checks += 1;
        let (fails, lanes) = if self.analysis.shapes.value(*value) == Shape::UNIFORM {
            let passes = self.scalar(*value);
            (self.b.ins().icmp_imm(ir::condcodes::IntCC::Equal, passes, 0), None)
        } else {
            let passes = self.vectors(*value);
            let lanes = self.active_where(&passes, false);
            (self.any(&lanes), Some(lanes))
        };
        self.rarely(fails, |this| {
            let values = Vec::from_iter(message.values());
            let lane = this.first_among(lanes, &values);
            let mut numbers = Vec::from(Axis::ALL.map(|axis| this.builtin(Builtin::GlobalId(axis))));
            numbers[0] = this.b.ins().iadd(numbers[0], lane.number);
            numbers.extend(lane.operands.into_iter().map(|scalar| this.bits_of(scalar)));
            for (offset, number) in (offset_of!(Context, fault) as i32..).step_by(8).zip(numbers) {
                this.b.ins().store(PLAIN, number, this.context, offset);
            }
            this.end(status);
        });
    }

    pub(super) fn print(&mut self, message: &Message, stderr: bool) {
        let values = Vec::from_iter(message.values());
        let types = values.iter().map(|&value| self.kernel.type_of(value)).collect();
        self.for_each_lane(&values, &[], |this, lane| {
            this.request(Request::Print { message: message.clone(), types, stderr }, &lane.operands);
            Vec::new()
        });
    }

    /// Returns the bits of the answer.
    pub(super) fn request(&mut self, request: Request, operands: &[ir::Value]) -> ir::Value {
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * operands.len().max(1) as u32, 3);
        let slot = self.b.create_sized_stack_slot(slot);
        for (offset, &operand) in (0..).step_by(8).zip(operands) {
            let bits = self.bits_of(operand);
            self.b.ins().stack_store(bits, slot, offset);
        }
        self.needs.requests.push(Box::new(request));
        let request = self.needs.requests.last().map_or(0, |request| (&raw const **request).expose_provenance());
        let arguments = [self.context, self.word(request as u64), self.b.ins().stack_addr(I64, slot, 0)];
        self.call(calls::serve as *const (), &arguments, I64)
    }

    pub(super) fn call(&mut self, function: *const (), arguments: &[ir::Value], result: ir::Type) -> ir::Value {
        let params = Vec::from_iter(arguments.iter().map(|&argument| self.type_of(argument)));
        let signature = self.b.import_signature(signature(self.b.func.signature.call_conv, &params, result));
        let function = self.word(function.expose_provenance() as u64);
        let call = self.b.ins().call_indirect(signature, function, arguments);
        self.b.inst_results(call)[0]
    }
}
