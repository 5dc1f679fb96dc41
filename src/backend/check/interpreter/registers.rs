//! Gives each value and variable a row of cells, one for each work-item. A row is used again once its value is dead.

use zehat_ir::*;

#[derive(Clone, Copy)]
pub(super) struct Register {
    pub start: usize,
    /// Zero if all work-items have the same value, which is then computed once and kept in the first cell.
    pub item_mask: usize,
    pub ty: Type,
}

impl Register {
    pub fn is_uniform(self) -> bool {
        self.item_mask == 0
    }
}

pub(super) struct Registers {
    pub values: Vec<Register>,
    /// These have the first rows.
    pub variables: Vec<Register>,
    pub cells: usize,
}

impl Registers {
    pub fn allocate(kernel: &Kernel, group_size: usize) -> Self {
        let row = |index, ty| Register { start: index * group_size, item_mask: usize::MAX, ty };
        let mut allocator = Allocator {
            registers: Self {
                values: kernel.values.iter().map(|(_, info)| row(0, info.ty)).collect(),
                variables: kernel.variables.iter().map(|(variable, info)| row(variable.index(), info.ty)).collect(),
                cells: kernel.variables.len() * group_size,
            },
            group_size,
            free: Vec::new(),
            lives: vec![(0, 0); kernel.values.len()],
            positions: Vec::new(),
        };
        allocator.find_last_uses(&kernel.body);
        allocator.assign(&kernel.body);
        allocator.registers
    }
}

struct Allocator {
    registers: Registers,
    group_size: usize,
    /// The starts of rows that nothing uses.
    free: Vec<usize>,
    /// By value, the depth of its block, and the position there of the last statement that needs it.
    lives: Vec<(usize, usize)>,
    /// The position of the current statement in each enclosing block.
    positions: Vec<usize>,
}

impl Allocator {
    fn find_last_uses(&mut self, block: &Block) {
        let depth = self.positions.len();
        for (position, Statement { op, .. }) in block.iter().enumerate() {
            self.positions.push(position);
            op.for_each_operand(|value| {
                let (depth, last) = &mut self.lives[value.index()];
                *last = self.positions[*depth];
            });
            op.results().iter().for_each(|result| self.lives[result.index()] = (depth, position));
            op.blocks().for_each(|nested| self.find_last_uses(nested));
            self.positions.pop();
        }
    }

    fn assign(&mut self, block: &Block) {
        let mut ending = vec![Vec::new(); block.len()];
        for (position, Statement { op, .. }) in block.iter().enumerate() {
            let item_mask = if self.is_uniform(op) { 0 } else { usize::MAX };
            for result in op.results() {
                let start = self.free.pop().unwrap_or_else(|| {
                    self.registers.cells += self.group_size;
                    self.registers.cells - self.group_size
                });
                let register = &mut self.registers.values[result.index()];
                (register.start, register.item_mask) = (start, item_mask);
                ending[self.lives[result.index()].1].push(start);
            }
            op.blocks().for_each(|nested| self.assign(nested));
            self.free.append(&mut ending[position]);
        }
    }

    fn is_uniform(&self, op: &Op) -> bool {
        use Builtin::*;
        let mut uniform = match op {
            Op::Let { expr: Expr::Get(_) | Expr::Builtin(GlobalId(_) | LocalId(_) | Lane | SubGroupId), .. } => false,
            _ => matches!(op, Op::Let { .. } | Op::For { .. }),
        };
        op.for_each_operand(|value| uniform &= self.registers.values[value.index()].is_uniform());
        uniform
    }
}
