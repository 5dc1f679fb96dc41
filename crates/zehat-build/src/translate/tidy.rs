//! Drops what is unused, and carries a value that is used outside its block there in a variable.

use std::collections::HashMap;
use std::mem::take;

use zehat_ir::{Block, Expr, Kernel, Op, Statement, Value, ValueInfo, Variable, VariableInfo, walk};

pub fn tidy(mut kernel: Kernel) -> Kernel {
    let mut body = take(&mut kernel.body);
    let needed = needed(&kernel, &body);
    sweep(&mut body, &needed);

    let mut scopes = Scopes { visible: vec![false; kernel.values.len()], carriers: HashMap::new(), kernel };
    scopes.fetch(&mut body);
    scopes.keep(&mut body);
    let mut kernel = Kernel { body, ..scopes.kernel };
    renumber_variables(&mut kernel);
    kernel
}

struct Needed {
    values: Vec<bool>,
    variables: Vec<bool>,
}

/// What leads to a store, a check or a branch.
fn needed(kernel: &Kernel, body: &Block) -> Needed {
    let (mut definitions, mut pending) = (vec![None; kernel.values.len()], Vec::new());
    let mut assigned = vec![Vec::new(); kernel.variables.len()];
    walk(body, &mut |Statement { op, .. }| match op {
        Op::Let { .. } | Op::Load { .. } => op.results().iter().for_each(|it| definitions[it.index()] = Some(op)),
        Op::Set { variable, value } => assigned[variable.index()].push(*value),
        _ => op.for_each_operand(|value| pending.push(value)),
    });
    let mut needed = Needed { values: vec![false; definitions.len()], variables: vec![false; assigned.len()] };
    while let Some(value) = pending.pop() {
        needed.values[value.index()] = true;
        match definitions[value.index()].take() {
            Some(Op::Let { expr: Expr::Get(variable), .. }) => {
                needed.variables[variable.index()] = true;
                pending.append(&mut assigned[variable.index()]);
            }
            op => op.into_iter().for_each(|op| op.for_each_operand(|value| pending.push(value))),
        }
    }
    needed
}

fn sweep(block: &mut Block, needed: &Needed) {
    block.retain_mut(|Statement { op, .. }| {
        op.blocks_mut().for_each(|nested| sweep(nested, needed));
        match op {
            Op::Let { .. } | Op::Load { .. } => op.results().iter().any(|result| needed.values[result.index()]),
            Op::Set { variable, .. } => needed.variables[variable.index()],
            _ => true,
        }
    });
}

struct Scopes {
    kernel: Kernel,
    visible: Vec<bool>,
    carriers: HashMap<Value, Variable>,
}

impl Scopes {
    /// Reads each value that is out of sight from its variable.
    fn fetch(&mut self, block: &mut Block) {
        let mut defined = Vec::new();
        for Statement { mut op, location } in take(block) {
            op.map_operands(|value| {
                if self.visible[value.index()] {
                    return value;
                }
                let (ty, variables) = (self.kernel.type_of(value), &mut self.kernel.variables);
                let variable =
                    *self.carriers.entry(value).or_insert_with(|| variables.push(VariableInfo { ty, name: None }));
                let result = self.kernel.values.push(ValueInfo { ty, name: None });
                block.push(Statement { op: Op::Let { result, expr: Expr::Get(variable) }, location });
                result
            });
            op.results().iter().for_each(|result| self.visible[result.index()] = true);
            op.blocks_mut().for_each(|nested| self.fetch(nested));
            match op {
                Op::For { index, .. } => self.visible[index.index()] = false,
                _ => defined.extend_from_slice(op.results()),
            }
            block.push(Statement { op, location });
        }
        defined.into_iter().for_each(|value| self.visible[value.index()] = false);
    }

    /// Sets those variables where their values are defined.
    fn keep(&self, block: &mut Block) {
        for Statement { mut op, location } in take(block) {
            op.blocks_mut().for_each(|nested| self.keep(nested));
            let set =
                |&value| Some(Statement { op: Op::Set { variable: *self.carriers.get(&value)?, value }, location });
            let mut sets = Vec::from_iter(op.results().iter().filter_map(set));
            if let Op::For { body, .. } = &mut op {
                body.splice(..0, take(&mut sets));
            }
            block.push(Statement { op, location });
            block.append(&mut sets);
        }
    }
}

fn renumber_variables(kernel: &mut Kernel) {
    let (old, mut new) = (take(&mut kernel.variables), HashMap::new());
    zehat_ir::walk_mut(&mut kernel.body, &mut |statement| {
        if let Op::Set { variable, .. } | Op::Let { expr: Expr::Get(variable), .. } = &mut statement.op {
            *variable = *new.entry(*variable).or_insert_with(|| kernel.variables.push(old[*variable].clone()));
        }
    });
}
