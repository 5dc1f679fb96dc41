//! Intel's GPU compiler lets a variable that a whole thread shares take over the register of its first value. In a branch
//! that some lanes take, it may overlook that the other lanes still need that value. Such a variable starts from a copy.
//!
//! So do the compiler's own variables, in the operations that it spells out with branches.

use std::collections::{HashMap, HashSet};

use zehat_ir::*;

use super::flow::Flow;
use super::unknown;
use crate::edit::{assigned, rewrite};
use crate::uniform;

pub(super) fn copy(kernel: Kernel) -> Kernel {
    let (flow, varies, may_be_shared) = (Flow::of(&kernel), uniform::varying(&kernel), uniform::shareable(&kernel));
    let (mut first_arm, mut contested) = (HashMap::new(), HashSet::new());
    // What is only assigned where lanes differ is kept for each lane.
    let (mut assignments, mut shared_variables) = (HashSet::new(), HashSet::new());
    let mut spelled_out = HashSet::new();
    walk_arms(&kernel.body, 0, &mut 0, &varies, &mut |op, arm| {
        for value in op.operands().into_iter().map(|operand| origin(&flow, operand)) {
            if *first_arm.entry(value).or_insert(arm) != arm {
                contested.insert(value);
            }
        }
        match op {
            &Op::Set { variable, .. } if !assignments.insert((variable, arm)) => _ = shared_variables.insert(variable),
            &Op::Let { result, expr } if arm != 0 && may_be_shared(result) && has_branches(&flow, expr) => {
                spelled_out.insert(result);
            }
            Op::Loop { body, .. } | Op::For { body, .. } => shared_variables.extend(carried(body)),
            _ => {}
        }
    });
    for (&value, expr) in &flow.expressions {
        match expr {
            Expr::Get(variable) if !may_be_shared(value) => _ = shared_variables.remove(variable),
            _ => {}
        }
    }
    let is_contested = |&value: &Value| {
        let has_register = flow.constant(value).is_none() && flow.type_of(value) != Type::Bool;
        has_register && may_be_shared(value) && contested.contains(&origin(&flow, value))
    };
    let contested: HashSet<_> = kernel.values.iter().map(|(value, _)| value).filter(is_contested).collect();
    let mut count = 0;
    rewrite(kernel, |b, mut op| {
        let mut copy = |start| {
            if !contested.contains(&start) {
                return start;
            }
            count += 1;
            unknown::copy(b, start, count - 1)
        };
        match &mut op {
            Op::Set { variable, value } if shared_variables.contains(variable) => *value = copy(*value),
            Op::For { start, step, .. } if may_be_shared(*step) => *start = copy(*start),
            Op::Let { result, expr } if spelled_out.contains(result) => *expr = expr.map_operands(copy),
            _ => {}
        }
        b.push(op);
    })
}

fn has_branches(flow: &Flow, expr: Expr) -> bool {
    let is_long = |ty: Type| ty.is_int() && ty.bits() == 64;
    match expr {
        Expr::Cast(to, from) => to.is_float() && is_long(flow.type_of(from)),
        Expr::Binary(BinaryOp::Div | BinaryOp::Rem, a, b) => {
            let is_shift = flow.constant(b).is_some_and(|it| it.bits().is_power_of_two());
            flow.type_of(a).is_float() || is_long(flow.type_of(a)) && !is_shift
        }
        Expr::Unary(function, x) => flow.type_of(x).is_float() && !matches!(function, UnaryOp::Neg | UnaryOp::Abs),
        _ => false,
    }
}

/// The variables that a loop both reads and assigns.
fn carried(body: &[Statement]) -> Vec<Variable> {
    let (assigned, mut carried) = (assigned(body), Vec::new());
    walk(body, &mut |statement| match statement.op {
        Op::Let { expr: Expr::Get(variable), .. } if assigned.contains(&variable) => carried.push(variable),
        _ => {}
    });
    carried
}

/// Visits each operation with the number of its innermost arm of a branch on which lanes differ.
fn walk_arms(
    block: &[Statement],
    arm: usize,
    arms: &mut usize,
    varies: &impl Fn(Value) -> bool,
    visit: &mut impl FnMut(&Op, usize),
) {
    for Statement { op, .. } in block {
        visit(op, arm);
        let diverges = matches!(op, Op::If { condition, .. } if varies(*condition));
        for inner in op.blocks() {
            *arms += 1;
            walk_arms(inner, if diverges { *arms } else { arm }, arms, varies, visit);
        }
    }
}

/// The value with which `value` may share a register. Each half of an emulated 64-bit integer has its own.
fn origin(flow: &Flow, value: Value) -> Value {
    match flow.expression(value) {
        Some(Expr::Bitcast(_, from)) => origin(flow, from),
        Some(Expr::Cast(to, from)) if to.is_int() && flow.type_of(from).is_int() => origin(flow, from),
        Some(Expr::Binary(BinaryOp::Shr, from, by)) if flow.constant(by).is_some_and(|it| it.bits() == 32) => {
            origin(flow, from)
        }
        _ => value,
    }
}
