//! Keeps Intel's CPU compiler from running the iterations of one work-item's loop side by side.
//!
//! That step regroups float sums, and reads outside an array that is walked backwards. SPIR-V cannot turn it off, but it
//! leaves a loop alone if that carries a value which is neither a counter nor a sum. So a loop doubles a zero, for one
//! addition that nothing waits for. Work-items still run side by side, which is another step.

use std::mem::take;

use zehat_ir::*;

use super::unknown;
use crate::edit::{Emit, contains, unchecked};

pub(super) fn keep(mut kernel: Kernel) -> Kernel {
    let mut written = None;
    walk(&kernel.body, &mut |Statement { op, .. }| {
        if let Op::Store { access, .. } | Op::Atomic { access, .. } = op
            && matches!(kernel.memories[access.memory].storage, Storage::Buffer { .. })
        {
            written.get_or_insert((access.memory, kernel.type_of(op.accessed()[0])));
        }
    });
    let first_loop = kernel.body.iter().position(|statement| contains(statement, is_loop));
    let (Some(written), Some(first_loop)) = (written, first_loop) else { return kernel };

    let mut body = take(&mut kernel.body);
    let (rest, mut b) = (body.split_off(first_loop), Builder::extend(kernel));
    b.splice(body);
    let all = b.variable(Type::U32, Some("never"));
    let mut pass = Pass { b, all, written, enclosing: Vec::new() };
    let goes_on = !rest.last().is_some_and(|last| last.op.is_jump());
    pass.block(rest);
    if goes_on {
        pass.use_all();
    }
    pass.b.finish()
}

fn is_loop(op: &Op) -> bool {
    matches!(op, Op::Loop { .. } | Op::For { .. })
}

struct Pass {
    b: Builder,
    /// The zeros of the loops that have ended.
    all: Variable,
    /// A buffer that the kernel writes, and a type that it holds.
    written: (Memory, Type),
    /// The labels around this place, each with its zero if it has one.
    enclosing: Vec<(Label, Option<Variable>)>,
}

impl Pass {
    fn block(&mut self, block: Block) {
        for statement in block {
            let is_at_risk = self.is_at_risk(&statement);
            let Statement { mut op, location } = statement;
            let own = is_at_risk.then(|| self.b.variable(Type::U32, Some("in_order")));
            if let Some(own) = own {
                let zero = unknown::zero(&mut self.b, Type::U32);
                self.b.set(own, zero);
            }
            let depth = self.enclosing.len();
            self.enclosing.extend(op.label().map(|label| (label, own)));
            for nested in op.blocks_mut() {
                self.b.open();
                if let Some(own) = own {
                    let zero = self.b.get(own);
                    let doubled = self.b.binary(BinaryOp::Add, zero, zero);
                    self.b.set(own, doubled);
                }
                self.block(take(nested));
                *nested = self.b.close();
            }
            self.enclosing.truncate(depth);
            match op {
                Op::Break(label) | Op::Continue(label) => self.leave_loops_inside(Some(label)),
                Op::Return => {
                    self.leave_loops_inside(None);
                    self.use_all();
                }
                _ => {}
            }
            self.b.splice([Statement { op, location }]);
            own.into_iter().for_each(|own| self.gather(own));
        }
    }

    /// The step takes only innermost loops, but an outer one becomes that when those inside are unrolled. Outer loops of
    /// integers are still left alone: there the value can mislead the vectorising of work-items (random seed 183).
    fn is_at_risk(&self, statement: &Statement) -> bool {
        let is_float = |op: &Op| op.results().iter().any(|&result| self.b.type_of(result).is_float());
        let is_outer = || statement.op.blocks().any(|body| any_op(body, &mut |op| is_loop(op)));
        is_loop(&statement.op) && (!is_outer() || contains(statement, is_float))
    }

    fn leave_loops_inside(&mut self, target: Option<Label>) {
        let left = self.enclosing.iter().rev().take_while(|(label, _)| Some(*label) != target);
        Vec::from_iter(left.filter_map(|(_, own)| *own)).into_iter().for_each(|own| self.gather(own));
    }

    fn gather(&mut self, own: Variable) {
        let [all, own] = [self.all, own].map(|variable| self.b.get(variable));
        let all = self.b.binary(BinaryOp::Or, all, own);
        self.b.set(self.all, all);
    }

    /// A store that never happens, without which the compiler would drop the zeros.
    fn use_all(&mut self) {
        let (all, (memory, ty)) = (self.b.get(self.all), self.written);
        let never = self.b.test(CompareOp::Ne, all, 0);
        self.b.when(never, |b| {
            let [index, value] = [Type::U32, ty].map(|ty| b.expr(Expr::Constant(Constant::from_bits(ty, 0))));
            b.push(Op::Store { access: unchecked(memory, index), values: vec![value] });
        });
    }
}
