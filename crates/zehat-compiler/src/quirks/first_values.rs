//! Writes down that variables start at zero, so that a workaround sees that constant like any other.

use std::collections::{BTreeSet, HashSet};

use zehat_ir::*;

use crate::edit::{Emit, prepend};

/// Simplification takes these assignments away again, unless their value has been changed.
pub(super) fn assign(kernel: Kernel) -> Kernel {
    let mut read_unset = BTreeSet::new();
    always_set(&kernel.body, &mut HashSet::new(), &mut read_unset);
    prepend(kernel, |b| read_unset.into_iter().for_each(|variable| b.assign(variable, 0)))
}

/// The variables, beyond those `set` before, that the block sets on every path to its end.
fn always_set(
    block: &[Statement],
    set: &mut HashSet<Variable>,
    read_unset: &mut BTreeSet<Variable>,
) -> HashSet<Variable> {
    let mut added = HashSet::new();
    for Statement { op, .. } in block {
        let now: Vec<Variable> = match op {
            &Op::Set { variable, .. } => vec![variable],
            Op::Let { expr: Expr::Get(variable), .. } if !set.contains(variable) => {
                read_unset.insert(*variable);
                continue;
            }
            Op::If { then, otherwise, .. } => {
                let [then, otherwise] = [then, otherwise].map(|arm| always_set(arm, set, read_unset));
                then.intersection(&otherwise).copied().collect()
            }
            _ => {
                op.blocks().for_each(|body| drop(always_set(body, set, read_unset)));
                continue;
            }
        };
        added.extend(now.into_iter().filter(|&variable| set.insert(variable)));
    }
    added.iter().for_each(|variable| _ = set.remove(variable));
    added
}
