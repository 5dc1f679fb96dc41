//! Turns labelled blocks back into the `if`s that they stand for.

use std::mem::take;

use zehat_ir::*;

/// Past this depth a jump reads better than more nesting, and compilers agree.
const DEEPEST: usize = 24;

pub(super) fn replace_jumps(kernel: &mut Kernel) {
    visit(&mut kernel.body, 0);
    drop_final(&mut kernel.body, &Op::Return, None);
}

fn visit(block: &mut Block, depth: usize) {
    for Statement { op, .. } in block {
        match op {
            Op::Block { label, body } => drop_final(body, &Op::Break(*label), Some(depth)),
            Op::Loop { label, body } | Op::For { label, body, .. } => drop_final(body, &Op::Continue(*label), None),
            _ => {}
        }
        op.blocks_mut().for_each(|nested| visit(nested, depth + 1));
    }
}

/// Removes `jump` where it leads to the end of `block` anyway. Given the block's depth, it also moves what such a jump
/// skips into the other arm of its `If`.
fn drop_final(block: &mut Block, jump: &Op, depth: Option<usize>) {
    block.pop_if(|last| last.op == *jump);
    let skips = |statement: &Statement| match &statement.op {
        Op::If { then, otherwise, .. } => ends_in(then, jump) || ends_in(otherwise, jump),
        _ => false,
    };
    let first_skip = depth.filter(|depth| *depth < DEEPEST).and_then(|_| block.iter().position(skips));
    let mut rest = first_skip.map(|at| block.split_off(at + 1)).unwrap_or_default();
    let depth = depth.map(|depth| depth + 1);
    match block.last_mut().map(|last| &mut last.op) {
        Some(Op::If { then, otherwise, .. }) => {
            for arm in [then, otherwise] {
                if !ends_in(arm, jump) && !arm.last().is_some_and(|last| last.op.is_jump()) {
                    arm.extend(take(&mut rest));
                }
                drop_final(arm, jump, depth);
            }
        }
        Some(Op::Block { body, .. }) => drop_final(body, jump, depth),
        _ => {}
    }
}

fn ends_in(block: &Block, jump: &Op) -> bool {
    block.last().is_some_and(|last| last.op == *jump)
}
