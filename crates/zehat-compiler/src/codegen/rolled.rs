//! The loops that a driver is told not to unroll: those over a private array that the passes have left in memory.

use std::collections::HashSet;

use zehat_ir::*;

use crate::edit::Definitions;
use crate::simplify::{SMALL_ARRAY_BYTES, SMALL_NEST, trips};

pub(super) fn loops(kernel: &Kernel) -> HashSet<Label> {
    let is_large = |access: &Access| match kernel.memories[access.memory].storage {
        Storage::Private { ty, len } => len * ty.bytes() > SMALL_ARRAY_BYTES,
        _ => false,
    };
    let (definitions, mut loops) = (Definitions::of(kernel), HashSet::new());
    walk(&kernel.body, &mut |statement| {
        if let Op::For { label, start, end, step, ref body, .. } = statement.op
            && let [Some(start), Some(end), Some(step)] = [start, end, step].map(|it| definitions.constant(it))
            && any_op(body, &mut |op| op.access().is_some_and(is_large))
        {
            let mut statements = 0;
            walk(body, &mut |_| statements += 1);
            loops.extend((trips(start.int(), end.int(), step.int()) * statements > SMALL_NEST).then_some(label));
        }
    });
    loops
}
