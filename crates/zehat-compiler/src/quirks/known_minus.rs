//! Where 64-bit integers are emulated, Intel's GPU compiler converts one to a float by way of its size. If it knows that
//! the integer is negative, it takes that size for a negation, and moves the minus sign past an unsigned conversion.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;
use crate::edit::rewrite;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let flow = Flow::of(&kernel);
    // What is widened from a signed type is converted as that.
    let is_narrow = |value| matches!(flow.expression(value), Some(Expr::Cast(_, from)) if flow.type_of(from).is_int() && flow.type_of(from).bits() < 64);
    let converted = Vec::from_iter(flow.expressions.iter().filter_map(|(&result, &expr)| match expr {
        Expr::Cast(to, from) if to.is_float() && flow.type_of(from) == Type::I64 && !is_narrow(from) => Some(result),
        _ => None,
    }));
    rewrite(kernel, |b, mut op| {
        if let Op::Let { result, expr: Expr::Cast(_, from) } = &mut op
            && converted.contains(result)
        {
            *from = unknown::copy(b, *from, 0);
        }
        b.push(op);
    })
}
