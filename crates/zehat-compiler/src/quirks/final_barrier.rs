//! Ends a kernel that has barriers with one more.
//!
//! Leaving after a fault makes the later barriers conditional. If no barrier follows the code after the last of them,
//! PoCL 6 can take a branch in that code for the one that picks the barrier, and send every work-item the way that the
//! first one went, past its guards.

use std::mem::take;

use zehat_ir::*;

use crate::edit::meeting;

pub(super) fn close_with_barrier(mut kernel: Kernel) -> Kernel {
    if !any_op(&kernel.body, &mut |op| meeting(op).is_some()) {
        return kernel;
    }
    let mut body = take(&mut kernel.body);
    let mut b = Builder::extend(kernel);
    let label = b.label();
    walk_mut(&mut body, &mut |statement| {
        if statement.op == Op::Return {
            statement.op = Op::Break(label);
        }
    });
    b.push(Op::Block { label, body });
    b.push(Op::Barrier);
    b.finish()
}
