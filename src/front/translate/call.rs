//! Inlines calls.

use super::emitter::counted;
use super::place::Place;
use super::value::Val;
use super::{Emitter, Flow, Frame};
use crate::front::resolve::tree::{Child, List};
use crate::front::resolve::{CompoundKind, Describe, Fact, Form, Type};

/// Deeper than this, calls are taken to be a recursion. rustc finds those that go through free functions alone.
const CALL_DEPTH: usize = 200;

impl Emitter {
    /// Runs `body` in a new frame of this function, or of a closure in it.
    pub(super) fn in_a_call<'e>(
        &'e self,
        callee: Describe,
        body: impl FnOnce(&Frame<'e>) -> Flow<Val<'e>>,
    ) -> Flow<Val<'e>> {
        let function = self.instance(callee).function;
        if self.calls.get() >= CALL_DEPTH && !function.is_builtin {
            let name = function.name;
            return self.refuse(format_args!("`{name}` recurses, which kernels cannot; use a loop"));
        }
        self.labelled(|exit| counted(&self.calls, || body(&Frame::new(self, callee, Some(exit.clone())))))
    }

    pub(super) fn inline<'e>(&'e self, callee: Describe, arguments: Vec<Val<'e>>) -> Flow<Val<'e>> {
        let instance = self.instance(callee);
        let result = self.in_a_call(callee, |frame| {
            let mut params = instance.function.params.iter().zip(arguments);
            params.try_for_each(|((_, pattern), argument)| frame.bind_parameter(pattern, argument))?;
            frame.value(&instance.function.body)
        })?;
        match instance.function.items {
            Some(items) => self.invoke(instance.fact(items), vec![result]),
            None => Ok(result),
        }
    }

    pub(super) fn invoke<'e>(&'e self, callee: &Fact, mut arguments: Vec<Val<'e>>) -> Flow<Val<'e>> {
        match callee {
            Fact::Callee(callee) => self.inline(*callee, arguments),
            Fact::Imported(function) => self.inline_imported(function, arguments),
            Fact::Primitive([family, name], output) => self.primitive(family, name, arguments, output),
            Fact::Constructor(Type::Compound(compound), variant) => {
                Ok(Val::variant(self, compound, *variant, arguments))
            }
            Fact::Identity => Ok(arguments.remove(0)),
            Fact::Operator(ty) => self.convert(arguments.remove(0), ty),
            Fact::Comparison(how) => {
                let side = |position: usize| Place::of(arguments[position].clone()).target(self);
                self.ordering(&side(0)?, &side(1)?, how)
            }
            Fact::Items(conversion, own) => {
                let items = self.invoke(conversion, arguments)?;
                Ok(if let Some(own) = own {
                    Val::positional(CompoundKind::Iterator(Form::Own(*own)), vec![items])
                } else {
                    items
                })
            }
            Fact::Refused(reason) => self.refuse(reason),
            Fact::Unmarked(name) => {
                self.refuse(format_args!("`{name}` hides a helper of the same name; put `#[device]` on it too"))
            }
            _ => unreachable!("the tree names a callee here"),
        }
    }
}

impl<'e> Frame<'e> {
    pub(super) fn values(&self, nodes: List) -> Flow<Vec<Val<'e>>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    pub(super) fn call(&self, fact: usize, receiver: Option<Child>, arguments: List) -> Flow<Val<'e>> {
        let (e, Some(receiver)) = (self.e, receiver) else {
            return self.e.invoke(self.instance.fact(fact), self.values(arguments)?);
        };
        let (place, (route, callee)) = (self.routed(receiver, fact)?, self.instance.route(fact));
        let first = if route.reads { place.read(e)? } else { place.borrow(e, route.is_mutable)? };
        e.invoke(callee, [first].into_iter().chain(self.values(arguments)?).collect())
    }
}
