//! The primitives: the builtins that `lang` declares with no body, spelled out in the op model.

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
use super::{Emitter, Flow};
use crate::front::resolve::{CompoundKind, Type};

impl Emitter {
    /// The first argument is the receiver, unless its type is `()`.
    pub(super) fn primitive<'e>(
        &'e self,
        name: &str,
        receiver: &Type,
        arguments: &[Val<'e>],
        output: &Type,
    ) -> Flow<Val<'e>> {
        let own = if let Type::Pointer(to, _) = receiver { to } else { receiver };
        let Some((first, rest)) = arguments.split_first() else { return self.no_method(name) };
        let place = || Place::of(first.clone()).through(self, 0);
        match own {
            _ if name == "__select" => Ok(rest[0].select(first.term(self)?, &rest[1]).unwrap_or_else(Val::unit)),
            Type::Array(..) if name == "dot4" => self.dot4(first, rest),
            Type::Array(..) | Type::Slice(_) => self.slice_method(place()?, name, rest, output),
            Type::Atomic(_) => self.atomic_method(&place()?, name, rest, output),
            Type::Compound(compound) if compound.kind == CompoundKind::Context => {
                self.context_method(name, rest, output)
            }
            Type::Compound(compound) if compound.kind != CompoundKind::Tuple => {
                self.option_method(&place()?.read(self)?, name, rest)
            }
            _ => self.number_function(name, arguments, output),
        }
    }

    fn no_method<T>(&self, name: &str) -> Flow<T> {
        unreachable!("the primitive `{name}` is declared, and not implemented")
    }
}
