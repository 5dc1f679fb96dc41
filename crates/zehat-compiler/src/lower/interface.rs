//! The parameters of a lowered kernel: just those that it uses, in types that every driver can pass.

use std::collections::{BTreeMap, HashSet};
use std::mem::take;

use zehat_ir::*;

use super::Additions;
use crate::ArgumentSource;
use crate::edit::{Emit, param_of, rewrite};

/// Takes a simplified kernel, which reads each parameter, length and size at most once.
pub(super) fn lower(mut kernel: Kernel, additions: &Additions) -> (Kernel, Vec<ArgumentSource>) {
    let source_of = |param| additions.source_of(param).unwrap_or(ArgumentSource::Given(param));
    let (mut accessed, mut read_whole) = (HashSet::new(), HashSet::new());
    // In the order of the original parameters, each length after its memory.
    let mut wanted = BTreeMap::new();
    walk(&kernel.body, &mut |Statement { op, .. }| {
        accessed.extend(op.access().map(|access| access.memory));
        if let Op::Tile { op: TileOp::Load(memory, _), .. } = *op {
            accessed.insert(memory);
        }
        if !matches!(op, Op::Let { expr: Expr::Cast(Type::U32, _), .. }) {
            op.for_each_operand(|value| _ = read_whole.insert(value));
        }
        let Op::Let { result, expr } = *op else { return };
        let (order, name, source) = match expr {
            Expr::Param(param) => ((param.index(), 0), kernel.params[param].name.clone(), source_of(param)),
            Expr::Len(memory) => {
                let Some(param) = param_of(&kernel, memory) else { return };
                ((param.index(), 1), format!("{:.256}_len", kernel.params[param].name), ArgumentSource::Len(param))
            }
            Expr::Builtin(Builtin::GlobalSize(axis)) => {
                let name = format!("global_size_{}", ["x", "y", "z"][axis as usize]);
                ((usize::MAX, axis as usize), name, ArgumentSource::GlobalSize(axis))
            }
            _ => return,
        };
        wanted.insert(order, (name, source, Ok(result)));
    });
    for (param, ParamInfo { name, kind }) in take(&mut kernel.params).iter() {
        match *kind {
            ParamKind::Memory(memory) if accessed.contains(&memory) => {
                wanted.insert((param.index(), 0), (name.clone(), source_of(param), Err(memory)));
            }
            _ => {}
        }
    }
    for memory in (0..kernel.memories.len()).map(Memory::from_index).filter(|memory| !accessed.contains(memory)) {
        kernel.memories[memory].storage = Storage::Private { ty: Type::U8, len: 0 };
    }

    let (mut arguments, mut params) = (Vec::new(), BTreeMap::new());
    for (name, source, carrier) in wanted.into_values() {
        let kind = carrier.map_or_else(ParamKind::Memory, |value| {
            let ty = match kernel.type_of(value) {
                Type::Bool => Type::U32,
                Type::F64 => Type::U64,
                Type::U64 | Type::I64 if !read_whole.contains(&value) => Type::U32,
                ty => ty,
            };
            params.insert(value, Param::from_index(arguments.len()));
            ParamKind::Scalar { ty, specialize: false }
        });
        kernel.params.push(ParamInfo { name, kind });
        arguments.push(source);
    }
    let kernel = rewrite(kernel, |b, op| match op {
        Op::Let { result, .. } if params.contains_key(&result) => {
            let passed = b.expr(Expr::Param(params[&result]));
            // As in the proofs, a `Bool` is the lowest bit of what was given.
            let passed = if b.type_of(result) == Type::Bool { b.with(BinaryOp::And, passed, 1) } else { passed };
            let value = b.reinterpret(b.type_of(result), passed);
            b.alias(result, value);
        }
        _ => b.push(op),
    });
    (kernel, arguments)
}
