//! Intel's GPU compiler takes `0.0 - x` for `-x`, which is -0.0 when `x` is 0.0. It also makes that of `0.0 + -x`.
//!
//! The zero is hidden where it is made, so that a loop which subtracts from it pays nothing in each iteration.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    if kernel.attributes.fast_math {
        return kernel;
    }
    let flow = Flow::of(&kernel);
    let ends = flow.expressions.values().flat_map(|&expr| match expr {
        // `-x - -0.0` is a sum too.
        Expr::Binary(BinaryOp::Sub, x, zero) if may_be_negation(&flow, x) => vec![x, zero],
        Expr::Binary(BinaryOp::Sub, zero, _) => vec![zero],
        Expr::Binary(BinaryOp::Add, a, b) => {
            [(a, b), (b, a)].into_iter().filter(|&(_, x)| may_be_negation(&flow, x)).map(|(zero, _)| zero).collect()
        }
        Expr::MulAdd(a, b, zero) if is_negative(&flow, a) || is_negative(&flow, b) => vec![zero],
        _ => Vec::new(),
    });
    let mut zeros = flow.upstream(ends.filter(|&end| flow.type_of(end).is_float()), |_| Vec::new());
    let may_be_zero =
        |value| flow.constant(value).map_or(flow.is_foldable(value), |it| it.ty().is_float() && it.float() == 0.0);
    zeros.retain(|&value| may_be_zero(value) && !flow.is_copy(value));
    // What is computed from other floats cannot be folded once those are hidden.
    let inputs = |expr: Expr| {
        let is_input = |&operand: &Value| flow.type_of(operand).is_float() && flow.constant(operand).is_none();
        Vec::from_iter(expr.operands().filter(is_input).filter(|_| expr.operands().all(|it| flow.is_foldable(it))))
    };
    let mut hidden = flow.upstream(zeros, inputs);
    let is_origin = |value| flow.expression(value).is_none_or(|expr| inputs(expr).is_empty());
    hidden.retain(|&value| flow.is_foldable(value) && !flow.is_copy(value) && is_origin(value));
    unknown::disguise(kernel, |value| hidden.contains(&value))
}

fn is_negative(flow: &Flow, value: Value) -> bool {
    flow.constant(value).is_some_and(|constant| constant.ty().is_float() && constant.float() < 0.0)
}

fn may_be_negation(flow: &Flow, value: Value) -> bool {
    let mut open = vec![value];
    // The compiler moves a minus sign out of a product, but not far.
    for _ in 0..16 {
        match open.pop().and_then(|value| flow.expression(value)) {
            Some(Expr::Unary(UnaryOp::Neg, _) | Expr::Binary(BinaryOp::CopySign, ..)) => return true,
            Some(Expr::Binary(BinaryOp::Mul | BinaryOp::Div, a, b)) if is_negative(flow, a) || is_negative(flow, b) => {
                return true;
            }
            Some(
                Expr::Binary(BinaryOp::Mul | BinaryOp::Div | BinaryOp::Min | BinaryOp::Max, a, b)
                | Expr::Select { then: a, otherwise: b, .. },
            ) => open.extend([a, b]),
            Some(Expr::Binary(BinaryOp::Sub, zero, _)) if flow.is_foldable(zero) => return true,
            Some(Expr::Cast(_, from)) => open.push(from),
            _ => {}
        }
    }
    false
}
