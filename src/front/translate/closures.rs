//! Closures, and functions as values. Each is a struct of what it captures, whose type tells its code.

use super::place::Place;
use super::value::Val;
use super::{Emitter, Flow, Frame};
use crate::front::resolve::tree::Closure;
use crate::front::resolve::{Code, CompoundKind, Fact, Type};

/// The names of the fields, which tell how each variable is captured.
const BORROWED: &str = "&";
pub(super) const CHANGED: &str = "mut";
const COPIED: &str = "";

impl<'e> Frame<'e> {
    pub(super) fn closure(&self, closure: &'static Closure) -> Flow<Val<'e>> {
        let capture = |&(local, changes): &(usize, bool)| {
            let place = self.local(local);
            // Rust may move what is not `Copy`, and then let its variable be assigned.
            let (ty, may_move) = (place.ty(), |ty: &Type| matches!(ty, Type::Compound(compound) if !compound.is_copy));
            let has_array = !matches!(place, Place::Fixed(_)) && ty.contains(|ty| matches!(ty, Type::Array(..)));
            let is_costly = has_array && !ty.holds_pointers() && !ty.contains(may_move);
            Ok(match closure.is_move {
                false if changes || is_costly => (BORROWED, Val::pointer(place)),
                _ => (if changes { CHANGED } else { COPIED }, place.read(self.e)?),
            })
        };
        let fields = closure.captures.iter().map(capture).collect::<Flow<_>>()?;
        Ok(Val::named(CompoundKind::Function(Code::Closure(self.instance.describe, closure)), fields))
    }
}

impl Emitter {
    /// Calls the value at a place, or what that refers to.
    pub(super) fn apply<'e>(&'e self, callee: &Place<'e>, mut arguments: Vec<Val<'e>>) -> Flow<Val<'e>> {
        let callee = callee.through(self)?;
        if let Place::Fixed(Val::Body(body)) = &callee {
            return body.0(arguments.remove(0)).map(|()| Val::unit());
        }
        let compound = callee.compound(self)?;
        match compound.kind {
            CompoundKind::Function(Code::Named(within, fact)) => match self.instance(within).fact(fact) {
                Fact::Function(callee) => self.invoke(callee, arguments),
                _ => unreachable!("the value was made of a function"),
            },
            CompoundKind::Function(Code::Given(code)) => {
                self.inline(code, [arguments, callee.read(self)?.parts().to_vec()].concat())
            }
            CompoundKind::Function(Code::Closure(within, closure)) => {
                let callee = callee.writable(self)?;
                self.in_a_call(within, |frame| {
                    for (position, (local, _)) in closure.captures.iter().enumerate() {
                        let field = callee.field(self, position)?;
                        frame.place_local(
                            *local,
                            if compound.fields[position].name == BORROWED { field.target(self)? } else { field },
                        );
                    }
                    closure
                        .params
                        .iter()
                        .zip(arguments)
                        .try_for_each(|(pattern, value)| frame.bind_value(pattern, value))?;
                    frame.value(closure.body)
                })
            }
            _ => self.refuse("a call goes through a `Deref`; write its `*`"),
        }
    }
}
