//! Moves the constants of index arithmetic outwards.
//!
//! The copies of an access in an unrolled loop then share one base, in one register, and differ by what a device can
//! fold into the instruction. Drivers' compilers do little of this, since they do not know the ranges of the ids.

use std::collections::{HashMap, HashSet};

use zehat_ir::*;

use crate::edit::{Definitions, Emit, rewrite};
use crate::proof::ranges;

pub(super) fn hoist(kernel: Kernel) -> Kernel {
    use BinaryOp::*;
    let (definitions, ranges) = (Definitions::of(&kernel), ranges(&kernel));
    let (mut pending, mut in_index) = (Vec::new(), HashSet::new());
    walk(&kernel.body, &mut |statement| pending.extend(statement.op.access().map(|access| access.index)));
    while let Some(value) = pending.pop() {
        if let Some(Expr::Binary(Add | Mul | Div | Rem, a, b)) = definitions.get(value)
            && kernel.type_of(value) == Type::U32
            && in_index.insert(value)
        {
            pending.extend([a, b]);
        }
    }

    // The values that are a base plus a constant.
    let mut parts = HashMap::<Value, (Value, u32)>::new();
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr: Expr::Binary(operator, left, right) } = op else { return b.push(op) };
        let split = |value| parts.get(&value).copied().unwrap_or((value, 0));
        let ((x, c), (y, d)) = (split(left), split(right));
        let constant = definitions.constant(right).map(|constant| constant.bits() as u32);
        let (base, offset) = match (operator, constant) {
            _ if !in_index.contains(&result) => return b.push(op),
            (Add, Some(k)) => (x, c.wrapping_add(k)),
            (Add, None) if c != 0 || d != 0 => (b.binary(Add, x, y), c.wrapping_add(d)),
            (Mul, Some(k)) if c != 0 => (b.binary(Mul, x, right), c.wrapping_mul(k)),
            // A sum that is no less than its constant has not wrapped.
            (Div | Rem, Some(k @ 1..)) if c != 0 && c % k == 0 && ranges[left.index()].low >= c.into() => {
                (b.binary(operator, x, right), if operator == Div { c / k } else { 0 })
            }
            _ => return b.push(op),
        };
        parts.insert(result, (base, offset));
        let sum = b.with(Add, base, offset.into());
        b.alias(result, sum);
    })
}
