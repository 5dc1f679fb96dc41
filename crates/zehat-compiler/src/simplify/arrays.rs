//! Makes variables of the private arrays whose indices are all constant.

use std::collections::HashMap;

use zehat_ir::*;

use crate::edit::{Definitions, rewrite};

/// No device has registers for more.
const MOST_VARIABLES: usize = 8192;

pub(super) fn into_variables(kernel: Kernel) -> Kernel {
    let definitions = Definitions::of(&kernel);
    let position = |access: &Access| definitions.constant(access.index).map(|index| index.int());
    let mut lengths = vec![None; kernel.memories.len()];
    let mut refused = vec![false; kernel.memories.len()];
    walk(&kernel.body, &mut |Statement { op, .. }| {
        let Some(access) = op.access() else { return };
        if let Storage::Private { len, .. } = kernel.memories[access.memory].storage {
            lengths[access.memory.index()] = Some(len as usize);
            refused[access.memory.index()] |=
                position(access).is_none_or(|at| at + op.accessed().len() as i128 > len.into());
        }
    });
    let mut room = MOST_VARIABLES.saturating_sub(kernel.variables.len());
    for (len, refused) in lengths.iter_mut().zip(refused) {
        *len = len.filter(|len| !refused && *len <= room);
        room -= len.unwrap_or(0);
    }
    if lengths.iter().all(Option::is_none) {
        return kernel;
    }

    let mut variables = HashMap::new();
    rewrite(kernel, |b, op| {
        let chosen = op.access().filter(|access| lengths[access.memory.index()].is_some());
        let Some((memory, first)) = chosen.and_then(|access| Some((access.memory, position(access)?))) else {
            return b.push(op);
        };
        for (at, &value) in (first..).zip(op.accessed()) {
            let variable = *variables.entry((memory, at)).or_insert_with(|| {
                let name = format!("{:.64}_{at}", b.kernel().memories[memory].name);
                b.variable(b.type_of(value), Some(&name))
            });
            b.push(match op {
                Op::Load { .. } => Op::Let { result: value, expr: Expr::Get(variable) },
                _ => Op::Set { variable, value },
            });
        }
    })
}
