//! What a case must compute. Work-items run one after another, so they may share nothing.

use std::collections::HashMap;

use zehat::model::*;

use crate::program::{Case, GROUP_SIZE};

struct Machine<'a> {
    kernel: &'a Kernel,
    item: usize,
    values: Vec<Option<Constant>>,
    variables: HashMap<Variable, Constant>,
    memories: &'a mut [Vec<u8>],
}

/// Compares the output of a device with the reference, and describes the first difference in each column.
pub fn mismatches(case: &Case, output: &[u64]) -> Vec<String> {
    let mut memories = vec![Vec::new(); case.kernel.memories.len()];
    memories[0] = bytemuck::cast_slice(&case.input).to_vec();
    for (memory, info) in case.kernel.memories.iter() {
        if let Storage::Table { ty, values } = &info.storage {
            let bytes =
                values.iter().flat_map(|value| value.bits().to_le_bytes().into_iter().take(ty.bytes() as usize));
            memories[memory.index()] = bytes.collect();
        }
    }
    for item in 0..case.items {
        let (values, variables) = (vec![None; case.kernel.values.len()], HashMap::new());
        let _ =
            Machine { kernel: &case.kernel, item, values, variables, memories: &mut memories }.run(&case.kernel.body);
    }
    memories[1].resize(output.len() * 8, 0);
    let expected: Vec<u64> = memories[1].chunks(8).map(bytemuck::pod_read_unaligned).collect();

    let rows = expected.chunks(case.items).zip(output.chunks(case.items));
    let mismatches = case.columns.iter().zip(rows).filter_map(|(column, (expected, actual))| {
        let agree = |item: usize| {
            let [a, b] = [expected[item], actual[item]].map(|bits| Constant::from_bits(column.ty, bits));
            let floats_agree = || {
                (a.float().is_nan() && b.float().is_nan())
                    || (column.ulps > 0 && a.float() == b.float())
                    || a.bits().abs_diff(b.bits()) <= column.ulps
            };
            expected[item] == actual[item] || (column.ty.is_float() && floats_agree())
        };
        let item = (0..case.items).find(|item| !agree(*item))?;
        Some(format!("{}: work-item {item} gave {:#x}, not {:#x}", column.label, actual[item], expected[item]))
    });
    mismatches.collect()
}

impl<'a> Machine<'a> {
    fn get(&self, value: Value) -> Constant {
        self.values[value.index()].unwrap()
    }

    fn bytes(&mut self, access: &Access, ty: Type, lane: usize) -> &mut [u8] {
        let size = ty.bytes() as usize;
        let start = (self.get(access.index).bits() as usize + lane) * size;
        let memory = &mut self.memories[access.memory.index()];
        memory.resize(memory.len().max(start + size), 0);
        &mut memory[start..start + size]
    }

    fn load(&mut self, result: Value, access: &Access, lane: usize) -> Constant {
        let ty = self.kernel.type_of(result);
        let bits = self.bytes(access, ty, lane).iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte));
        *self.values[result.index()].insert(Constant::from_bits(ty, bits))
    }

    fn store(&mut self, access: &Access, lane: usize, value: Constant) {
        let bytes = self.bytes(access, value.ty(), lane);
        bytes.copy_from_slice(&value.bits().to_le_bytes()[..bytes.len()]);
    }

    /// An error is the jump that left the block.
    fn run(&mut self, block: &'a [Statement]) -> Result<(), &'a Op> {
        for Statement { op, .. } in block {
            match op {
                Op::Let { result, expr } => {
                    let int = |value: usize| Constant::from_int(self.kernel.type_of(*result), value as i128);
                    self.values[result.index()] = Some(match expr {
                        Expr::Get(variable) => self.variables.get(variable).copied().unwrap_or(int(0)),
                        Expr::Builtin(Builtin::GlobalId(Axis::X)) => int(self.item),
                        Expr::Builtin(Builtin::LocalId(Axis::X)) => int(self.item % GROUP_SIZE),
                        Expr::Builtin(Builtin::GroupId(Axis::X)) => int(self.item / GROUP_SIZE),
                        Expr::Builtin(Builtin::LocalSize(Axis::X)) => int(GROUP_SIZE),
                        Expr::Builtin(Builtin::LocalSize(_) | Builtin::GroupCount(_)) => int(1),
                        Expr::Builtin(_) => int(0),
                        _ => eval::expr(*expr, |value| self.values[value.index()]).unwrap().unwrap(),
                    });
                }
                Op::Set { variable, value } => _ = self.variables.insert(*variable, self.get(*value)),
                Op::Load { results, access } => {
                    results.iter().enumerate().for_each(|(lane, result)| _ = self.load(*result, access, lane));
                }
                Op::Store { access, values } => {
                    values.iter().enumerate().for_each(|(lane, value)| self.store(access, lane, self.get(*value)));
                }
                Op::Atomic { result, op, access, value } => {
                    let (old, value) = (self.load(*result, access, 0), self.get(*value));
                    let combined = |op| eval::binary(op, old, value).unwrap();
                    let new = match op {
                        AtomicOp::CompareExchange(expected) if old != self.get(*expected) => old,
                        AtomicOp::Load => old,
                        AtomicOp::Swap | AtomicOp::CompareExchange(_) => value,
                        AtomicOp::Add => combined(BinaryOp::Add),
                        AtomicOp::Min => combined(BinaryOp::Min),
                        AtomicOp::Max => combined(BinaryOp::Max),
                        AtomicOp::And => combined(BinaryOp::And),
                        AtomicOp::Or => combined(BinaryOp::Or),
                        AtomicOp::Xor => combined(BinaryOp::Xor),
                    };
                    self.store(access, 0, new);
                }
                Op::If { condition, then, otherwise } => {
                    self.run(if self.get(*condition).bits() != 0 { then } else { otherwise })?;
                }
                Op::Block { label, body } => _ = self.iterate(*label, body)?,
                Op::Loop { label, body } => while self.iterate(*label, body)? {},
                Op::For { label, index, start, end, step, body, .. } => {
                    for at in (self.get(*start).int()..self.get(*end).int()).step_by(self.get(*step).int() as usize) {
                        self.values[index.index()] = Some(Constant::from_int(self.kernel.type_of(*index), at));
                        if !self.iterate(*label, body)? {
                            break;
                        }
                    }
                }
                Op::Break(_) | Op::Continue(_) | Op::Return => return Err(op),
                _ => panic!("the reference cannot run {op:?}"),
            }
        }
        Ok(())
    }

    /// Whether the loop goes on.
    fn iterate(&mut self, label: Label, body: &'a [Statement]) -> Result<bool, &'a Op> {
        match self.run(body) {
            Err(Op::Break(target)) if *target == label => Ok(false),
            Err(Op::Continue(target)) if *target == label => Ok(true),
            other => other.map(|()| true),
        }
    }
}
