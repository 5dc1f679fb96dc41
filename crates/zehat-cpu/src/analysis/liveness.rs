//! Which variables may still be read, at each join and each barrier.

use std::collections::HashMap;
use std::mem::take;

use fixedbitset::FixedBitSet;
use zehat_ir::*;

use super::{Join, Place};

/// A bit for each variable.
pub(crate) type Variables = FixedBitSet;

pub(crate) struct Liveness {
    pub at_start: Variables,
    /// A loop's `Continue` also has all that is live at its top.
    pub at_joins: HashMap<Join, Variables>,
    pub at_barriers: HashMap<Place, Variables>,
    changed: bool,
}

impl Liveness {
    pub fn of(kernel: &Kernel) -> Self {
        let none = Variables::with_capacity(kernel.variables.len());
        let at_joins = HashMap::from([(Join::Return, none.clone())]);
        let mut liveness = Self { at_start: none.clone(), at_joins, at_barriers: HashMap::new(), changed: true };
        while take(&mut liveness.changed) {
            let mut live = none.clone();
            liveness.block(&kernel.body, &mut live);
            liveness.at_start = live;
        }
        liveness
    }

    fn block(&mut self, block: &[Statement], live: &mut Variables) {
        for Statement { op, .. } in block.iter().rev() {
            if let Some(label) = op.label() {
                self.at_joins.insert(Join::Break(label), live.clone());
            }
            match op {
                Op::Let { expr: Expr::Get(variable), .. } => live.insert(variable.index()),
                Op::Set { variable, .. } => live.remove(variable.index()),
                Op::Barrier => _ = self.at_barriers.insert(Place::of(op), live.clone()),
                Op::If { then, otherwise, .. } => {
                    self.at_joins.insert(Join::EndOfIf(Place::of(op)), live.clone());
                    let mut other = live.clone();
                    self.block(otherwise, &mut other);
                    self.block(then, live);
                    live.union_with(&other);
                    self.at_joins.insert(Join::Otherwise(Place::of(op)), other);
                }
                Op::Block { body, .. } => self.block(body, live),
                Op::Loop { label, body } => {
                    live.clear();
                    self.repeat(*label, body, live);
                }
                Op::For { label, body, .. } => self.repeat(*label, body, live),
                Op::Break(label) => live.clone_from(&self.at_joins[&Join::Break(*label)]),
                Op::Continue(label) => live.clone_from(&self.at_joins[&Join::Continue(*label)]),
                Op::Return => live.clear(),
                _ => {}
            }
        }
    }

    /// `live` comes as what is live if the loop ends by itself.
    fn repeat(&mut self, label: Label, body: &[Statement], live: &mut Variables) {
        let next = self.at_joins.entry(Join::Continue(label)).or_insert_with(|| live.clone());
        next.union_with(live);
        live.clone_from(next);
        self.block(body, live);
        let next = self.at_joins.get_mut(&Join::Continue(label)).expect("it has just been entered");
        self.changed |= !live.is_subset(next);
        next.union_with(live);
        live.clone_from(next);
    }
}
