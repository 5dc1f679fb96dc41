//! Hides the indices of private arrays from Intel's CPU compiler.
//!
//! Its vectoriser interleaves the arrays of neighbouring work-items, and forgets that where an address is a choice
//! between constant ones.

use std::collections::HashSet;

use zehat_ir::*;

use super::unknown;
use crate::edit::rewrite;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    // An array whose indices all become constants when its loops are unrolled can still go into registers.
    let (mut counted, mut in_memory) = (HashSet::new(), HashSet::new());
    walk(&kernel.body, &mut |Statement { op, .. }| match *op {
        Op::For { index, .. } => _ = counted.insert(index),
        Op::Let { result, expr: expr @ (Expr::Constant(_) | Expr::Binary(..) | Expr::Cast(..)) } => {
            counted.extend(expr.operands().all(|operand| counted.contains(&operand)).then_some(result));
        }
        _ => in_memory.extend(op.access().filter(|it| !counted.contains(&it.index)).map(|access| access.memory)),
    });
    in_memory.retain(|&memory| matches!(kernel.memories[memory].storage, Storage::Private { .. }));
    rewrite(kernel, |b, mut op| {
        if let Some(access) = op.access_mut().filter(|access| in_memory.contains(&access.memory)) {
            let zero = unknown::zero(b, b.type_of(access.index));
            access.index = b.binary(BinaryOp::Xor, access.index, zero);
        }
        b.push(op);
    })
}
