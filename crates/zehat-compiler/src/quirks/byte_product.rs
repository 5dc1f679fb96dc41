//! Intel's GPU compiler lets a product of bytes test itself against zero, and then gives that product 16 bits.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    use BinaryOp::*;
    let flow = Flow::of(&kernel);
    let tested = flow.expressions.values().flat_map(|&expr| match expr {
        Expr::Compare(_, a, b) | Expr::Binary(Div | Rem | Min | Max, a, b) => vec![a, b],
        Expr::Unary(UnaryOp::Abs, value) => vec![value],
        _ => Vec::new(),
    });
    // A wider product that is cut to a byte is made as one of bytes, and the other terms of a sum may be zero.
    let is_product = |value| {
        let made = flow.upstream([value], |expr| match expr {
            Expr::Cast(_, from) if flow.type_of(from).is_int() => vec![from],
            Expr::Binary(Add, a, b) => vec![a, b],
            _ => Vec::new(),
        });
        made.into_iter().any(|it| matches!(flow.expression(it), Some(Expr::Binary(Mul, ..))))
    };
    let mut hidden = flow.upstream(tested, |expr| flow.kept_operands(expr));
    hidden.retain(|&value| flow.type_of(value).bits() == 8 && !flow.is_copy(value) && is_product(value));
    unknown::disguise(kernel, |value| hidden.contains(&value))
}
