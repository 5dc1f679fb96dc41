//! Faults of Debian 12's compiler for Intel's GPUs. It is not known which release mended each, so all get the workarounds.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

/// It makes `if a < b { a } else { b }` the instruction for the least of two floats, which prefers a number to a NaN.
pub(super) fn hide_least(kernel: Kernel) -> Kernel {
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

/// It knows `((x - 1) & !x).count_ones()` for the trailing zeros, and for under 32 bits then emits nothing.
pub(super) fn hide_trailing_zeros(kernel: Kernel) -> Kernel {
    let flow = Flow::of(&kernel);
    let is_mask = |value| match flow.expression(value) {
        Some(Expr::Cast(_, from)) => {
            matches!(flow.expression(from), Some(Expr::Binary(BinaryOp::And | BinaryOp::Or, ..)))
        }
        other => matches!(other, Some(Expr::Binary(BinaryOp::And | BinaryOp::Or, ..))),
    };
    let places = flow.operands_where(|expr| match expr {
        Expr::Unary(UnaryOp::CountOnes, mask) if flow.type_of(mask).bits() < 32 && is_mask(mask) => Some(mask),
        _ => None,
    });
    unknown::disguise_operands(kernel, &places)
}
