//! Makes PoCL build a kernel that has barriers by its continuation-based method. That includes any with a loop, in
//! which it may put barriers of its own.
//!
//! Its default method gives wrong results for many such kernels, and no build option selects the other. But it turns to
//! that one by itself for a barrier in an outermost loop with two exits, so the kernel gets such a loop, which never runs.

use zehat_ir::*;

use super::unknown;
use crate::edit::{Emit, prepend};

pub(super) fn choose_continuations(kernel: Kernel) -> Kernel {
    if !any_op(&kernel.body, &mut |op| matches!(op, Op::Barrier | Op::Loop { .. } | Op::For { .. })) {
        return kernel;
    }
    prepend(kernel, |b| {
        let (zero, label, left) = (unknown::zero(b, Type::U32), b.label(), b.variable(Type::U32, Some("never")));
        b.set(left, zero);
        // With a barrier between them, the exits cannot be merged.
        let body = b.block(|b| {
            for _ in 0..2 {
                b.push(Op::Barrier);
                let bits = b.get(left);
                let bits = b.with(BinaryOp::Shr, bits, 1);
                b.set(left, bits);
                let done = b.holds(left, 0);
                b.when(done, |b| b.push(Op::Break(label)));
            }
        });
        let never = b.test(CompareOp::Ne, zero, 0);
        b.when(never, |b| b.push(Op::Loop { label, body }));
    })
}
