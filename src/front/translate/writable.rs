//! Gives a temporary the storage that it needs to be changed.
//!
//! Of a closure or an iterator, only the parts that advance get any. The rest stays constant where it was.

use super::closures::CHANGED;
use super::place::Place;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::{Compound, CompoundKind, Form, Type};

/// What may change in a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Nothing,
    /// What an iterator needs to give each of its items once.
    State,
    /// Anything but what a closure or an iterator is made of.
    Anything,
    /// That too, as when another comes in its place.
    Everything,
}

impl Change {
    fn of_field(self, compound: &Compound, position: usize) -> Self {
        let (field, anything_if) =
            (&compound.fields[position], |holds| if holds { Self::Anything } else { Self::Nothing });
        match compound.kind {
            _ if matches!(self, Self::Nothing | Self::Everything) => self,
            CompoundKind::Enum(_) if self == Self::Anything => Self::Everything,
            CompoundKind::Function(_) => anything_if(field.name == CHANGED),
            CompoundKind::Iterator(Form::Counted(_)) if position + 2 < compound.fields.len() => Self::State,
            CompoundKind::Iterator(Form::Generator) => anything_if(position == 0),
            CompoundKind::Iterator(Form::Own(_)) => anything_if(!matches!(field.ty, Type::Pointer(..))),
            CompoundKind::Iterator(Form::Backwards) if matches!(field.ty, Type::Pointer(..)) => Self::Nothing,
            CompoundKind::Iterator(Form::Backwards) => self,
            _ => anything_if(self == Self::Anything),
        }
    }
}

impl<'e> Place<'e> {
    pub(super) fn is_writable(&self) -> bool {
        self.allows(Change::Anything)
    }

    fn allows(&self, change: Change) -> bool {
        let by_fields = |compound: &Compound, field: &dyn Fn(usize, Change) -> bool| {
            (0..compound.fields.len()).all(|position| field(position, change.of_field(compound, position)))
        };
        match self {
            _ if change == Change::Nothing => true,
            Self::Compound(compound, fields) => by_fields(compound, &|at, change| fields[at].allows(change)),
            Self::Fixed(Val::Compound(compound, fields)) => {
                by_fields(compound, &|at, change| Self::Fixed(fields[at].clone()).allows(change))
            }
            Self::Choice(_, _, places) => places.iter().all(|place| place.allows(change)),
            _ if change == Change::State => true,
            Self::Fixed(_) => false,
            Self::Variable(..) | Self::Slot(_) | Self::Lazy(_) => true,
            Self::Memory(_, address) | Self::Run(_, address, _) => !address.is_read_only(),
            Self::Items(_, places) => places.iter().all(Self::is_writable),
        }
    }

    /// This place if it can be written, or else a copy: what is fixed and yet borrowed mutably is a temporary.
    pub(super) fn writable(self, e: &'e Emitter) -> Flow<Self> {
        self.allowing(e, Change::Anything)
    }

    pub(super) fn allowing(self, e: &'e Emitter, change: Change) -> Flow<Self> {
        match (&self, self.ty()) {
            _ if self.allows(change) => Ok(self),
            (Self::Fixed(_) | Self::Compound(..), Type::Compound(compound)) => {
                let field = |at| self.field(e, at)?.allowing(e, change.of_field(&compound, at));
                Ok(Self::Compound(compound.clone(), (0..compound.fields.len()).map(field).collect::<Flow<_>>()?))
            }
            _ => e.own(self.read(e)?, ""),
        }
    }

    pub(super) fn borrow(self, e: &'e Emitter, mutable: bool) -> Flow<Val<'e>> {
        Ok(Val::pointer(if mutable { self.writable(e)? } else { self }))
    }
}
