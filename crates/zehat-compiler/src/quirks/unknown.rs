//! Constants that a driver's compiler cannot know. A size of the range becomes a parameter, and none reaches 2⁴⁸.

use zehat_ir::*;

use crate::edit::{Emit, rewrite};

pub(super) fn zero(b: &mut Builder, ty: Type) -> Value {
    let size = b.builtin(Builtin::GlobalSize(Axis::Z));
    let zero = b.with(BinaryOp::Shr, size, 48);
    b.cast(ty, zero)
}

pub(super) fn ones(b: &mut Builder, ty: Type) -> Value {
    let size = b.builtin(Builtin::GlobalSize(Axis::Z));
    let size = b.cast(Type::I64, size);
    let negative = b.with(BinaryOp::Sub, size, 1 << 48);
    let ones = b.with(BinaryOp::Shr, negative, 48);
    b.cast(ty, ones)
}

/// Adds such a zero to the bits of each chosen value, so that the compiler cannot see what made it.
pub(super) fn disguise(kernel: Kernel, chosen: impl Fn(Value) -> bool) -> Kernel {
    rewrite(kernel, |b, mut op| {
        let renamed = op.results_mut().iter_mut().filter(|result| chosen(**result)).map(|result| {
            let plain = b.value(b.type_of(*result));
            (std::mem::replace(result, plain), plain)
        });
        let renamed: Vec<_> = renamed.collect();
        b.push(op);
        for (result, plain) in renamed {
            let ty = b.type_of(result);
            let (bits, zero) = (b.reinterpret(ty.unsigned(), plain), zero(b, ty.unsigned()));
            let sum = b.binary(BinaryOp::Add, bits, zero);
            let disguised = b.reinterpret(ty, sum);
            b.alias(result, disguised);
        }
    })
}
