//! Intel's GPU compiler reads a constant lane straight from its register. It forgets the lane when it packs that value's
//! low byte with three others, and misplaces it in the steps of 64-bit arithmetic. At 32 lanes it may give the upper half
//! of the sub-group a lane of their own half.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let flow = Flow::of(&kernel);
    let ends = flow.expressions.values().filter_map(|&expr| match expr {
        Expr::Cast(ty, word) if ty.bits() == 8 || ty.is_int() && ty.bits() == 64 => Some(word),
        Expr::Binary(BinaryOp::And | BinaryOp::Shl, word, other) if flow.is_foldable(other) => Some(word),
        _ => None,
    });
    // A shift of an unrolled loop may be by nothing.
    let taken_apart = flow.upstream(ends, |expr| match expr {
        Expr::Binary(BinaryOp::Shr, word, count) if flow.may_fold_to_zero(count) => vec![word],
        _ => flow.kept_operands(expr),
    });
    let mut hidden = std::collections::HashSet::new();
    walk(&kernel.body, &mut |statement| {
        if let Op::Collective { result, op: Collective::Shuffle(lane), .. } = statement.op
            && flow.is_foldable(lane)
            && (kernel.attributes.sub_group == Some(32) || taken_apart.contains(&result))
        {
            hidden.insert(result);
        }
    });
    unknown::disguise(kernel, |value| hidden.contains(&value))
}
