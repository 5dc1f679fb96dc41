//! Intel's GPU compiler lets one conversion of an `f64` to a narrow integer serve for both signed and unsigned.

use std::collections::HashSet;

use zehat_ir::*;

use crate::edit::{Emit, rewrite};

/// Converts to `i32` and truncates. The casts that are left after lowering are only used within their range.
pub(super) fn widen(kernel: Kernel) -> Kernel {
    let mut targets = HashSet::new();
    walk(&kernel.body, &mut |statement| {
        if let Op::Let { expr: Expr::Cast(to, from), .. } = statement.op
            && kernel.values[from].ty == Type::F64
        {
            targets.insert(to);
        }
    });
    let is_shared = |to: Type| to.is_int() && to.bits() < 32 && to.is_signed() && targets.contains(&to.unsigned());
    rewrite(kernel, |b, op| match op {
        Op::Let { result, expr: Expr::Cast(to, from) } if b.type_of(from) == Type::F64 && is_shared(to) => {
            let word = b.cast(Type::I32, from);
            let narrow = b.cast(to, word);
            b.alias(result, narrow);
        }
        op => b.push(op),
    })
}
