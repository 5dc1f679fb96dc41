//! Finds the local arrays that need no zeroing, by following each work-item of a group through its stores.
//!
//! A read is safe if its element has been stored earlier in the text, by any work-item: were there no barrier between
//! the two, they would race.

use std::collections::{BTreeSet, HashMap};

use zehat_ir::*;

use crate::edit::{Definitions, contains, escapes, meeting};

const MOST_STEPS: u32 = 300_000;
const DEEPEST: u32 = 32;

/// Whether the kernel reads only those elements of a local memory that it has stored.
pub(super) fn is_overwritten(kernel: &Kernel, definitions: &Definitions, memory: Memory) -> bool {
    let (Some(local), &Storage::Local { len, .. }) = (kernel.attributes.local, &kernel.memories[memory].storage) else {
        return false;
    };
    let mut group =
        Group { definitions, memory, local, len: len as usize, item: [0; 3], counters: HashMap::new(), steps: 0 };
    group.block(&kernel.body, BTreeSet::new()).is_some()
}

struct Group<'a> {
    definitions: &'a Definitions,
    memory: Memory,
    local: [u32; 3],
    len: usize,
    /// The work-item being followed, and the indices of the loops that it is in.
    item: [u32; 3],
    counters: HashMap<Value, Constant>,
    steps: u32,
}

type Elements = BTreeSet<i128>;

/// `None`, from these, is a read that may find nothing stored.
impl Group<'_> {
    /// Takes a block that the whole group enters.
    fn block(&mut self, block: &[Statement], mut stored: Elements) -> Option<()> {
        let is_meeting = |op: &Op| meeting(op) == Some(Scope::Group);
        let last_meeting = block.iter().rposition(|statement| is_meeting(&statement.op));
        let mut together = true;
        for (at, statement) in block.iter().enumerate() {
            if stored.len() == self.len {
                break;
            }
            if contains(statement, is_meeting) {
                statement.op.blocks().try_for_each(|nested| self.block(nested, stored.clone()))?;
            } else if contains(statement, |op| self.touches(op)) {
                let ([x, y, z], mut new) = (self.local, Elements::new());
                for id in 0..x * y * z {
                    self.item = [id % x, id / x % y, id / x / y];
                    self.follow(std::slice::from_ref(statement), &stored, &mut new)?;
                }
                if together && !contains(statement, Op::is_jump) {
                    stored.extend(new.range(0..self.len as i128));
                }
            }
            // Before a barrier, all take a jump or none does.
            together &= Some(at) < last_meeting || !escapes(statement);
        }
        Some(())
    }

    fn touches(&self, op: &Op) -> bool {
        op.access().is_some_and(|access| access.memory == self.memory)
    }

    /// Adds the elements that one work-item is sure to store.
    fn follow(&mut self, block: &[Statement], stored: &Elements, new: &mut Elements) -> Option<()> {
        for Statement { op, .. } in block {
            self.steps = Some(self.steps + 1).filter(|steps| *steps < MOST_STEPS)?;
            match *op {
                Op::If { condition, ref then, ref otherwise } => match self.value(condition, 0) {
                    Some(truth) => self.follow(if truth.bits() != 0 { then } else { otherwise }, stored, new)?,
                    None => {
                        let (mut first, mut second) = (Elements::new(), Elements::new());
                        self.follow(then, stored, &mut first)?;
                        self.follow(otherwise, stored, &mut second)?;
                        new.extend(first.intersection(&second));
                    }
                },
                Op::For { index, start, end, step, ref body, .. } => {
                    match [start, end, step].map(|it| self.value(it, 0)) {
                        [Some(start), Some(end), Some(step)] if step.int() > 0 && !body.is_empty() => {
                            for position in (start.int()..end.int()).step_by(step.int() as usize) {
                                self.counters.insert(index, Constant::from_int(start.ty(), position));
                                self.follow(body, stored, new)?;
                            }
                            self.counters.remove(&index);
                        }
                        _ => self.follow(body, stored, &mut Elements::new())?,
                    }
                }
                Op::Load { access, .. } | Op::Store { access, .. } | Op::Atomic { access, .. } if self.touches(op) => {
                    let first = self.value(access.index, 0).map(Constant::int);
                    let elements = first.map(|first| first..first + op.accessed().len() as i128);
                    match op {
                        Op::Store { .. } => new.extend(elements.into_iter().flatten()),
                        _ => elements?.all(|element| stored.contains(&element)).then_some(())?,
                    }
                }
                _ => op.blocks().try_for_each(|nested| self.follow(nested, stored, &mut Elements::new()))?,
            }
        }
        Some(())
    }

    /// A value that depends on nothing but the work-item's place in its group and the loops that it is in.
    fn value(&mut self, value: Value, depth: u32) -> Option<Constant> {
        self.steps += 1;
        match self.definitions.get(value) {
            _ if depth > DEEPEST || self.steps > MOST_STEPS => None,
            None => self.counters.get(&value).copied(),
            Some(Expr::Builtin(Builtin::LocalId(axis))) => {
                Some(Constant::from_bits(Type::U64, self.item[axis as usize].into()))
            }
            Some(expr) => eval::expr(expr, |operand| self.value(operand, depth + 1))?.ok(),
        }
    }
}
