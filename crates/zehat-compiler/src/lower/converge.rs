//! Makes a whole group go through every barrier and collective, with the work-items that should not be there idle.
//!
//! No barrier is then under a branch, and a loop with one runs at least once and has one exit. That serves emulated
//! collectives that some sub-groups skip, votes after a jump that only part of a group takes, and PoCL, whose compiler
//! aborts on some of the other shapes.

use std::mem::take;

use zehat_ir::*;

use crate::edit::{Emit, can_speculate, contains, enclose, meeting};

/// The state of a work-item that is not idle. Any other names the place where it joins in again.
const ACTIVE: i128 = 0;
const RETURNED: i128 = 1;

fn after(label: Label) -> i128 {
    2 + 2 * label.index() as i128
}

fn next_iteration(label: Label) -> i128 {
    after(label) + 1
}

/// Whether a branch, or leaving after a fault, can skip a barrier or a collective.
pub(super) fn has_conditional_meeting(kernel: &Kernel, may_fault: bool) -> bool {
    let meets = |block: &Block| any_op(block, &mut |op| meeting(op).is_some());
    (may_fault && meets(&kernel.body))
        || any_op(&kernel.body, &mut |op| matches!(op, Op::If { .. }) && op.blocks().any(meets))
}

/// With `uniform`, a group is known to leave each loop that holds a barrier together, so it need not vote on that.
pub(super) fn converge(mut kernel: Kernel, uniform: bool) -> Kernel {
    let body = take(&mut kernel.body);
    let mut b = Builder::extend(kernel);
    let state = b.variable(Type::U32, Some("idle_until"));
    let mut pass = Converge { b, state, uniform };
    pass.block(body);
    pass.b.finish()
}

struct Converge {
    b: Builder,
    state: Variable,
    uniform: bool,
}

impl Converge {
    fn block(&mut self, block: Block) {
        let mut run = Block::new();
        for statement in block {
            if contains(&statement, |op| meeting(op).is_some()) {
                self.masked(take(&mut run));
                self.b.location = statement.location;
                self.shared(statement.op);
            } else if run.is_empty() && matches!(statement.op, Op::Let { expr, .. } if can_speculate(expr)) {
                self.b.splice([statement]);
            } else {
                run.push(statement);
            }
        }
        self.masked(run);
    }

    fn masked(&mut self, run: Block) {
        let state = self.state;
        let (block, reloads) = enclose(&mut self.b, run, |b, jump| match jump {
            Op::Break(label) => b.assign(state, after(label)),
            Op::Continue(label) => b.assign(state, next_iteration(label)),
            _ => b.assign(state, RETURNED),
        });
        let active = self.b.holds(state, ACTIVE);
        self.b.when(active, |b| b.push(block));
        self.b.splice(reloads);
    }

    fn shared(&mut self, op: Op) {
        match op {
            Op::If { condition, then, otherwise } => {
                let [second_arm, end] = [(); 2].map(|()| after(self.b.label()));
                self.idle_unless(condition, second_arm);
                self.block(then);
                self.change(ACTIVE, end);
                self.change(second_arm, ACTIVE);
                self.block(otherwise);
                self.change(end, ACTIVE);
            }
            Op::Block { label, body } => {
                self.block(body);
                self.change(after(label), ACTIVE);
            }
            Op::Loop { label, body } => {
                self.b.open();
                self.iterate(label, body);
            }
            Op::For { label, index, start, end, step, body, .. } => {
                let counter = self.b.variable(self.b.type_of(index), None);
                self.b.set(counter, start);
                self.b.open();
                self.b.push(Op::Let { result: index, expr: Expr::Get(counter) });
                let next = self.b.binary(BinaryOp::Add, index, step);
                self.b.set(counter, next);
                let more = self.b.compare(CompareOp::Lt, index, end);
                self.idle_unless(more, after(label));
                self.iterate(label, body);
            }
            meeting => self.b.push(meeting),
        }
    }

    /// Closes the open block as a loop that runs while any work-item of the group is in it.
    fn iterate(&mut self, label: Label, body: Block) {
        self.block(body);
        self.change(next_iteration(label), ACTIVE);
        let mut any = self.b.holds(self.state, ACTIVE);
        if !self.uniform {
            any = self.b.collective(Collective::Reduce(Scope::Group, Combine::Or), any);
        }
        let none = self.b.unary(UnaryOp::Not, any);
        self.b.when(none, |b| b.push(Op::Break(label)));
        let body = self.b.close();
        self.b.push(Op::Loop { label, body });
        self.change(after(label), ACTIVE);
    }

    fn idle_unless(&mut self, condition: Value, until: i128) {
        let leaves = self.b.unary(UnaryOp::Not, condition);
        self.b.open();
        self.change(ACTIVE, until);
        let then = self.b.close();
        self.b.push(Op::If { condition: leaves, then, otherwise: Block::new() });
    }

    fn change(&mut self, from: i128, to: i128) {
        let applies = self.b.holds(self.state, from);
        self.b.when(applies, |b| b.assign(self.state, to));
    }
}
