//! Debian 12's GPU compiler recognises a count of trailing zeros, and then emits nothing for it. It also loses the sign
//! of a zero in some functions, and in a choice between a float and a sum with it.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;
use crate::edit::{Emit, rewrite};

pub(super) fn avoid(kernel: Kernel) -> Kernel {
    let kernel = hide_least(kernel);
    let (flow, is_exact) = (Flow::of(&kernel), !kernel.attributes.fast_math);
    let is_sum_with =
        |sum, term| matches!(flow.expression(sum), Some(Expr::Binary(BinaryOp::Add, a, b)) if a == term || b == term);
    let hidden = Vec::from_iter(flow.expressions.values().filter_map(|&expr| {
        match expr {
            Expr::Unary(UnaryOp::CountOnes, mut bits) => {
                while let Some(Expr::Cast(_, from)) = flow.expression(bits) {
                    bits = from;
                }
                matches!(flow.expression(bits), Some(Expr::Binary(BinaryOp::And, ..))).then_some(bits)
            }
            Expr::Select { then, otherwise, .. } if is_exact && flow.type_of(then).is_float() => {
                [(then, otherwise), (otherwise, then)]
                    .into_iter()
                    .find(|&(sum, term)| is_sum_with(sum, term))
                    .map(|it| it.0)
            }
            _ => None,
        }
    }));
    rewrite(unknown::disguise(kernel, |value| hidden.contains(&value)), |b, op| match op {
        // Each result has the sign of its first argument.
        Op::Let {
            result,
            expr: expr @ (Expr::Unary(UnaryOp::Round | UnaryOp::Atan, x) | Expr::Binary(BinaryOp::Atan2, x, _)),
        } if is_exact => {
            let size = b.expr(expr);
            let restored = b.binary(BinaryOp::CopySign, size, x);
            b.alias(result, restored);
        }
        _ => b.push(op),
    })
}

/// It also makes `if a < b { a } else { b }` the instruction for the least of two floats, which prefers a number to a NaN.
fn hide_least(kernel: Kernel) -> Kernel {
    if kernel.attributes.fast_math {
        return kernel;
    }
    let flow = Flow::of(&kernel);
    let compared = |expr: &Expr| {
        let Expr::Select { condition, then, otherwise } = *expr else { return None };
        let Expr::Compare(op, a, b) = flow.expression(condition)? else { return None };
        let is_extreme = !matches!(op, CompareOp::Eq | CompareOp::Ne) && [[a, b], [b, a]].contains(&[then, otherwise]);
        // A hidden constant costs nothing for each work-item.
        (is_extreme && flow.type_of(a).is_float()).then(|| (condition, if flow.constant(a).is_some() { a } else { b }))
    };
    let places = flow.expressions.values().filter_map(compared).collect();
    unknown::disguise_operands(kernel, &places)
}
