//! Where the barriers are, and which values outlive one.

use std::collections::HashSet;

use zehat_ir::*;

use super::Place;

pub(crate) fn cooperates(kernel: &Kernel) -> bool {
    let is_local = |storage: &Storage| matches!(storage, Storage::Local { .. } | Storage::LaunchLocal { .. });
    kernel.memories.iter().any(|(_, memory)| is_local(&memory.storage))
        || any_op(&kernel.body, &mut |op| *op == Op::Barrier)
}

/// A *stretch* is a part of the text that a turn can enter only at its start. A new one starts after each barrier, and
/// at the top of each loop that has one. A value is in a register only in the stretch that defines it.
pub(crate) struct Barriers {
    pub count: usize,
    /// The barriers, and the statements that hold one. A group reaches each of these together, and decides alike there.
    holders: HashSet<Place>,
    /// Whether each value is used outside its stretch.
    outlives: Vec<bool>,
}

impl Barriers {
    pub fn of(kernel: &Kernel) -> Self {
        let mut barriers = Self { count: 0, holders: HashSet::new(), outlives: vec![false; kernel.values.len()] };
        barriers.find(&kernel.body);
        barriers.follow(&kernel.body, &mut 0, &mut vec![0; kernel.values.len()]);
        barriers
    }

    pub fn holds(&self, op: &Op) -> bool {
        self.count > 0 && self.holders.contains(&Place::of(op))
    }

    /// Whether a stretch starts at the top of this statement's body, or after it if it has none.
    pub fn starts_stretch(&self, op: &Op) -> bool {
        matches!(op, Op::Barrier | Op::Loop { .. } | Op::For { .. }) && self.holds(op)
    }

    pub fn outlives_its_stretch(&self, value: Value) -> bool {
        self.outlives[value.index()]
    }

    fn find(&mut self, block: &[Statement]) {
        for Statement { op, .. } in block {
            let before = self.count;
            self.count += usize::from(*op == Op::Barrier);
            op.blocks().for_each(|nested| self.find(nested));
            if self.count > before {
                self.holders.insert(Place::of(op));
            }
        }
    }

    fn follow(&mut self, block: &[Statement], stretch: &mut u32, defined_in: &mut [u32]) {
        for Statement { op, .. } in block {
            op.for_each_operand(|value| self.outlives[value.index()] |= defined_in[value.index()] != *stretch);
            *stretch += u32::from(self.starts_stretch(op));
            op.results().iter().for_each(|result| defined_in[result.index()] = *stretch);
            op.blocks().for_each(|nested| self.follow(nested, stretch, defined_in));
            if let Op::For { index, end, step, .. } = *op {
                for value in [index, end, step] {
                    self.outlives[value.index()] |= defined_in[value.index()] != *stretch;
                }
            }
        }
    }
}
