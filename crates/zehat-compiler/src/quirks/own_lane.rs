//! Intel's GPU compiler makes a plain copy of a shuffle from the work-item's own lane. At 32 lanes of narrow registers it
//! writes all of them even if it has room for one shared value only, and so destroys what lies behind that.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;
use crate::edit::rewrite;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    if kernel.attributes.sub_group != Some(32) {
        return kernel;
    }
    let flow = Flow::of(&kernel);
    let mut own = Vec::new();
    walk(&kernel.body, &mut |statement| {
        if let Op::Collective { result, op: Collective::Shuffle(lane), .. } = statement.op
            && may_be_own(&flow, lane)
        {
            own.push(result);
        }
    });
    rewrite(kernel, |b, mut op| {
        if let Op::Collective { result, op: Collective::Shuffle(lane), .. } = &mut op
            && own.contains(result)
        {
            *lane = unknown::copy(b, *lane, 0);
        }
        b.push(op);
    })
}

fn may_be_own(flow: &Flow, lane: Value) -> bool {
    let moves = |by| flow.constant(by).is_some_and(|it| it.bits() % 32 != 0);
    let origins = flow.upstream([lane], |expr| match expr {
        // The steps of reductions and scans.
        Expr::Binary(BinaryOp::Xor | BinaryOp::Sub, _, by) if moves(by) => Vec::new(),
        _ => flow.kept_operands(expr),
    });
    origins.into_iter().any(|value| flow.expression(value) == Some(Expr::Builtin(Builtin::Lane)))
}
