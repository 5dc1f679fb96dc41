//! The value of an expression.

use std::rc::Rc;

use zehat_ir::Constant;

use super::place::Place;
use super::term::Term;
use super::{Emitter, Flow, Stop};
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
    /// A field of a variant that the value is not of, whose type is unknown.
    Absent,
    Body(Body<'e>),
}

/// The body of a `for`, which an iterator calls with each item. Its jumps leave that call.
#[derive(Clone)]
pub(super) struct Body<'e>(pub(super) Rc<dyn Fn(Val<'e>) -> Flow<()> + 'e>);

impl PartialEq for Body<'_> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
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

    pub(super) fn positional(kind: CompoundKind, items: Vec<Self>) -> Self {
        Self::Compound(Compound::positional(kind, items.iter().map(Self::ty)), items)
    }

    pub(super) fn named(kind: CompoundKind, fields: Vec<(&'static str, Self)>) -> Self {
        let compound = Compound::new(kind, fields.iter().map(|(name, value)| (*name, value.ty())));
        Self::Compound(Rc::new(compound), fields.into_iter().map(|(_, value)| value).collect())
    }

    /// The fields tell what the type leaves unknown.
    pub(super) fn compound(compound: &Rc<Compound>, fields: Vec<Self>) -> Self {
        Self::Compound(compound.refined(fields.iter().map(Self::ty)), fields)
    }

    pub(super) fn array(element: &Rc<Type>, items: Vec<Self>) -> Self {
        Self::Array(merged(element, items.iter().map(Self::ty)), items)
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
            Type::Unknown => Self::Absent,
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
            Self::Absent | Self::Body(_) => Type::Unknown,
        }
    }

    pub(super) fn parts(&self) -> &[Self] {
        if let Self::Compound(_, parts) | Self::Array(_, parts) = self { parts } else { &[] }
    }

    /// Its numbers in order, if it is made of nothing else.
    pub(super) fn terms(&self) -> Option<Vec<Term<'e>>> {
        match self {
            Self::Number(_, term) => Some(vec![*term]),
            Self::Stored(_) | Self::Pointer(_) | Self::Absent | Self::Body(_) => None,
            _ => Some(self.parts().iter().map(Self::terms).collect::<Option<Vec<_>>>()?.concat()),
        }
    }

    /// The number that it is or that it points to.
    pub(super) fn number(&self, e: &'e Emitter) -> Flow<(Number, Term<'e>)> {
        match self {
            Self::Number(number, term) => Ok((*number, *term)),
            Self::Pointer(to) => to.read(e)?.number(e),
            Self::Absent => Err(Stop::Diverged),
            _ => e.unsupported("this operation on something other than a number"),
        }
    }

    pub(super) fn term(&self, e: &'e Emitter) -> Flow<Term<'e>> {
        self.number(e).map(|(_, term)| term)
    }

    /// Whether the two are made of numbers alone, and in the same way.
    pub(super) fn can_select(&self, other: &Self) -> bool {
        let by_parts = || self.parts().iter().zip(other.parts()).all(|(own, other)| own.can_select(other));
        match (self, other) {
            (Self::Number(..), Self::Number(..)) | (Self::Absent, Self::Absent) => true,
            (Self::Absent, present) | (present, Self::Absent) => present.can_select(present),
            (Self::Compound(own, _), Self::Compound(other, _)) => own.is_like(other) && by_parts(),
            (Self::Array(..), Self::Array(..)) => by_parts(),
            _ => false,
        }
    }

    /// `if condition { self } else { other }` without a branch, where [`Self::can_select`] allows that.
    pub(super) fn select(&self, condition: Term<'e>, other: &Self) -> Self {
        let parts =
            || self.parts().iter().zip(other.parts()).map(|(own, other)| own.select(condition, other)).collect();
        match (self, other) {
            (Self::Number(number, then), Self::Number(_, otherwise)) => {
                Self::Number(*number, condition.select(*then, *otherwise))
            }
            (Self::Compound(compound, _), Self::Compound(..)) => Self::compound(compound, parts()),
            (Self::Array(element, _), Self::Array(..)) => Self::array(element, parts()),
            (Self::Absent, _) => other.clone(),
            _ => self.clone(),
        }
    }
}

/// The type of an element, knowing what those of the items add.
pub(super) fn merged(element: &Rc<Type>, items: impl Iterator<Item = Type>) -> Rc<Type> {
    if element.is_partial() {
        Rc::new(items.fold((**element).clone(), |known, item| known.merged(&item)))
    } else {
        element.clone()
    }
}
