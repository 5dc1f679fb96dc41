//! The built-in methods and functions, spelled out in the op model.

mod cooperation;
mod float;
pub(super) mod half;
mod int;
mod number;
mod option;
mod slice;
mod tile;

use super::place::Place;
use super::value::Val;
use super::{Emitter, Flow, Frame};
use crate::front::resolve::tree::List;
use crate::front::resolve::{CompoundKind, Type};

impl<'e> Frame<'e> {
    pub(super) fn builtin_method(
        &self,
        receiver: &Place<'e>,
        name: &str,
        arguments: List,
        output: &Type,
    ) -> Flow<Val<'e>> {
        let e = self.e;
        if name == "clone" {
            return receiver.through(e, output.indirections())?.read(e);
        }
        let base = receiver.through(e, 0)?;
        match base.ty() {
            Type::Number(_) => {
                let receiver = base.read(e)?;
                e.builtin_function(name, &[vec![receiver], self.values(arguments)?].concat(), output)
            }
            Type::Atomic(_) => e.atomic_method(&base, name, &self.values(arguments)?, output),
            Type::Compound(compound) if compound.kind == CompoundKind::Context => {
                e.context_method(name, &self.values(arguments)?, output)
            }
            Type::Compound(_) => e.option_method(&base.read(e)?, name, &self.values(arguments)?),
            // It takes its receiver by value, before the arguments can change it.
            _ if name == "dot4" => e.dot4(&base.read(e)?, &self.values(arguments)?),
            // Rust lets only a trait of the user's get here, and the native body would write to a constant.
            _ if slice::writes(name) && receiver.ty().indirections() > 0 && !base.is_writable() => e.not_built_in(name),
            _ => e.slice_method(base, name, &self.values(arguments)?, output),
        }
    }
}

impl Emitter {
    pub(super) fn builtin_function<'e>(&'e self, name: &str, arguments: &[Val<'e>], output: &Type) -> Flow<Val<'e>> {
        match (name, arguments) {
            ("mem::swap", [Val::Pointer(left), Val::Pointer(right)]) => self.swap(left, right),
            ("mem::replace", [Val::Pointer(place), new]) => {
                let old = place.read(self)?;
                place.write(self, new.clone()).map(|()| old)
            }
            // `min` and `max` of two references give a reference.
            _ => Ok((0..output.indirections())
                .fold(self.number_function(name, arguments, output)?, |value, _| Val::pointer(Place::Fixed(value)))),
        }
    }

    /// Builtins are known by their names, so a trait of the user's can stand behind one. The native body would then
    /// take the builtin's result for the trait's.
    pub(super) fn require_result<'e>(&'e self, name: &str, result: Val<'e>, output: &Type) -> Flow<Val<'e>> {
        if holds_the_same(&result.ty(), output) {
            return Ok(result);
        }
        self.not_built_in(name)
    }

    fn swap<'e>(&'e self, left: &Place<'e>, right: &Place<'e>) -> Flow<Val<'e>> {
        let (first, second) = (left.read(self)?, right.read(self)?);
        left.write(self, second)?;
        right.write(self, first).map(|()| Val::unit())
    }

    fn not_built_in<T>(&self, name: &str) -> Flow<T> {
        self.refuse(format_args!("this `{name}` is not the built-in one; write it as a `#[device] fn`"))
    }

    fn no_method<T>(&self, name: &str) -> Flow<T> {
        self.unsupported(format_args!("`{name}` on this type"))
    }
}

/// Equality, apart from what translated values do not keep: names, mutability, and whether a length is a constant.
fn holds_the_same(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Number(left) | Type::Atomic(left), Type::Number(right) | Type::Atomic(right)) => {
            left.stored() == right.stored()
        }
        (Type::Array(_, left), Type::Array(_, right)) if left != right => false,
        (Type::Array(left, _) | Type::Slice(left), Type::Array(right, _) | Type::Slice(right))
        | (Type::Pointer(left, _), Type::Pointer(right, _)) => holds_the_same(left, right),
        (Type::Compound(left), Type::Compound(right)) => {
            left.fields.len() == right.fields.len()
                && left.fields.iter().zip(&right.fields).all(|(left, right)| holds_the_same(&left.ty, &right.ty))
        }
        _ => false,
    }
}
