//! A float is converted before the choice that saturates it. If Intel's GPU compiler finds that it is a constant out of
//! range, it may drop the path on which the result is used, although the choice never takes it.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;
use crate::edit::rewrite;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let flow = Flow::of(&kernel);
    let mut hidden = Vec::new();
    for &expr in flow.expressions.values() {
        let Expr::Cast(to, from) = expr else { continue };
        if to.is_int() && flow.type_of(from).is_float() {
            let limit = 2f64.powi(to.bits() as i32 - i32::from(to.is_signed()));
            let range = if to.is_signed() { -limit } else { 0.0 }..limit;
            let is_outside = |value| flow.constant(value).is_some_and(|constant| !range.contains(&constant.float()));
            let mut sources = flow.upstream([from], |_| Vec::new()).into_iter();
            if sources.any(is_outside) {
                hidden.push(expr);
            }
        }
    }
    rewrite(kernel, |b, mut op| {
        if let Op::Let { expr, .. } = &mut op
            && hidden.contains(expr)
        {
            *expr = expr.map_operands(|from| unknown::copy(b, from, 2));
        }
        b.push(op);
    })
}
