//! Intel's GPU compiler makes a choice of `x` or a zero by masking `x`, even if that zero is -0.0. It also makes such
//! a choice itself, when it moves a negation or a product into the arms of one.

use std::collections::HashSet;

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    if kernel.attributes.fast_math {
        return kernel;
    }
    let flow = Flow::of(&kernel);
    let is_flag =
        |value| matches!(flow.expression(value), Some(Expr::Cast(_, from)) if flow.type_of(from) == Type::Bool);
    let values = || flow.expressions.keys().copied();
    let is_choice = |&value: &Value| is_flag(value) || flow.is_copy(value) && flow.is_foldable(value);
    let choices = flow.downstream(values().filter(is_choice), |expr| {
        let unknown = Vec::from_iter(expr.operands().filter(|&operand| flow.constant(operand).is_none()));
        if unknown.len() == 1 { unknown } else { Vec::new() }
    });
    let is_not_positive = |value| flow.constant(value).is_some_and(|it| it.ty().is_float() && it.float() <= 0.0);
    let places = flow.operands_where(|expr| match expr {
        Expr::Unary(UnaryOp::Neg, x) => Some(x).filter(|x| flow.type_of(*x).is_float() && choices.contains(x)),
        Expr::Binary(BinaryOp::Mul | BinaryOp::Div | BinaryOp::CopySign, a, b) => [(a, b), (b, a)]
            .into_iter()
            .find(|(x, factor)| choices.contains(x) && is_not_positive(*factor))
            .map(|it| it.1),
        _ => None,
    });
    let is_minus_zero = |&value: &Value| {
        is_not_positive(value) && flow.constant(value).is_some_and(|it| it.float() == 0.0 && it.bits() != 0)
    };
    let arms = flow.upstream(values().filter(|&value| flow.is_copy(value)), |_| Vec::new());
    let written: HashSet<_> = arms.into_iter().filter(is_minus_zero).collect();
    unknown::disguise(unknown::disguise_operands(kernel, &places), |value| written.contains(&value))
}
