//! Zeroes local memory at the start of a kernel.

use std::collections::BTreeMap;

use zehat_ir::*;

use super::overwritten::is_overwritten;
use crate::edit::{Definitions, Emit, is_local, prepend, scalars_per_element, unchecked};

/// The local memories whose first contents may be read, each with the widest type that it is accessed as.
pub(super) fn needed(kernel: &Kernel) -> BTreeMap<Memory, Type> {
    let mut memories = BTreeMap::new();
    walk(&kernel.body, &mut |Statement { op, .. }| {
        let reads =
            |access: &&Access| !matches!(op, Op::Store { .. }) && is_local(&kernel.memories[access.memory].storage);
        if let Some(access) = op.access().filter(reads) {
            let ty = kernel.type_of(op.accessed()[0]);
            let widest = memories.entry(access.memory).or_insert(ty);
            *widest = std::cmp::max_by_key(*widest, ty, |ty: &Type| ty.bytes());
        }
    });
    let definitions = Definitions::of(kernel);
    memories.retain(|memory, _| !is_overwritten(kernel, &definitions, *memory));
    memories
}

pub(super) fn insert(kernel: Kernel, memories: &BTreeMap<Memory, Type>) -> Kernel {
    prepend(kernel, |b| {
        for (&memory, &ty) in memories {
            let storage = &b.kernel().memories[memory].storage;
            let per_element = scalars_per_element(storage, ty);
            let lanes = if matches!(storage, Storage::Local { len, .. } if len % 4 == 0) { 4 } else { 1 };
            let len = b.expr(Expr::Len(memory));
            let len = b.cast(Type::U32, len);
            let end = b.with(BinaryOp::Mul, len, per_element);
            let [start, step] = [b.linear_id(), b.group_items()].map(|it| b.with(BinaryOp::Mul, it, lanes.into()));
            b.for_range(start, end, step, |b, index| {
                let access = Access { align: (lanes * ty.bytes()).min(16), ..unchecked(memory, index) };
                let zero = b.int(ty, 0);
                b.push(Op::Store { access, values: vec![zero; lanes as usize] });
            });
        }
        if !memories.is_empty() {
            b.push(Op::Barrier);
        }
    })
}
