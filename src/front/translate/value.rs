//! The value of an expression.

use std::rc::Rc;

use zehat_ir::Constant;

use super::place::Place;
use super::term::Term;
use super::{Emitter, Flow};
use crate::front::resolve::{Compound, CompoundKind, Number, Pointing, Type};

/// The most scalars of an array that are moved one by one. A larger one stays in memory and is moved by a loop.
pub(super) const SMALL_ARRAY: usize = 64;

#[derive(Clone, PartialEq)]
pub(super) enum Val<'e> {
    Number(Number, Term<'e>),
    Compound(Rc<Compound>, Vec<Val<'e>>),
    /// With the type of an element.
    Array(Rc<Type>, Vec<Val<'e>>),
    /// A large array, in a table or in private memory that nothing else refers to.
    Stored(Box<Place<'e>>),
    Pointer(Box<Place<'e>>),
}

impl<'e> From<Term<'e>> for Val<'e> {
    fn from(term: Term<'e>) -> Self {
        Self::Number(Number::Plain(term.ty()), term)
    }
}

impl<'e> Val<'e> {
    pub(super) fn unit() -> Self {
        Self::tuple(Vec::new())
    }

    pub(super) fn tuple(items: Vec<Self>) -> Self {
        Self::positional(CompoundKind::Tuple, items)
    }

    pub(super) fn option(is_some: Term<'e>, payload: impl Into<Self>) -> Self {
        Self::positional(CompoundKind::Option, vec![is_some.into(), payload.into()])
    }

    pub(super) fn positional(kind: CompoundKind, items: Vec<Self>) -> Self {
        Self::Compound(Compound::positional(kind, items.iter().map(Self::ty)), items)
    }

    pub(super) fn pointer(to: Place<'e>) -> Self {
        Self::Pointer(Box::new(to))
    }

    /// A small value of `ty`, with what `next` gives for each of its numbers in order. Its pointers point nowhere.
    pub(super) fn assemble(e: &'e Emitter, ty: &Type, next: &mut impl FnMut(Number) -> Term<'e>) -> Self {
        match ty {
            Type::Number(number) | Type::Atomic(number) => Self::Number(*number, next(*number)),
            Type::Compound(compound) => {
                let fields = compound.fields.iter().map(|field| Self::assemble(e, &field.ty, next));
                Self::Compound(compound.clone(), fields.collect())
            }
            Type::Array(element, len) => {
                Self::Array(element.clone(), (0..*len).map(|_| Self::assemble(e, element, next)).collect())
            }
            Type::Slice(element) => Self::Array(element.clone(), Vec::new()),
            Type::Pointer(to, _) => Self::pointer(Place::nowhere(e, to)),
        }
    }

    /// What stands where nothing will be read, such as in the payload of a `None`.
    pub(super) fn zero(e: &'e Emitter, ty: &Type) -> Self {
        Self::assemble(e, ty, &mut |number| e.known(Constant::from_bits(number.stored(), 0)))
    }

    pub(super) fn ty(&self) -> Type {
        match self {
            Self::Number(number, _) => Type::Number(*number),
            Self::Compound(compound, _) => Type::Compound(compound.clone()),
            Self::Array(element, items) => Type::Array(element.clone(), items.len()),
            Self::Stored(place) => place.ty(),
            Self::Pointer(to) => Type::pointer(to.ty(), Pointing::Shared),
        }
    }

    pub(super) fn parts(&self) -> &[Self] {
        if let Self::Compound(_, parts) | Self::Array(_, parts) = self { parts } else { &[] }
    }

    /// Its numbers in order, if it is made of nothing else.
    pub(super) fn terms(&self) -> Option<Vec<Term<'e>>> {
        match self {
            Self::Number(_, term) => Some(vec![*term]),
            Self::Stored(_) | Self::Pointer(_) => None,
            _ => Some(self.parts().iter().map(Self::terms).collect::<Option<Vec<_>>>()?.concat()),
        }
    }

    /// The number that it is or that it points to.
    pub(super) fn number(&self, e: &'e Emitter) -> Flow<(Number, Term<'e>)> {
        match self.clone().coerce(e, 0)? {
            Self::Number(number, term) => Ok((number, term)),
            _ => e.unsupported("this operation on something other than a number"),
        }
    }

    pub(super) fn term(&self, e: &'e Emitter) -> Flow<Term<'e>> {
        self.number(e).map(|(_, term)| term)
    }

    /// Follows pointers until at most `indirections` are left, as Rust's deref coercion does.
    pub(super) fn coerce(self, e: &'e Emitter, indirections: usize) -> Flow<Self> {
        match (self, indirections) {
            (Self::Pointer(to), 0) => to.through(e, 0)?.read(e),
            (Self::Pointer(to), _) => Ok(Self::pointer(to.through(e, indirections - 1)?)),
            (other, _) => Ok(other),
        }
    }

    /// `if condition { self } else { other }` without a branch, if both are made of numbers alone.
    pub(super) fn select(&self, condition: Term<'e>, other: &Self) -> Option<Self> {
        let (then, otherwise) = (self.terms()?, other.terms()?);
        let mut chosen = then.into_iter().zip(otherwise).map(|(then, otherwise)| condition.select(then, otherwise));
        let mut next = |_| chosen.next().expect("both have the same type");
        Some(Self::assemble(condition.emitter, &self.ty(), &mut next))
    }
}
