//! Intel's GPU compiler turns an integer negation into a minus sign on a source of the instruction that uses it.
//!
//! A rotation drops that sign. Elsewhere the hardware may apply it with a bit to spare, so that `-MIN` is positive in a
//! comparison, a right shift or a conversion. Sums, products and logic keep only the low bits, and are left alone.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let flow = Flow::of(&kernel);
    let upstream = |ends: fn(&Flow, Expr) -> Vec<Value>| {
        flow.upstream(flow.expressions.values().flat_map(|&expr| ends(&flow, expr)), |expr| carriers(&flow, expr))
    };
    let is_negation = |value| flow.type_of(value).is_int() && may_be_negation(&flow, value);
    let mut hidden = upstream(sensitive_operands);
    hidden.retain(|&value| is_negation(value));
    let may_have_sign = |&value: &Value| is_negation(value) || may_be_flag(&flow, value) || is_divided(&flow, value);
    hidden.extend(upstream(rotation_operands).into_iter().filter(may_have_sign));
    unknown::disguise(kernel, |value| hidden.contains(&value))
}

/// The operands whose minus sign the compiler may move to the result.
fn carriers(flow: &Flow, expr: Expr) -> Vec<Value> {
    match expr {
        Expr::Binary(BinaryOp::Mul, a, b) if flow.type_of(a).is_int() => vec![a, b],
        Expr::Binary(BinaryOp::Add, a, b) if may_be_negation(flow, a) && may_be_negation(flow, b) => vec![a, b],
        Expr::Binary(BinaryOp::Sub | BinaryOp::Shl, a, _) if may_be_negation(flow, a) => {
            [flow.kept_operands(expr), vec![a]].concat()
        }
        _ => flow.kept_operands(expr),
    }
}

/// The compiler makes 1 of `true` by negating a mask.
fn may_be_flag(flow: &Flow, value: Value) -> bool {
    let is_one = |value| flow.constant(value).is_some_and(|constant| constant.bits() == 1);
    flow.type_of(value).is_int()
        && match flow.expression(value) {
            Some(Expr::Cast(_, from)) => flow.type_of(from) == Type::Bool,
            Some(Expr::Binary(BinaryOp::Min, _, most)) => is_one(most),
            Some(Expr::Select { then, otherwise, .. }) => flow.is_foldable(then) && flow.is_foldable(otherwise),
            Some(Expr::Get(_)) => flow.sources(value).any(is_one),
            _ => false,
        }
}

/// A signed quotient or remainder is made from sizes, and then negated if the compiler knows the signs.
fn is_divided(flow: &Flow, value: Value) -> bool {
    flow.type_of(value).is_signed()
        && matches!(flow.expression(value), Some(Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..)))
}

fn may_be_negation(flow: &Flow, value: Value) -> bool {
    use BinaryOp::*;
    let is_minus_power = |factor: Value| match flow.constant(factor) {
        Some(constant) => (constant.bits().wrapping_neg() & constant.ty().mask()).is_power_of_two(),
        None => false,
    };
    let is_not = |value| matches!(flow.expression(value), Some(Expr::Unary(UnaryOp::Not, _)));
    // A negated `bool`, the usual way to a mask, is never the least integer.
    let is_flag =
        |value| matches!(flow.expression(value), Some(Expr::Cast(_, from)) if flow.type_of(from) == Type::Bool);
    match flow.expression(value) {
        _ if flow.may_cancel(value) => true,
        Some(Expr::Unary(UnaryOp::Neg, x)) => !is_flag(x),
        Some(Expr::Binary(Sub, zero, x)) => flow.may_fold_to_zero(zero) && !is_flag(x) && flow.constant(x).is_none(),
        Some(Expr::Binary(Mul | Div, a, b)) => is_minus_power(a) || is_minus_power(b),
        // `!x + 1` and `!(x - 1)`.
        Some(Expr::Binary(Add, a, b)) => is_not(a) && flow.is_foldable(b) || is_not(b) && flow.is_foldable(a),
        Some(Expr::Unary(UnaryOp::Not, x)) => {
            matches!(flow.expression(x), Some(Expr::Binary(Add | Sub, _, one)) if flow.is_foldable(one))
        }
        _ => false,
    }
}

fn sensitive_operands(flow: &Flow, expr: Expr) -> Vec<Value> {
    use BinaryOp::*;
    match expr {
        Expr::Cast(ty, from) if ty.is_float() || ty.bits() > flow.type_of(from).bits() => vec![from],
        Expr::Binary(Shr, value, _) | Expr::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros, value) => vec![value],
        Expr::Compare(_, a, b) | Expr::Binary(Div | Rem | Min | Max | MulHigh, a, b) => vec![a, b],
        _ => Vec::new(),
    }
}

fn rotation_operands(flow: &Flow, expr: Expr) -> Vec<Value> {
    let Expr::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add, a, b) = expr else { return Vec::new() };
    rotation(flow, a, b).or_else(|| rotation(flow, b, a)).unwrap_or_default()
}

/// What may become the value and the count of a rotation, if `left` and `right` are such shifts.
fn rotation(flow: &Flow, left: Value, right: Value) -> Option<Vec<Value>> {
    let bare = |mut value| loop {
        match flow.expression(value) {
            Some(Expr::Cast(_, inner)) => value = inner,
            Some(Expr::Binary(BinaryOp::And, inner, mask)) if flow.constant(mask).is_some() => value = inner,
            _ => break value,
        }
    };
    let (Expr::Binary(BinaryOp::Shl, value, up), Expr::Binary(BinaryOp::Shr, _, down)) =
        (flow.expression(bare(left))?, flow.expression(bare(right))?)
    else {
        return None;
    };
    // In the usual spelling of a left rotation, the negation is what the compiler knows it by.
    let is_usual =
        matches!(flow.expression(bare(down)), Some(Expr::Unary(UnaryOp::Neg, count)) if bare(count) == bare(up));
    Some(if is_usual { vec![value, up] } else { vec![value, up, down] })
}
