//! Intel's GPU compiler reverses the bytes of a value one at a time, even if the result has the same register. It may if
//! both are values of one variable, so the variable is given a copy.

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;

pub(super) fn hide(kernel: Kernel) -> Kernel {
    let flow = Flow::of(&kernel);
    let mut assigned = Vec::new();
    walk(&kernel.body, &mut |statement| match &statement.op {
        &Op::Set { value, .. } => assigned.push(value),
        Op::Store { access, values } if matches!(kernel.memories[access.memory].storage, Storage::Private { .. }) => {
            assigned.extend(values);
        }
        _ => {}
    });
    let mut hidden = flow.upstream(assigned, |_| Vec::new());
    hidden.retain(|&value| {
        let needed = match flow.type_of(value).bits() {
            16 => 1,
            // A rotation has one.
            32 => 2,
            _ => return false,
        };
        joins_of_bytes(&flow, value, 10) >= needed
    });
    unknown::disguise(kernel, |value| hidden.contains(&value))
}

/// How often a part that was shifted left by whole bytes is joined to another on the way to `value`.
fn joins_of_bytes(flow: &Flow, value: Value, depth: u32) -> u32 {
    use BinaryOp::*;
    let within = |operand| if depth == 0 { 0 } else { joins_of_bytes(flow, operand, depth - 1) };
    match flow.expression(value) {
        Some(Expr::Binary(Or | Xor | Add, a, b)) if is_moved_up(flow, a) || is_moved_up(flow, b) => {
            1 + within(a) + within(b)
        }
        Some(Expr::Binary(Or, a, b)) => within(a) + within(b),
        Some(Expr::Binary(And | Shl | Shr, part, other)) if flow.is_foldable(other) => within(part),
        Some(Expr::Cast(_, part) | Expr::Bitcast(_, part)) => within(part),
        _ => 0,
    }
}

fn is_moved_up(flow: &Flow, value: Value) -> bool {
    match flow.expression(value) {
        Some(Expr::Binary(BinaryOp::Shl, _, count)) => {
            flow.constant(count).map_or(flow.is_foldable(count), |count| count.bits() % 8 == 0)
        }
        Some(Expr::Binary(BinaryOp::And, part, _) | Expr::Cast(_, part)) => is_moved_up(flow, part),
        _ => false,
    }
}
