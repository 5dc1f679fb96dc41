//! Moves index arithmetic to 32 bits.
//!
//! The low half of a sum or a product needs only the low halves of its operands. So each 64-bit value whose low half
//! is wanted gets a `U32` twin, a value that is known to be small becomes its twin extended, and simplification then
//! drops the wide arithmetic that nothing reads.

use std::collections::{BTreeMap, BTreeSet};

use zehat_ir::*;

use super::questions::is_wide;
use crate::edit::{Definitions, Emit, rewrite};

/// What is known to fit a `u32`.
#[derive(Default)]
pub(super) struct Small {
    pub values: BTreeSet<Value>,
    pub variables: BTreeSet<Variable>,
    pub loops: BTreeSet<Label>,
    /// The index of each access, in order.
    pub indices: Vec<bool>,
}

pub(super) fn narrow(mut kernel: Kernel, small: &Small) -> Kernel {
    let definitions = Definitions::of(&kernel);
    let variables: BTreeMap<_, _> = (small.variables.iter())
        .map(|&wide| (wide, kernel.variables.push(VariableInfo { ty: Type::U32, ..kernel.variables[wide].clone() })))
        .collect();
    let mut wanted = Vec::from_iter(small.values.iter().copied());
    let mut indices = small.indices.iter();
    walk(&kernel.body, &mut |Statement { op, .. }| match *op {
        Op::For { label, index, start, end, step, .. } if small.loops.contains(&label) => {
            wanted.extend([index, start, end, step]);
        }
        Op::Set { variable, value } | Op::Let { result: value, expr: Expr::Get(variable) } => {
            wanted.extend(variables.contains_key(&variable).then_some(value));
        }
        _ => wanted.extend(op.access().filter(|_| indices.next() == Some(&true)).map(|access| access.index)),
    });
    let mut twins = BTreeMap::new();
    while let Some(value) = wanted.pop() {
        if is_wide(kernel.type_of(value)) && !twins.contains_key(&value) {
            let name = kernel.values[value].name.take();
            twins.insert(value, kernel.values.push(ValueInfo { ty: Type::U32, name }));
            wanted.extend(
                definitions.get(value).filter(|it| splits(*it, &definitions)).iter().flat_map(|it| it.operands()),
            );
        }
    }

    let twin = |value: Value| twins.get(&value).copied().unwrap_or(value);
    let low_half =
        |b: &mut Builder, result, of| b.push(Op::Let { result: twin(result), expr: Expr::Cast(Type::U32, of) });
    let extend =
        |b: &mut Builder, result| b.push(Op::Let { result, expr: Expr::Cast(b.type_of(result), twin(result)) });
    let mut indices = small.indices.iter();
    rewrite(kernel, |b, mut op| match op {
        Op::Set { variable, value } if variables.contains_key(&variable) => b.set(variables[&variable], twin(value)),
        Op::Let { result, expr: Expr::Get(variable) } if variables.contains_key(&variable) => {
            b.push(Op::Let { result: twin(result), expr: Expr::Get(variables[&variable]) });
            extend(b, result);
        }
        Op::Let { result, expr } if twins.contains_key(&result) => {
            let wide = if small.values.contains(&result) { b.value(b.type_of(result)) } else { result };
            b.push(Op::Let { result: wide, expr });
            match splits(expr, &definitions) {
                true => b.push(Op::Let { result: twin(result), expr: expr.map_operands(twin) }),
                false => low_half(b, result, wide),
            }
            if wide != result {
                extend(b, result);
            }
        }
        Op::For { label, index, start, end, step, unroll, body } if twins.contains_key(&index) => {
            let is_small = small.loops.contains(&label);
            let body = b.block(|b| {
                if is_small {
                    extend(b, index)
                } else {
                    low_half(b, index, index)
                }
                b.splice(body);
            });
            let [index, start, end, step] = [index, start, end, step].map(|it| if is_small { twin(it) } else { it });
            b.push(Op::For { label, index, start, end, step, unroll, body });
        }
        _ => {
            if let Some(access) = op.access_mut().filter(|_| indices.next() == Some(&true)) {
                access.index = twin(access.index);
            }
            let results: Vec<_> = op.results().iter().copied().filter(|result| twins.contains_key(result)).collect();
            b.push(op);
            results.into_iter().for_each(|result| low_half(b, result, result));
        }
    })
}

/// Whether the low half of the result is the same operation on the low halves of the operands.
fn splits(expr: Expr, definitions: &Definitions) -> bool {
    use BinaryOp::*;
    match expr {
        Expr::Binary(Shl, _, count) => definitions.constant(count).is_some_and(|count| count.bits() < 32),
        Expr::Binary(op, ..) => matches!(op, Add | Sub | Mul | And | Or | Xor),
        Expr::Unary(op, _) => matches!(op, UnaryOp::Neg | UnaryOp::Not),
        Expr::Select { .. } => true,
        _ => false,
    }
}
