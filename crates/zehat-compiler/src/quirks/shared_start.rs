//! Intel's GPU compiler lets a variable that a whole thread shares take over the register of its first value. In a branch
//! that some lanes take, it may overlook that the other lanes still need that value. Such a variable starts from a copy.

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
    walk_arms(&kernel.body, 0, &mut 0, &varies, &mut |op, arm| {
        for value in op.operands().into_iter().map(|operand| origin(&flow, operand)) {
            if *first_arm.entry(value).or_insert(arm) != arm {
                contested.insert(value);
            }
        }
        match op {
            &Op::Set { variable, .. } if !assignments.insert((variable, arm)) => _ = shared_variables.insert(variable),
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
        let start = match &mut op {
            Op::Set { variable, value } if shared_variables.contains(variable) => Some(value),
            Op::For { start, step, .. } if may_be_shared(*step) => Some(start),
            _ => None,
        };
        if let Some(start) = start.filter(|start| contested.contains(start)) {
            *start = unknown::copy(b, *start, count);
            count += 1;
        }
        b.push(op);
    })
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

/// The value in whose register `value` is.
fn origin(flow: &Flow, value: Value) -> Value {
    match flow.expression(value) {
        Some(Expr::Bitcast(_, from)) => origin(flow, from),
        Some(Expr::Cast(to, from)) if to.is_int() && [to.signed(), to.unsigned()].contains(&flow.type_of(from)) => {
            origin(flow, from)
        }
        _ => value,
    }
}
