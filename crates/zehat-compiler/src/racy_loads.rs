//! Finds the loads, atomic or not, that may run at the same time as a write to their memory. Work-items that read one
//! element there need not get one value.

use std::collections::{HashMap, HashSet};

use zehat_ir::*;

/// The first result of each.
pub(super) fn racy_loads(kernel: &Kernel) -> HashSet<Value> {
    let mut paths = Paths::default();
    let start = paths.place(&[]);
    paths.block(&kernel.body, start);

    let mut racy = HashSet::new();
    for (&memory, Accesses { loads, writes }) in paths.accesses.iter().filter(|(_, it)| !it.writes.is_empty()) {
        match kernel.memories[memory].storage {
            // No barrier holds back the other groups.
            Storage::Buffer { .. } => racy.extend(loads.iter().map(|(_, result)| result)),
            Storage::Local { .. } | Storage::LaunchLocal { .. } => {
                let [later, earlier] = [&paths.next, &paths.previous].map(|steps| reached(steps, writes));
                let races = |place| later.contains(place) || earlier.contains(place);
                racy.extend(loads.iter().filter(|(place, _)| races(place)).map(|(_, result)| result));
            }
            Storage::Private { .. } | Storage::Table { .. } => {}
        }
    }
    racy
}

type Place = usize;

#[derive(Default)]
struct Accesses {
    loads: Vec<(Place, Value)>,
    writes: Vec<Place>,
}

/// The ways that control can take without passing a barrier.
#[derive(Default)]
struct Paths {
    next: Vec<Vec<Place>>,
    previous: Vec<Vec<Place>>,
    /// Where each label's `Break` and `Continue` lead.
    targets: HashMap<Label, [Place; 2]>,
    accesses: HashMap<Memory, Accesses>,
}

impl Paths {
    fn place(&mut self, after: &[Place]) -> Place {
        let place = self.next.len();
        self.next.push(Vec::new());
        self.previous.push(Vec::new());
        after.iter().for_each(|&from| self.step(from, place));
        place
    }

    fn step(&mut self, from: Place, to: Place) {
        self.next[from].push(to);
        self.previous[to].push(from);
    }

    /// Returns the place at its end.
    fn block(&mut self, block: &[Statement], start: Place) -> Place {
        block.iter().fold(start, |at, statement| self.statement(&statement.op, at))
    }

    fn statement(&mut self, op: &Op, at: Place) -> Place {
        match op {
            Op::Barrier | Op::Return => self.place(&[]),
            Op::Break(label) | Op::Continue(label) => {
                self.step(at, self.targets[label][usize::from(matches!(op, Op::Continue(_)))]);
                self.place(&[])
            }
            Op::If { then, otherwise, .. } => {
                let ends = [then, otherwise].map(|arm| self.block(arm, at));
                self.place(&ends)
            }
            Op::Block { label, body } | Op::Loop { label, body } | Op::For { label, body, .. } => {
                let (head, exit) = (self.place(&[at]), self.place(&[]));
                self.targets.insert(*label, [exit, head]);
                let end = self.block(body, head);
                self.step(end, if matches!(op, Op::Block { .. }) { exit } else { head });
                if matches!(op, Op::For { .. }) {
                    self.step(head, exit);
                }
                exit
            }
            _ => {
                let Some(access) = op.access() else { return at };
                let place = self.place(&[at]);
                let accesses = self.accesses.entry(access.memory).or_default();
                match op {
                    Op::Load { results, .. } => accesses.loads.push((place, results[0])),
                    Op::Atomic { op: AtomicOp::Load, result, .. } => accesses.loads.push((place, *result)),
                    _ => accesses.writes.push(place),
                }
                place
            }
        }
    }
}

fn reached(steps: &[Vec<Place>], starts: &[Place]) -> HashSet<Place> {
    let (mut open, mut reached) = (starts.to_vec(), HashSet::new());
    while let Some(place) = open.pop() {
        if reached.insert(place) {
            open.extend(&steps[place]);
        }
    }
    reached
}
