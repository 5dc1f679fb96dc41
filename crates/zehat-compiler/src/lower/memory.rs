//! Gives each memory a type that the target can hold, and builds the float atomics that it lacks.

use std::collections::HashMap;

use zehat_ir::*;

use crate::Refusal;
use crate::Target;
use crate::edit::{Emit, is_read_only, rewrite};

pub(super) fn lower(mut kernel: Kernel, target: &Target) -> Result<Kernel, Refusal> {
    // The declared memories that hold the bits of their values, as this type.
    let mut retyped = HashMap::new();
    let (mut punned, mut lacking) = (Vec::new(), None);
    walk(&kernel.body, &mut |Statement { op, location }| {
        let (Some(access), Some(&first)) = (op.access(), op.accessed().first()) else { return };
        let (ty, storage) = (kernel.type_of(first), &kernel.memories[access.memory].storage);
        let on_bits = match op {
            Op::Atomic { op, .. } if !is_read_only(storage) => {
                let native = is_native(target, *op, ty, storage);
                if !native && ty.bits() == 64 && !target.atomics64 {
                    lacking = lacking.or(Some(*location));
                }
                !native && ty.is_float()
            }
            _ => ty == Type::Bool,
        };
        match storage {
            _ if !on_bits => {}
            Storage::Buffer { .. } | Storage::LaunchLocal { .. } => punned.push(access.memory),
            _ => _ = retyped.insert(access.memory, ty.unsigned()),
        }
    });
    if let Some(location) = lacking {
        return Err(Refusal::Unsupported(format!(
            "kernel `{}` needs 64-bit atomics at {}, which the device lacks; use 32-bit ones or another device",
            kernel.name,
            kernel.describe(location)
        )));
    }

    for memory in punned.into_iter().chain(retyped.keys().copied()) {
        match &mut kernel.memories[memory].storage {
            Storage::Buffer { element, .. } | Storage::LaunchLocal { element } => element.ty = None,
            Storage::Local { ty, .. } | Storage::Private { ty, .. } => *ty = ty.unsigned(),
            Storage::Table { ty, values } => {
                *ty = ty.unsigned();
                values.iter_mut().for_each(|value| *value = Constant::from_bits(*ty, value.bits()));
            }
        }
    }
    Ok(rewrite(kernel, |b, op| {
        let held = op.access().and_then(|access| retyped.get(&access.memory).copied());
        match (op, held) {
            (Op::Load { results, access }, Some(held)) => {
                let cells: Vec<_> = results.iter().map(|_| b.value(held)).collect();
                b.push(Op::Load { results: cells.clone(), access });
                results.into_iter().zip(cells).for_each(|(result, cell)| decode(b, result, cell));
            }
            (Op::Store { access, values }, Some(held)) => {
                let values = values.into_iter().map(|value| b.reinterpret(held, value)).collect();
                b.push(Op::Store { access, values });
            }
            (Op::Atomic { result, op, access, value }, _) => {
                let (ty, storage) = (b.type_of(result), &b.kernel().memories[access.memory].storage);
                if is_read_only(storage) {
                    b.push(Op::Load { results: vec![result], access });
                } else if ty.is_float() && (held.is_some() || !is_native(target, op, ty, storage)) {
                    let old = atomic_on_bits(b, op, access, value);
                    decode(b, result, old);
                } else {
                    b.push(Op::Atomic { result, op, access, value });
                }
            }
            (op, _) => b.push(op),
        }
    }))
}

fn decode(b: &mut Builder, result: Value, bits: Value) {
    let value = b.reinterpret(b.type_of(result), bits);
    b.alias(result, value);
}

/// Whether the target has this atomic on floats.
fn is_native(target: &Target, op: AtomicOp, ty: Type, storage: &Storage) -> bool {
    let floats = match ty {
        Type::F32 => target.f32_atomics,
        Type::F64 if target.atomics64 => target.f64_atomics,
        _ => return false,
    };
    match (op, matches!(storage, Storage::Buffer { .. })) {
        (AtomicOp::Add, true) => floats.global_add,
        (AtomicOp::Add, false) => floats.local_add,
        (AtomicOp::Min | AtomicOp::Max, true) => floats.global_min_max,
        (AtomicOp::Min | AtomicOp::Max, false) => floats.local_min_max,
        _ => false,
    }
}

/// Returns the bits of the old value.
fn atomic_on_bits(b: &mut Builder, op: AtomicOp, access: Access, value: Value) -> Value {
    let ty = b.type_of(value);
    let bits = b.reinterpret(ty.unsigned(), value);
    let change = match op {
        AtomicOp::Add => BinaryOp::Add,
        AtomicOp::Min => BinaryOp::Min,
        AtomicOp::Max => BinaryOp::Max,
        AtomicOp::CompareExchange(expected) => {
            let expected = b.reinterpret(ty.unsigned(), expected);
            return b.update(AtomicOp::CompareExchange(expected), access, bits);
        }
        _ => return b.update(op, access, bits),
    };
    let (seen, label) = (b.variable(ty.unsigned(), Some("seen")), b.label());
    let first = b.update(AtomicOp::Load, access, bits);
    b.set(seen, first);
    let body = b.block(|b| {
        let expected = b.get(seen);
        let old = b.reinterpret(ty, expected);
        let new = b.binary(change, old, value);
        let new = b.reinterpret(ty.unsigned(), new);
        // What changes nothing needs no write, which spares a contended minimum most of its retries.
        let idle = b.compare(CompareOp::Eq, new, expected);
        b.when(idle, |b| b.push(Op::Break(label)));
        let found = b.update(AtomicOp::CompareExchange(expected), access, new);
        b.set(seen, found);
        let done = b.compare(CompareOp::Eq, found, expected);
        b.when(done, |b| b.push(Op::Break(label)));
    });
    b.push(Op::Loop { label, body });
    b.get(seen)
}
