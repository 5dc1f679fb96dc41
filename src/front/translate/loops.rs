//! `loop`, `while` and `for`.

use zehat_ir::Op;

use super::conditions::links;
use super::emitter::counted;
use super::flow::Exit;
use super::frame::Targets;
use super::term::Term;
use super::value::Val;
use super::{Flow, Frame};
use crate::front::resolve::tree::{Child, Items, Pattern};

/// The most turns that `#[unroll]` writes out.
const UNROLLED_TURNS: usize = 1024;

impl<'e> Frame<'e> {
    pub(super) fn repeat(&self, label: usize, condition: Option<Child>, body: Child) -> Flow<Val<'e>> {
        let (e, leave) = (self.e, Exit::of_loop(self.e));
        let turn = || {
            for link in condition.map_or_else(Vec::new, links) {
                let (holds, bindings) = self.test_link(&link)?;
                e.when(!holds, || leave.jump::<()>(e, Val::unit()))?;
                self.bind_link(&bindings)?;
            }
            self.value(body).map(drop)
        };
        let body = self.with_label(label, Targets { leave: leave.clone(), next: None }, || e.loop_body(&turn))?;
        e.push(Op::Loop { label: leave.label, body });
        leave.result(e)
    }

    pub(super) fn for_each(
        &self,
        label: usize,
        pattern: &Pattern,
        items: &Items,
        body: Child,
        unroll: bool,
    ) -> Flow<Val<'e>> {
        let (e, sequence) = (self.e, self.sequence(items)?);
        let turn = |item: Val<'e>| self.bind_value(pattern, item).and_then(|()| self.value(body));
        if let Some(turns) = unroll.then(|| sequence.len(e).as_size()).flatten().filter(|len| *len <= UNROLLED_TURNS) {
            return e.labelled(|leave| {
                for position in 0..turns {
                    e.labelled(|next| {
                        let targets = Targets { leave: leave.clone(), next: Some(next.clone()) };
                        let item = sequence.item(e, e.size(position))?;
                        counted(&e.guards, || self.with_label(label, targets, || turn(item)))
                    })?;
                }
                Ok(Val::unit())
            });
        }

        let leave = Exit::of_loop(e);
        self.with_label(label, Targets { leave: leave.clone(), next: None }, || match sequence.as_range() {
            Some(bounds) => e.count(leave.label, bounds, unroll, &|index| turn(index.into()).map(drop)),
            None => {
                let turn = |position: Term<'e>| turn(sequence.item(e, position)?).map(drop);
                e.count(leave.label, [e.size(0), sequence.len(e), e.size(1)], unroll, &turn)
            }
        })?;
        Ok(Val::unit())
    }
}
