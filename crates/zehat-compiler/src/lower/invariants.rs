//! Takes out of loops what each iteration would compute alike.

use std::collections::HashSet;

use zehat_ir::*;

use crate::edit::{Emit, can_speculate, meeting, rewrite};

/// A value that outlives a barrier is kept in memory, so loops that have one stay as they are.
pub(super) fn hoist(kernel: Kernel) -> Kernel {
    rewrite(kernel, |b, mut op| {
        let counter = op.results().first().copied();
        if let Op::Loop { body, .. } | Op::For { body, .. } = &mut op
            && !any_op(body, &mut |op| meeting(op).is_some())
        {
            extract(b, counter, body);
        }
        b.push(op);
    })
}

/// Moves the invariants of a loop's body to `b`, and returns the values that may differ between iterations.
pub(super) fn extract(b: &mut Builder, counter: Option<Value>, body: &mut Block) -> HashSet<Value> {
    let mut varying = HashSet::from_iter(counter);
    b.splice(body.extract_if(.., |Statement { op, .. }| {
        let fixed = matches!(*op, Op::Let { expr, .. } if can_speculate(expr) && !matches!(expr, Expr::Get(_)))
            && !op.operands().iter().any(|operand| varying.contains(operand));
        varying.extend(op.results().iter().filter(|_| !fixed));
        fixed
    }));
    varying
}
