//! Some functions of Intel's GPU library end by adding 0.0, and so return 0.0 where -0.0 is right.

use zehat_ir::*;

use crate::edit::{Emit, rewrite};

pub(super) fn restore(kernel: Kernel) -> Kernel {
    let is_exact = !kernel.attributes.fast_math;
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr: Expr::Unary(function, x) } = op else { return b.push(op) };
        let restored = match (function, b.type_of(x)) {
            // Each result has the sign of its argument.
            (UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::ExpM1, Type::F64) => {
                let size = b.unary(function, x);
                b.binary(BinaryOp::CopySign, size, x)
            }
            (UnaryOp::Sin, Type::F32) if is_exact => {
                let (sine, is_zero) = (b.unary(function, x), b.test(CompareOp::Eq, x, 0));
                b.select(is_zero, x, sine)
            }
            _ => return b.push(op),
        };
        b.alias(result, restored);
    })
}
