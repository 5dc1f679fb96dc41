//! Inlines calls.

use super::emitter::counted;
use super::place::Place;
use super::value::Val;
use super::{Emitter, Flow, Frame};
use crate::front::resolve::tree::List;
use crate::front::resolve::{Describe, Fact, Pointing, Type};

/// Deeper than this, calls are taken to be a recursion. rustc finds those that go through free functions alone.
const CALL_DEPTH: usize = 64;

impl Emitter {
    pub(super) fn inline<'e>(&'e self, callee: Describe, arguments: Vec<Val<'e>>) -> Flow<Val<'e>> {
        let function = self.instance(callee).function;
        if self.calls.get() >= CALL_DEPTH {
            let name = function.name;
            return self.refuse(format_args!("`{name}` recurses, which kernels cannot; use a loop"));
        }
        self.labelled(|exit| {
            let frame = Frame::new(self, callee, Some(exit.clone()));
            for ((ty, pattern), argument) in function.params.iter().zip(arguments) {
                frame.bind_value(pattern, frame.coerce(argument, *ty)?)?;
            }
            frame.coerce(counted(&self.calls, || frame.value(&function.body))?, function.output)
        })
    }

    /// What the callee's parameter at `position` takes, from a place that Rust borrows or dereferences to fit it.
    pub(super) fn adjust<'e>(&'e self, place: &Place<'e>, callee: Describe, position: usize) -> Flow<Val<'e>> {
        let instance = self.instance(callee);
        self.adjust_to(place, instance.ty(instance.function.params[position].0))
    }

    fn adjust_to<'e>(&'e self, place: &Place<'e>, ty: &Type) -> Flow<Val<'e>> {
        match ty {
            Type::Pointer(to, pointing) => {
                place.through(self, to.indirections())?.borrow(self, *pointing == Pointing::Mutable)
            }
            _ => place.through(self, 0)?.read(self),
        }
    }
}

impl<'e> Frame<'e> {
    pub(super) fn coerce(&self, value: Val<'e>, ty: usize) -> Flow<Val<'e>> {
        value.coerce(self.e, self.ty(ty).indirections())
    }

    pub(super) fn values(&self, nodes: List) -> Flow<Vec<Val<'e>>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    pub(super) fn call(&self, callee: usize, receiver: Option<Place<'e>>, arguments: List) -> Flow<Val<'e>> {
        let e = self.e;
        let after =
            |first: Option<Flow<Val<'e>>>| first.into_iter().chain(arguments.iter().map(|node| self.value(node)));
        match self.instance.fact(callee) {
            &Fact::Callee(callee) => {
                e.inline(callee, after(receiver.map(|place| e.adjust(&place, callee, 0))).collect::<Flow<_>>()?)
            }
            Fact::Primitive { name, receiver: ty, output } => {
                let arguments = after(receiver.map(|place| e.adjust_to(&place, ty))).collect::<Flow<Vec<_>>>()?;
                e.primitive(name, ty, &arguments, output)
            }
            Fact::Unmarked(name) => {
                e.refuse(format_args!("`{name}` hides a helper of the same name; put `#[device]` on it too"))
            }
            _ => unreachable!("the tree names a callee here"),
        }
    }
}
