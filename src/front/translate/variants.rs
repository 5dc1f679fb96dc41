//! Enums with fields, `Option` and `Result` among them.

use std::rc::Rc;

use super::place::Place;
use super::term::Term;
use super::value::Val;
use super::{Emitter, Flow, Frame, Stop};
use crate::front::resolve::tree::Expr;
use crate::front::resolve::{Compound, CompoundKind, Fact, OPTION, RESULT, Type};

impl<'e> Val<'e> {
    /// A struct is its own one variant.
    pub(super) fn variant(e: &'e Emitter, compound: &Rc<Compound>, variant: usize, given: Vec<Self>) -> Self {
        let (own, mut given) = (compound.fields_of(variant), given.into_iter());
        let fields = compound.fields.iter().enumerate().map(|(position, field)| match &field.ty {
            _ if own.contains(&position) => given.next().expect("rustc has counted the fields"),
            Type::Number(tag) if position == 0 => {
                Self::Number(*tag, e.int(tag.stored(), compound.variants()[variant].tag))
            }
            ty => Self::zero(e, ty),
        });
        Self::compound(compound, fields.collect())
    }

    pub(super) fn option(is_some: Term<'e>, payload: impl Into<Self>) -> Self {
        Self::named(CompoundKind::Enum(OPTION), vec![("", is_some.into()), ("0", payload.into())])
    }

    pub(super) fn result(is_error: Term<'e>, payload: Self, error: Self) -> Self {
        Self::named(CompoundKind::Enum(RESULT), vec![("", is_error.into()), ("0", payload), ("0", error)])
    }
}

impl<'e> Place<'e> {
    pub(super) fn is_variant(&self, e: &'e Emitter, variant: usize) -> Flow<Term<'e>> {
        let compound = self.compound(e)?;
        let Some(own) = compound.variants().get(variant) else { return Ok(e.flag(true)) };
        for position in compound.fields_of(variant) {
            if self.field(e, position)?.is_absent(e) {
                return Ok(e.flag(false));
            }
        }
        let tag = self.term_at(e, 0)?;
        Ok(match (tag.ty(), own.tag) {
            (zehat_ir::Type::Bool, 0) => !tag,
            (zehat_ir::Type::Bool, _) => tag,
            _ => tag.equals(own.tag),
        })
    }

    /// Writes an enum where the fields of its variants overlap.
    pub(super) fn write_variant(&self, e: &'e Emitter, value: &Self) -> Flow<()> {
        let (compound, copy) = (self.compound(e)?, |at| self.field(e, at)?.write(e, value.field(e, at)?.read(e)?));
        copy(0)?;
        (0..compound.variants().len()).try_for_each(|variant| {
            e.when(value.is_variant(e, variant)?, || compound.fields_of(variant).try_for_each(copy))
        })
    }

    /// Whether it is a `Some` or an `Ok`.
    pub(super) fn has_payload(&self, e: &'e Emitter) -> Flow<Term<'e>> {
        self.is_variant(e, usize::from(self.compound(e)?.variants() == OPTION))
    }
}

impl Emitter {
    pub(super) fn variant_named(&self, compound: &Compound, name: &str) -> Flow<usize> {
        match compound.variants() {
            [] | [_] => Ok(0),
            variants => variants.iter().position(|variant| variant.name == name).map_or_else(
                || {
                    self.refuse(format_args!(
                        "a variant goes by the name `{name}`; write the one that it was declared with"
                    ))
                },
                Ok,
            ),
        }
    }

    /// What is in a `Some` or an `Ok`. `otherwise` diverges.
    pub(super) fn unwrap_or_else<'e>(
        &'e self,
        place: &Place<'e>,
        otherwise: impl FnOnce() -> Flow<Val<'e>>,
    ) -> Flow<Val<'e>> {
        self.branch(place.has_payload(self)?, || place.field(self, 1)?.read(self), otherwise)
    }

    /// The primitives of `Option` and `Result`.
    pub(super) fn option_method<'e>(&'e self, option: &Place<'e>, name: &str) -> Flow<Val<'e>> {
        let (has_payload, payload) = (option.has_payload(self)?, || option.field(self, 1)?.read(self));
        match name {
            "is_some" | "is_ok" => Ok(has_payload.into()),
            "ok" => Ok(Val::option(has_payload, payload()?)),
            "__payload" if has_payload.as_flag() == Some(false) => Err(Stop::Diverged),
            "__payload" => payload(),
            _ => {
                let complaint = match option.compound(self)?.variants() == OPTION {
                    true => "called `Option::unwrap()` on a `None` value",
                    false => "called `Result::unwrap()` on an `Err` value",
                };
                self.require_that(has_payload, complaint).and_then(|()| payload())
            }
        }
    }
}

impl<'e> Frame<'e> {
    /// `value?`.
    pub(super) fn tried(&self, value: &Expr, conversion: &Fact) -> Flow<Val<'e>> {
        let (e, place) = (self.e, Place::of(self.value(value)?));
        e.unwrap_or_else(&place, || match place.compound(e)?.variants() == OPTION {
            true => self.leave(Val::option(e.flag(false), Val::Absent)),
            false => {
                let error = e.invoke(conversion, vec![place.field(e, 2)?.present(e)?.read(e)?])?;
                self.leave(Val::result(e.flag(true), Val::Absent, error))
            }
        })
    }
}
