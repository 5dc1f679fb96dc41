//! Intel's GPU compiler merges loads from a read-only buffer that a whole thread shares, even if some are conditional.
//!
//! With 32-bit offsets into a buffer, as on Arc A, the merged load may then start before the buffer. Whether the rest of
//! it is still read is not documented. Indices that count down are kept apart.

use std::collections::HashSet;

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;
use crate::edit::{is_read_only, rewrite};
use crate::uniform;

pub(super) fn separate(kernel: Kernel) -> Kernel {
    let (flow, may_be_shared) = (Flow::of(&kernel), uniform::shareable(&kernel));
    let mut indices = HashSet::new();
    walk(&kernel.body, &mut |statement| {
        if let Op::Load { access, .. } = statement.op
            && let storage @ Storage::Buffer { .. } = &kernel.memories[access.memory].storage
            && is_read_only(storage)
            && may_be_shared(access.index)
            && counts_down(&flow, access.index, 8)
        {
            indices.insert(access.index);
        }
    });
    rewrite(kernel, |b, mut op| {
        if let Op::Load { access, .. } = &mut op
            && indices.contains(&access.index)
        {
            // A sum would leave the distance between two indices known.
            let zero = unknown::zero(b, b.type_of(access.index));
            access.index = b.binary(BinaryOp::Xor, access.index, zero);
        }
        b.push(op);
    })
}

fn counts_down(flow: &Flow, index: Value, depth: u32) -> bool {
    let is_negative = |value| flow.constant(value).is_some_and(|it| it.bits() >> (it.ty().bits() - 1) != 0);
    match flow.expression(index) {
        Some(Expr::Binary(BinaryOp::Sub, _, less)) if flow.is_foldable(less) => true,
        Some(Expr::Binary(BinaryOp::Add | BinaryOp::Mul, _, by)) if is_negative(by) => true,
        Some(Expr::Unary(UnaryOp::Not | UnaryOp::Neg, operand)) => flow.is_foldable(operand),
        Some(
            expr @ (Expr::Cast(..) | Expr::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl, ..)),
        ) => depth > 0 && expr.operands().any(|operand| counts_down(flow, operand, depth - 1)),
        _ => false,
    }
}
