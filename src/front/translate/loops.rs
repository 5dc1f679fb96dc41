//! `loop`, `while` and `for`.

use std::rc::Rc;

use zehat_ir::Op;

use super::conditions::links;
use super::flow::Exit;
use super::frame::Targets;
use super::value::Val;
use super::{Flow, Frame};
use crate::front::resolve::tree::{Child, Pattern};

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
        pattern: &'static Pattern,
        items: Val<'e>,
        body: Child,
        unroll: bool,
    ) -> Flow<Val<'e>> {
        let frame = self.clone();
        let turn = move |item, targets| {
            frame
                .with_label(label, targets, || frame.bind_value(pattern, item).and_then(|()| frame.value(body)))
                .map(drop)
        };
        self.e.each(items, unroll, Rc::new(turn)).map(|()| Val::unit())
    }
}
