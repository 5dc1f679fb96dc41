//! Intel's GPU compiler knows two choices between floats, and makes each a modifier that means something else. A clamp
//! to 0..=1 becomes saturation, which makes 0.0 of NaN and of -0.0. A choice between `x` and `-x` by the sign of `x`
//! becomes its size, whichever zero was chosen.
//!
//! The constant that it compares with is hidden, which costs nothing for each work-item.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

/// The operands of a float's comparison by order, or of its least or greatest, in both orders.
fn bounds(flow: &Flow, expr: Expr) -> Vec<(Value, Value)> {
    use CompareOp::*;
    match expr {
        Expr::Compare(Lt | Le | Gt | Ge, a, b) | Expr::Binary(BinaryOp::Min | BinaryOp::Max, a, b)
            if flow.type_of(a).is_float() =>
        {
            vec![(a, b), (b, a)]
        }
        _ => Vec::new(),
    }
}

/// The operands that the result may be.
fn chosen(expr: Expr) -> Vec<Value> {
    if let Expr::Binary(BinaryOp::Min | BinaryOp::Max, a, b) = expr { vec![a, b] } else { Vec::new() }
}

pub(super) fn hide_saturation(kernel: Kernel) -> Kernel {
    if kernel.attributes.fast_math {
        return kernel;
    }
    let flow = Flow::of(&kernel);
    let all = flow.expressions.values().flat_map(|&expr| bounds(&flow, expr));
    let floored = flow.upstream(all.filter(|&(_, zero)| flow.may_be_float(zero, 0.0)).map(|(value, _)| value), chosen);
    let floored = flow.downstream(floored.into_iter().filter(|&value| flow.constant(value).is_none()), chosen);
    // `x.max(0.0).min(1.0)` is what saturation gives.
    let is_exact = |expr, value| {
        matches!(
            (expr, flow.expression(value)),
            (Expr::Binary(BinaryOp::Min, ..), Some(Expr::Binary(BinaryOp::Max, ..)))
        )
    };
    let places = flow.operands_where(|expr| {
        let is_clamp = |&(value, one): &(Value, Value)| {
            floored.contains(&value) && flow.may_be_float(one, 1.0) && !is_exact(expr, value)
        };
        bounds(&flow, expr).into_iter().find(is_clamp).map(|(_, one)| one)
    });
    unknown::disguise_operands(kernel, &places)
}

pub(super) fn hide_size(kernel: Kernel) -> Kernel {
    if kernel.attributes.fast_math {
        return kernel;
    }
    let flow = Flow::of(&kernel);
    let pairs = flow.operands_where(|expr| flow.negated_float(expr));
    let mirrored = flow.downstream(pairs.into_iter().flat_map(<[_; 2]>::from), |_| Vec::new());
    let places = flow.operands_where(|expr| {
        // `x < -x` is a test of the sign too.
        let is_zero = |value| flow.may_be_float(value, 0.0) || mirrored.contains(&value);
        let is_sign = |&(value, zero): &(Value, Value)| mirrored.contains(&value) && is_zero(zero);
        bounds(&flow, expr)
            .into_iter()
            .find(is_sign)
            .map(|(_, zero)| zero)
            .filter(|_| matches!(expr, Expr::Compare(..)))
    });
    unknown::disguise_operands(kernel, &places)
}
