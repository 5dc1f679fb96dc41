//! Intel's GPU compiler may count the iterations of a loop in as few bits as a mask leaves, such as three. It then takes
//! the minimum of two such numbers without clearing the bits above them.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    use BinaryOp::*;
    let flow = Flow::of(&kernel);
    let mut bounds = Vec::new();
    walk(&kernel.body, &mut |statement| {
        if let Op::For { start, end, .. } = statement.op {
            bounds.extend([start, end]);
        }
    });
    let terms = |expr| match expr {
        Expr::Cast(_, from) => vec![from],
        Expr::Binary(Add | Sub | Min | Max, a, b) => vec![a, b],
        _ => Vec::new(),
    };
    let mut limited = flow.upstream(bounds, terms);
    limited.retain(|&value| matches!(flow.expression(value), Some(Expr::Binary(Min, ..))));
    let is_odd_width = |modulus: u64| modulus.is_power_of_two() && ![0, 8, 16, 32].contains(&modulus.ilog2());
    let mut hidden = flow.upstream(limited, terms);
    hidden.retain(|&value| match flow.expression(value) {
        Some(Expr::Binary(And, _, mask)) => {
            flow.constant(mask).is_some_and(|it| is_odd_width(it.bits().wrapping_add(1)))
        }
        Some(Expr::Binary(Rem, _, by)) => flow.constant(by).is_some_and(|it| is_odd_width(it.bits())),
        _ => false,
    });
    unknown::disguise(kernel, |value| hidden.contains(&value))
}
