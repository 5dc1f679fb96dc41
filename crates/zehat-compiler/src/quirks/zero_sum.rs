//! Intel's GPU compiler tests `a + b == 0` as `a == -b`, with a minus sign on the source. That is false when both are
//! the least signed value of their size.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let flow = Flow::of(&kernel);
    // With a constant term, the compiler works out the negation itself.
    let is_sum = |value| match flow.expression(value) {
        Some(Expr::Binary(BinaryOp::Add, a, b)) => [a, b].into_iter().all(|term| flow.constant(term).is_none()),
        _ => false,
    };
    let sums = flow
        .downstream(flow.expressions.keys().copied().filter(|&value| is_sum(value)), |expr| flow.kept_operands(expr));
    let may_be = |value, wanted| flow.constant(value).map_or(flow.is_foldable(value), |it| it.int() == wanted);
    let places = flow.operands_where(|expr| match expr {
        Expr::Compare(op, a, b) if flow.type_of(a).is_int() => {
            // Without a sign, `x > 0` and `x < 1` are such tests too.
            let (is_equality, is_unsigned) =
                (matches!(op, CompareOp::Eq | CompareOp::Ne), !flow.type_of(a).is_signed());
            let is_zero =
                |it| (is_equality || is_unsigned) && may_be(it, 0) || is_unsigned && !is_equality && may_be(it, 1);
            [(a, b), (b, a)].into_iter().find(|&(sum, zero)| sums.contains(&sum) && is_zero(zero)).map(|(_, zero)| zero)
        }
        _ => None,
    });
    unknown::disguise_operands(kernel, &places)
}
