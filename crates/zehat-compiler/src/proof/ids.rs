//! The ids and sizes of a dispatch, and how they bound each other.

use std::collections::HashMap;

use zehat_ir::*;

use super::forms::always;
use super::host::{Input, Quantity};
use super::interval::{self, Interval};
use super::poly::Poly;
use super::solver::Solver;

pub(super) struct Ids(HashMap<Builtin, Poly>);

impl Ids {
    pub fn new(solver: &mut Solver, attributes: Attributes, whole_groups: bool) -> Self {
        use Builtin::*;
        let range = |builtin| interval::of_builtin(attributes, builtin);
        let below = |solver: &mut Solver, builtin, size: &Poly| {
            if range(builtin) == Interval::point(0) {
                return Poly::default();
            }
            let id = solver.unknown(range(builtin));
            at_most(solver, Some(id.offset(1)), size);
            id
        };
        let (mut ids, mut items) = (HashMap::new(), Some(Poly::from(1)));
        for axis in Axis::ALL.into_iter().rev() {
            let inputs = [
                (GlobalSize(axis), Input::GlobalSize(axis)),
                (LocalSize(axis), Input::LocalSize(axis)),
                (GroupCount(axis), Input::GroupCount(axis)),
            ];
            ids.extend(
                inputs.map(|(builtin, input)| (builtin, solver.host.atom(Quantity::Input(input), range(builtin)))),
            );
            let [size, local, count] = inputs.map(|(builtin, _)| ids[&builtin].clone());
            let (group, within) = (below(solver, GroupId(axis), &count), below(solver, LocalId(axis), &local));
            let position = group.times(&local).and_then(|first| first.plus(&within));
            let global = match position {
                Some(position) if whole_groups => position,
                // The work-items past the end of the range never start.
                _ => {
                    at_most(solver, position.map(|position| position.offset(1)), &size);
                    if local == Poly::from(1) { group.clone() } else { below(solver, GlobalId(axis), &size) }
                }
            };
            ids.extend([(GroupId(axis), group), (LocalId(axis), within), (GlobalId(axis), global)]);
            items = items.and_then(|items| items.times(&local));
        }

        // Unless the kernel fixes it, the size depends on the device, which the host's tests know nothing of.
        let items = items.expect("three factors");
        let (size, count) = match attributes.sub_group.map(i128::from) {
            Some(size) => (size.into(), solver.quotient(&items.offset(size - 1), &size.into())),
            None => {
                let [size, count] = [SubGroupSize, SubGroupCount].map(|builtin| solver.unknown(range(builtin)));
                at_most(solver, Some(count.clone()), &items);
                at_most(solver, count.times(&size), &items);
                (size, count)
            }
        };
        ids.extend([(SubGroupId, below(solver, SubGroupId, &count)), (Lane, below(solver, Lane, &size))]);
        ids.extend([(SubGroupSize, size), (SubGroupCount, count)]);
        Self(ids)
    }

    pub fn get(&self, builtin: Builtin) -> Poly {
        self.0[&builtin].clone()
    }
}

fn at_most(solver: &mut Solver, smaller: Option<Poly>, larger: &Poly) {
    if let Some(slack) = smaller.and_then(|smaller| larger.minus(&smaller)) {
        solver.define(always(slack).into());
    }
}
