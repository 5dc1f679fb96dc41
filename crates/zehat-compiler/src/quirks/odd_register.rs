//! At 32 lanes, Intel's GPU compiler widens a `bool` to 64 bits through two registers that it does not align. They may
//! overlap a value that only the lanes of another branch still need, and destroy it.
//!
//! The compiler makes such widenings itself, of choices and in its division, so the kernel is built for 16 lanes.

use zehat_ir::*;

use super::flow::Flow;
use crate::uniform;

pub(super) fn narrow(mut kernel: Kernel) -> Kernel {
    let (flow, varies) = (Flow::of(&kernel), uniform::varying(&kernel));
    let is_long = |value| flow.type_of(value).is_int() && flow.type_of(value).bits() == 64;
    let widens = any_op(&kernel.body, &mut |op| match *op {
        Op::Let { result, expr } if is_long(result) && varies(result) => match expr {
            Expr::Cast(_, from) => flow.type_of(from) == Type::Bool || is_choice(&flow, from, 4),
            Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, by) => {
                !flow.constant(by).is_some_and(|it| it.bits().is_power_of_two())
            }
            Expr::Binary(BinaryOp::Min | BinaryOp::Max | BinaryOp::MulHigh, ..) | Expr::Select { .. } => true,
            // A choice between zero and an unknown value, such as what a fault reports, is no widened `bool`.
            Expr::Get(_) => flow
                .sources(result)
                .any(|source| flow.is_foldable(source) && flow.constant(source).is_none_or(|it| it.bits() != 0)),
            _ => false,
        },
        _ => false,
    });
    // Lanes that leave the kernel keep nothing.
    let is_exit = |arm: &Block| arm.last().is_some_and(|last| last.op == Op::Return);
    let diverges = any_op(&kernel.body, &mut |op| match op {
        Op::If { condition, then, otherwise } => varies(*condition) && !is_exit(then) && !is_exit(otherwise),
        Op::For { start, end, step, .. } => [start, end, step].into_iter().any(|&bound| varies(bound)),
        _ => false,
    });
    if widens && diverges {
        kernel.attributes.sub_group.get_or_insert(16);
    }
    kernel
}

/// Whether a narrower value may turn out to be a `bool` in disguise.
fn is_choice(flow: &Flow, value: Value, depth: u32) -> bool {
    match flow.expression(value) {
        Some(Expr::Cast(_, from)) => flow.type_of(from) == Type::Bool || depth > 0 && is_choice(flow, from, depth - 1),
        Some(Expr::Select { then, otherwise, .. }) => flow.is_foldable(then) && flow.is_foldable(otherwise),
        Some(Expr::Binary(BinaryOp::Min, _, most)) => flow.constant(most).is_some_and(|it| it.bits() == 1),
        _ => false,
    }
}
