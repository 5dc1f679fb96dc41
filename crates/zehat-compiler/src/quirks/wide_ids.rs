//! Computes global ids from those of the groups. Given SPIR-V, Intel's CPU compiler takes its own to fit an `i32`.

use zehat_ir::*;

use crate::edit::{Emit, rewrite};

pub(super) fn compute(kernel: Kernel) -> Kernel {
    use Builtin::*;
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr: Expr::Builtin(GlobalId(axis)) } = op else { return b.push(op) };
        let [group, size, within] = [GroupId(axis), LocalSize(axis), LocalId(axis)].map(|builtin| b.builtin(builtin));
        let first = b.binary(BinaryOp::Mul, group, size);
        let id = b.binary(BinaryOp::Add, first, within);
        let id = b.cast(b.type_of(result), id);
        b.alias(result, id);
    })
}
