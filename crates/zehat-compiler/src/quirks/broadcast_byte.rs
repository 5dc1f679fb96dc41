//! Intel's GPU compiler reads a constant lane straight from its register, and forgets the lane when it packs that
//! value's low byte with three others.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let flow = Flow::of(&kernel);
    let ends = flow.expressions.values().filter_map(|&expr| match expr {
        Expr::Cast(ty, word) if ty.bits() == 8 => Some(word),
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
            && taken_apart.contains(&result)
        {
            hidden.insert(result);
        }
    });
    unknown::disguise(kernel, |value| hidden.contains(&value))
}
