//! The places where lanes that took different ways meet again.
//!
//! Lanes that jump while others still have work in the statements that they leave *wait* at their target. Control then
//! goes to the innermost join where any may be waiting. The analysis and the generator both follow this one rule.

use zehat_ir::Label;

use super::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Join {
    Otherwise(Place),
    EndOfIf(Place),
    Break(Label),
    Continue(Label),
    Return,
}

pub(crate) struct Open<T> {
    pub join: Join,
    pub waiting: bool,
    pub data: T,
}

/// The joins of the statements that are open, the outermost first. That is [`Join::Return`].
pub(crate) struct Joins<T>(pub Vec<Open<T>>);

impl<T> Joins<T> {
    pub fn push(&mut self, join: Join, waiting: bool, data: T) {
        self.0.push(Open { join, waiting, data });
    }

    pub fn pop(&mut self) -> Open<T> {
        self.0.pop().expect("each join is closed once")
    }

    pub fn depth_of(&self, join: Join) -> usize {
        self.0.iter().rposition(|open| open.join == join).expect("a jump is inside its target")
    }

    pub fn innermost_waiting(&self) -> Option<usize> {
        self.0.iter().rposition(|open| open.waiting)
    }

    pub fn note_waiting(&mut self, join: Join) {
        let depth = self.depth_of(join);
        self.0[depth].waiting = true;
    }

    /// Sends the active lanes to the join at `target`, and returns the depth of the join where control goes.
    pub fn leave(&mut self, target: usize) -> usize {
        let next = self.innermost_waiting().map_or(target, |depth| depth.max(target));
        self.0[target].waiting |= next != target;
        next
    }
}
