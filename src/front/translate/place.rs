//! Where a value lives, and the way from there to its parts.

use std::borrow::Cow;
use std::rc::Rc;

use zehat_ir::Variable;

use super::address::Address;
use super::lazy::Lazy;
use super::pointer_slot::PointerSlot;
use super::term::Term;
use super::value::{Val, merged};
use super::{Emitter, Flow, Stop};
use crate::front::resolve::{Compound, Number, Route, Step, Type};

#[derive(Clone, PartialEq)]
pub(super) enum Place<'e> {
    /// A value that never changes, and so needs no storage.
    Fixed(Val<'e>),
    Variable(Number, Variable),
    Slot(Rc<PointerSlot<'e>>),
    Lazy(Rc<Lazy<'e>>),
    Compound(Rc<Compound>, Vec<Place<'e>>),
    /// An array whose elements are stored apart.
    Items(Rc<Type>, Vec<Place<'e>>),
    /// Anything but an array, in memory.
    Memory(Type, Address<'e>),
    /// An array or a slice in memory: the type of an element, the first one and the length.
    Run(Rc<Type>, Address<'e>, Term<'e>),
    /// The place that an integer picks at run time. With none to pick from, it is never used.
    Choice(Type, Term<'e>, Vec<Place<'e>>),
}

impl<'e> Place<'e> {
    /// The place of a temporary.
    pub(super) fn of(value: Val<'e>) -> Self {
        fn is_stored(value: &Val<'_>) -> bool {
            matches!(value, Val::Stored(_)) || value.parts().iter().any(is_stored)
        }
        match value {
            _ if !is_stored(&value) => Self::Fixed(value),
            Val::Stored(place) => *place,
            Val::Compound(compound, fields) => Self::Compound(compound, fields.into_iter().map(Self::of).collect()),
            Val::Array(element, items) => Self::Items(element, items.into_iter().map(Self::of).collect()),
            _ => Self::Fixed(value),
        }
    }

    pub(super) fn at(ty: &Type, address: Address<'e>) -> Self {
        match ty {
            Type::Array(element, len) => {
                let len = address.index.emitter.size(*len);
                Self::Run(element.clone(), address, len)
            }
            _ => Self::Memory(ty.clone(), address),
        }
    }

    pub(super) fn nowhere(e: &'e Emitter, ty: &Type) -> Self {
        Self::Choice(ty.clone(), e.size(0), Vec::new())
    }

    pub(super) fn ty(&self) -> Type {
        match self {
            Self::Fixed(value) => value.ty(),
            Self::Variable(number, _) => Type::Number(*number),
            Self::Slot(slot) => slot.ty().clone(),
            Self::Lazy(lazy) => lazy.place().map_or(Type::Unknown, |place| place.ty()),
            Self::Compound(compound, fields) => Type::Compound(compound.refined(fields.iter().map(Self::ty))),
            Self::Items(element, items) => Type::Array(merged(element, items.iter().map(Self::ty)), items.len()),
            Self::Choice(ty, _, places) if ty.is_partial() => {
                places.iter().fold(ty.clone(), |known, place| known.merged(&place.ty()))
            }
            Self::Memory(ty, _) | Self::Choice(ty, ..) => ty.clone(),
            Self::Run(element, _, len) => match len.as_size() {
                Some(len) => Type::Array(element.clone(), len),
                None => Type::Slice(element.clone()),
            },
        }
    }

    /// Whether no value has come here yet, so that whatever uses one is never reached.
    pub(super) fn is_absent(&self, e: &'e Emitter) -> bool {
        match self {
            Self::Lazy(lazy) => lazy.is_empty(e),
            Self::Choice(ty, _, places) => {
                places.iter().filter(|place| !place.is_absent(e)).count() == 0
                    && (*ty == Type::Unknown || !places.is_empty())
            }
            _ => matches!(self, Self::Fixed(Val::Absent)),
        }
    }

    /// The place that holds the value, which must be there.
    pub(super) fn present(&self, e: &'e Emitter) -> Flow<Cow<'_, Self>> {
        match self {
            _ if self.is_absent(e) => Err(Stop::Diverged),
            Self::Lazy(lazy) => lazy.place().map(Cow::Owned).ok_or(Stop::Diverged),
            _ => Ok(Cow::Borrowed(self)),
        }
    }

    /// The same step from each place of a choice. `ty` is that of the results.
    pub(super) fn each(
        ty: Type,
        selector: Term<'e>,
        places: &[Self],
        step: impl Fn(&Self) -> Flow<Self>,
    ) -> Flow<Self> {
        let step =
            |place: &Self| if place.is_absent(selector.emitter) { Ok(Self::Fixed(Val::Absent)) } else { step(place) };
        Ok(Self::Choice(ty, selector, places.iter().map(step).collect::<Flow<_>>()?))
    }

    /// Where the pointer that is kept here points.
    pub(super) fn target(&self, e: &'e Emitter) -> Flow<Self> {
        match (&*self.present(e)?, self.ty()) {
            (Self::Choice(_, selector, places), Type::Pointer(to, _)) => {
                Self::each((*to).clone(), *selector, places, |place| place.target(e))
            }
            (place, _) => match place.read(e)? {
                Val::Pointer(to) => Ok(*to),
                _ => e.unsupported("this `Deref`"),
            },
        }
    }

    /// Follows the pointers kept here to what is none.
    pub(super) fn through(&self, e: &'e Emitter) -> Flow<Self> {
        if matches!(self.ty(), Type::Pointer(..)) {
            self.target(e)?.through(e)
        } else {
            self.present(e).map(Cow::into_owned)
        }
    }

    /// Where a route leads from here.
    pub(super) fn along(self, e: &'e Emitter, route: &Route) -> Flow<Self> {
        route.steps.iter().try_fold(self, |place, step| match step {
            Step::Pointer => place.target(e),
            Step::Call(callee) => Self::of(e.inline(*callee, vec![place.borrow(e, route.is_mutable)?])?).target(e),
        })
    }

    pub(super) fn compound(&self, e: &'e Emitter) -> Flow<Rc<Compound>> {
        match self.present(e)?.ty() {
            Type::Compound(compound) => Ok(compound),
            _ => e.unsupported("a field of this type"),
        }
    }

    pub(super) fn named_field(&self, e: &'e Emitter, name: &str) -> Flow<Self> {
        match self.compound(e)?.position(name) {
            Some(position) => self.field(e, position),
            None => e.unsupported(format_args!("the field `{name}`")),
        }
    }

    pub(super) fn field(&self, e: &'e Emitter, position: usize) -> Flow<Self> {
        let compound = self.compound(e)?;
        let ty = &compound.fields[position].ty;
        match &*self.present(e)? {
            Self::Fixed(value) => Ok(Self::Fixed(value.parts()[position].clone())),
            Self::Compound(_, fields) => Ok(fields[position].clone()),
            Self::Memory(_, address) => Ok(Self::at(ty, address.field(&compound, position))),
            Self::Choice(_, selector, places) => {
                Self::each(ty.clone(), *selector, places, |place| place.field(e, position))
            }
            _ => e.unsupported("a field of this type"),
        }
    }

    /// The number in a field.
    pub(super) fn term_at(&self, e: &'e Emitter, position: usize) -> Flow<Term<'e>> {
        self.field(e, position)?.read(e)?.term(e)
    }

    pub(super) fn element_type(&self, e: &'e Emitter) -> Flow<Rc<Type>> {
        match self.present(e)?.ty() {
            Type::Array(element, _) | Type::Slice(element) => Ok(element),
            _ => e.unsupported("indexing this type"),
        }
    }

    pub(super) fn len(&self, e: &'e Emitter) -> Flow<Term<'e>> {
        match (&*self.present(e)?, self.ty()) {
            (Self::Run(.., len), _) => Ok(*len),
            (Self::Choice(_, selector, places), _) if !places.is_empty() => {
                let len = |place: &Self| if place.is_absent(e) { Ok(e.size(0)) } else { place.len(e) };
                (1..).zip(&places[1..]).try_fold(len(&places[0])?, |earlier, (position, place)| {
                    let len = len(place)?;
                    Ok(if len == earlier { len } else { selector.equals(position).select(len, earlier) })
                })
            }
            (_, Type::Array(_, len)) => Ok(e.size(len)),
            (_, Type::Slice(_)) => Ok(e.size(0)),
            _ => e.unsupported("the length of this type"),
        }
    }

    pub(super) fn checked_element(&self, e: &'e Emitter, index: Term<'e>) -> Flow<Self> {
        e.check_index(index, self.len(e)?, false)?;
        self.element(e, index)
    }

    /// The caller sees to it that the element is used only if it exists.
    pub(super) fn element(&self, e: &'e Emitter, index: Term<'e>) -> Flow<Self> {
        let ty = self.element_type(e)?;
        let pick = |items: Vec<Self>| Self::Choice((*ty).clone(), index, items);
        Ok(match (&*self.present(e)?, index.as_size()) {
            // Generic code knows no type for the elements of `&[]`.
            (Self::Run(..), _) if *ty == Type::Unknown => Self::nowhere(e, &ty),
            (Self::Run(_, first, _), _) => Self::at(&ty, first.advance(&ty, index)),
            (Self::Choice(_, selector, places), _) => {
                Self::each((*ty).clone(), *selector, places, |place| place.element(e, index))?
            }
            (Self::Items(_, items), Some(index)) if index < items.len() => items[index].clone(),
            (Self::Items(_, items), None) => pick(items.clone()),
            (Self::Fixed(array), Some(index)) if index < array.parts().len() => {
                Self::Fixed(array.parts()[index].clone())
            }
            (Self::Fixed(array), None) => match (e.table(array), array.parts()) {
                (Some(table), _) => table.element(e, index)?,
                (None, [first, rest @ ..]) if array.parts().iter().all(|item| item.can_select(first)) => {
                    let choose = |earlier: Val<'e>, (position, item): (i128, &Val<'e>)| {
                        item.select(index.equals(position), &earlier)
                    };
                    Self::Fixed((1..).zip(rest).fold(first.clone(), choose))
                }
                (None, items) => pick(items.iter().cloned().map(Self::Fixed).collect()),
            },
            _ => Self::nowhere(e, &ty),
        })
    }

    /// The `len` elements from `start` on, which the caller has checked.
    pub(super) fn run(&self, e: &'e Emitter, start: Term<'e>, len: Term<'e>) -> Flow<Self> {
        let element = self.element_type(e)?;
        match (&*self.present(e)?, start.as_size().zip(len.as_size())) {
            (Self::Run(_, first, _), _) => Ok(Self::Run(element.clone(), first.advance(&element, start), len)),
            (Self::Choice(_, selector, places), _) => {
                let ty = len.as_size().map_or(Type::Slice(element.clone()), |len| Type::Array(element, len));
                Self::each(ty, *selector, places, |place| place.run(e, start, len))
            }
            (Self::Items(_, items), Some((start, len))) => {
                Ok(Self::Items(element, items.iter().skip(start).take(len).cloned().collect()))
            }
            (Self::Fixed(array), Some((start, len))) => {
                Ok(Self::Fixed(Val::Array(element, array.parts().iter().skip(start).take(len).cloned().collect())))
            }
            // It may be a variable that is seen as a slice, and a copy would lose what is written to it.
            (Self::Items(_, items), None) if items.len() == 1 => {
                let runs = [&[][..], items].map(|items| Self::Items(element.clone(), items.to_vec()));
                Ok(Self::Choice(Type::Slice(element), len, runs.into()))
            }
            (Self::Items(..), None) if element.is_partial() => {
                e.refuse("an array whose type is not known in full is sliced; bound its parameters by `DeviceType`")
            }
            _ if element.holds_pointers() => {
                e.refuse("an array of references can be sliced only at constant bounds; index it instead")
            }
            _ => {
                let array = self.read(e)?;
                e.freeze(&array)?.map_or_else(|| e.own(array, ""), Ok)?.run(e, start, len)
            }
        }
    }
}
