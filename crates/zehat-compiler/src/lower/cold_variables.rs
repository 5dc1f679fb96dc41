//! Keeps the least used variables of a vast kernel in private memory.
//!
//! Cranelift has a table for each variable with a place for each block, and so has the analysis of what is live.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem::take;

use zehat_ir::*;

use crate::edit::{Emit, prepend, rewrite, unchecked};

/// A kernel that passes this is about too large to run in vectors anyway.
const MOST_VARIABLES_TIMES_BRANCHES: usize = 1 << 21;
/// A guess at the iterations of a loop.
const USUAL_TRIPS: u64 = 16;

#[derive(Clone, Copy)]
enum Home {
    Variable(Variable),
    /// In the array of its type.
    Cell(u32),
}

/// Simplifying the result may undo it.
pub(super) fn move_to_memory(mut kernel: Kernel) -> Kernel {
    let mut branches = 1;
    walk(&kernel.body, &mut |Statement { op, .. }| {
        branches += usize::from(op.blocks().next().is_some() || matches!(op, Op::Check { .. } | Op::Barrier));
    });
    let room = MOST_VARIABLES_TIMES_BRANCHES / branches;
    if kernel.variables.len() <= room {
        return kernel;
    }
    let (variables, mut uses) = (take(&mut kernel.variables), BTreeMap::new());
    count_uses(&kernel.body, 1, &mut uses);
    let mut used = Vec::from_iter(uses);
    used.sort_by_key(|&(_, uses)| Reverse(uses));

    let (mut homes, mut lengths) = (BTreeMap::new(), BTreeMap::new());
    for (rank, (variable, _)) in used.into_iter().enumerate() {
        let home = if rank < room {
            Home::Variable(kernel.variables.push(variables[variable].clone()))
        } else {
            let len = lengths.entry(held_as(variables[variable].ty)).or_insert(0);
            *len += 1;
            Home::Cell(*len - 1)
        };
        homes.insert(variable, home);
    }
    let arrays = BTreeMap::from_iter(lengths.iter().map(|(&ty, &len)| {
        (ty, kernel.memories.push(MemoryInfo { name: "variables".into(), storage: Storage::Private { ty, len } }))
    }));

    let kernel = rewrite(kernel, |b, mut op| {
        let (Op::Let { expr: Expr::Get(variable), .. } | Op::Set { variable, .. }) = &mut op else { return b.push(op) };
        let (ty, index) = match homes[variable] {
            Home::Cell(index) => (held_as(variables[*variable].ty), b.int(Type::U32, index.into())),
            Home::Variable(kept) => {
                *variable = kept;
                return b.push(op);
            }
        };
        match op {
            Op::Set { value, .. } => {
                let held = b.cast(ty, value);
                b.write(arrays[&ty], index, held);
            }
            Op::Let { result, .. } if b.type_of(result) == Type::Bool => {
                let (byte, zero) = (b.read(ty, arrays[&ty], index), b.int(ty, 0));
                b.push(Op::Let { result, expr: Expr::Compare(CompareOp::Ne, byte, zero) });
            }
            _ => b.push(Op::Load { results: op.results().to_vec(), access: unchecked(arrays[&ty], index) }),
        }
    });
    prepend(kernel, |b| {
        for (ty, len) in lengths {
            let [start, end, step] = [0, len, 1].map(|number| b.int(Type::U32, number.into()));
            let zero = b.int(ty, 0);
            b.for_range(start, end, step, |b, index| b.write(arrays[&ty], index, zero));
        }
    })
}

fn held_as(ty: Type) -> Type {
    if ty == Type::Bool { Type::U8 } else { ty }
}

fn count_uses(block: &[Statement], times: u64, uses: &mut BTreeMap<Variable, u64>) {
    for Statement { op, .. } in block {
        if let Op::Let { expr: Expr::Get(variable), .. } | Op::Set { variable, .. } = *op {
            let count = uses.entry(variable).or_default();
            *count = count.saturating_add(times);
        }
        let trips = if matches!(op, Op::Loop { .. } | Op::For { .. }) { USUAL_TRIPS } else { 1 };
        op.blocks().for_each(|nested| count_uses(nested, times.saturating_mul(trips), uses));
    }
}
