//! Makes places for values, and moves values in and out of them.

use std::rc::Rc;

use zehat_ir::Storage;

use super::address::Home;
use super::lazy::Lazy;
use super::place::Place;
use super::pointer_slot::PointerSlot;
use super::term::Term;
use super::value::{SMALL_ARRAY, Val};
use super::{Emitter, Flow};
use crate::front::resolve::{Compound, CompoundKind, Type};

/// The longest array whose elements are made one by one.
const WRITTEN_OUT: usize = 16;

/// The name of a field's own variable.
pub(super) fn field_name(name: &str, compound: &Compound, position: usize) -> String {
    match (name, compound.fields[position].name) {
        ("", _) => String::new(),
        (_, field) if matches!(compound.kind, CompoundKind::Struct(_) | CompoundKind::Range(_)) => {
            format!("{name}_{field}")
        }
        _ => format!("{name}_{position}"),
    }
}

/// What a new place is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Binding,
    /// It is only read and written whole, so a small array needs no memory.
    Transit,
}

impl Emitter {
    pub(super) fn allocate<'e>(&'e self, ty: &Type, name: &str, purpose: Purpose) -> Flow<Place<'e>> {
        Ok(match ty {
            Type::Number(number) => Place::Variable(*number, self.variable(number.stored(), name)),
            Type::Pointer(..) => Place::Slot(Rc::new(PointerSlot::new(self, ty, name))),
            Type::Compound(compound) => {
                let allocate =
                    |at: usize| self.allocate(&compound.fields[at].ty, &field_name(name, compound, at), purpose);
                Place::Compound(compound.clone(), (0..compound.fields.len()).map(allocate).collect::<Flow<_>>()?)
            }
            Type::Array(element, len)
                if ty.holds_pointers()
                    || ty.is_partial()
                    || purpose == Purpose::Transit && ty.scalar_count() <= SMALL_ARRAY =>
            {
                let items = (0..*len).map(|_| self.allocate(element, name, purpose));
                Place::Items(element.clone(), items.collect::<Flow<_>>()?)
            }
            Type::Array(..) => {
                let name = if name.is_empty() { "temporary" } else { name };
                Place::at(ty, self.split_memory(ty, name, |ty, len| Storage::Private { ty, len })?)
            }
            Type::Unknown => Place::Lazy(Rc::new(Lazy::new(self, name, purpose))),
            Type::Atomic(_) | Type::Slice(_) => return self.unsupported("a variable of this type"),
        })
    }

    /// A writable place that holds `value`.
    pub(super) fn own<'e>(&'e self, value: Val<'e>, name: &str) -> Flow<Place<'e>> {
        match value {
            Val::Stored(place) if place.is_writable() => {
                place.name(name);
                Ok(*place)
            }
            Val::Compound(compound, fields) => {
                let own = |(at, field)| self.own(field, &field_name(name, &compound, at));
                let fields = fields.into_iter().enumerate().map(own).collect::<Flow<_>>()?;
                Ok(Place::Compound(compound, fields))
            }
            _ => {
                let place = self.allocate(&value.ty(), name, Purpose::Binding)?;
                place.write(self, value)?;
                Ok(place)
            }
        }
    }

    /// `array::from_fn`. A short array is written out, which keeps it out of memory.
    pub(super) fn array_from<'e>(&'e self, make: Val<'e>, len: usize) -> Flow<Val<'e>> {
        let (make, unknown) = (Place::of(make).writable(self)?, Rc::new(Type::Unknown));
        let item = |position: Term<'e>| self.apply(&make, vec![position.into()]);
        let trial = (len > WRITTEN_OUT).then(|| self.capture(|| item(self.fresh(zehat_ir::Type::U64)))).transpose()?;
        match trial.and_then(|(_, item)| item).map(|item| Type::Array(Rc::new(item.ty()), len)) {
            Some(ty) if !ty.is_partial() && !ty.holds_pointers() => {
                let array = self.allocate(&ty, "", Purpose::Binding)?;
                self.for_each_index(self.size(len), &|position| {
                    array.element(self, position)?.write(self, item(position)?)
                })?;
                if is_large(&ty) { Ok(Val::Stored(Box::new(array))) } else { array.read(self) }
            }
            _ => Ok(Val::array(&unknown, (0..len).map(|position| item(self.size(position))).collect::<Flow<_>>()?)),
        }
    }

    /// `[item; len]`.
    pub(super) fn repeat<'e>(&'e self, item: Val<'e>, element: &Rc<Type>, len: usize) -> Flow<Val<'e>> {
        let ty = Type::Array(Rc::new(element.merged(&item.ty())), len);
        if !is_large(&ty) {
            self.require_size(len)?;
            return Ok(Val::array(element, vec![item; len]));
        }
        let place = self.allocate(&ty, "", Purpose::Binding)?;
        place.fill(self, &item)?;
        Ok(Val::Stored(Box::new(place)))
    }
}

pub(super) fn is_large(ty: &Type) -> bool {
    ty.scalar_count() > SMALL_ARRAY && !ty.holds_pointers() && !ty.is_partial()
}

impl<'e> Place<'e> {
    /// Gives memory that was made for a temporary the name of the binding that takes it over.
    pub(super) fn name(&self, name: &str) {
        let Self::Run(_, first, _) = self else { return };
        for memory in first.memories().iter().filter(|_| !name.is_empty()) {
            let mut builder = first.index.emitter.builder();
            let known = &mut builder.kernel_mut().memories[*memory].name;
            if known == "temporary" {
                name.clone_into(known);
            }
        }
    }

    /// Runs `action` on the one place that this turns out to be.
    pub(super) fn resolved(
        &self,
        e: &'e Emitter,
        result: &Type,
        action: &dyn Fn(&Self) -> Flow<Val<'e>>,
    ) -> Flow<Val<'e>> {
        let Self::Choice(_, selector, places) = self else { return action(self) };
        match places.as_slice() {
            [] => Ok(Val::zero(e, result)),
            [only] => only.resolved(e, result, action),
            // Halving keeps the nesting shallow for a long array of references.
            _ => {
                let (low, high) = places.split_at(places.len() / 2);
                let half = |selector, half: &[Self]| Self::Choice(self.ty(), selector, half.to_vec());
                let middle = low.len() as i128;
                e.branch(
                    selector.lt(middle),
                    || half(*selector, low).resolved(e, result, action),
                    || half(*selector - middle, high).resolved(e, result, action),
                )
            }
        }
    }

    pub(super) fn read(&self, e: &'e Emitter) -> Flow<Val<'e>> {
        let ty = self.ty();
        match self {
            Self::Fixed(value) => return Ok(value.clone()),
            Self::Variable(number, variable) => return Ok(Val::Number(*number, e.get(*variable))),
            Self::Slot(slot) => return slot.read(e),
            Self::Lazy(lazy) => return lazy.read(e),
            Self::Choice(..) => return self.resolved(e, &ty, &|place| place.read(e)),
            Self::Memory(_, address) | Self::Run(_, address, _) if !is_large(&ty) => {
                if let Some((scalar, address)) = address.contiguous(&ty) {
                    let mut terms = address.load(scalar, ty.scalar_count()).into_iter();
                    return Ok(Val::assemble(e, &ty, &mut |_| terms.next().expect("each scalar was loaded")));
                }
                if let Type::Number(number) = ty {
                    return Ok(Val::Number(number, address.unpack(number)));
                }
            }
            Self::Run(_, address, _) if address.is_read_only() => return Ok(Val::Stored(Box::new(self.clone()))),
            _ => {}
        }
        match &ty {
            Type::Compound(compound) => {
                let fields = (0..compound.fields.len()).map(|position| self.field(e, position)?.read(e));
                Ok(Val::compound(compound, fields.collect::<Flow<_>>()?))
            }
            Type::Array(..) if is_large(&ty) => {
                let copy = e.allocate(&ty, "", Purpose::Binding)?;
                copy.copy_from(e, self)?;
                Ok(Val::Stored(Box::new(copy)))
            }
            Type::Array(element, len) => {
                let items = (0..*len).map(|index| self.element(e, e.size(index))?.read(e));
                Ok(Val::array(element, items.collect::<Flow<_>>()?))
            }
            _ => e.unsupported("moving a value of this type"),
        }
    }

    pub(super) fn write(&self, e: &'e Emitter, value: Val<'e>) -> Flow<()> {
        match (self, &value) {
            // Nothing can see what is assigned to a temporary.
            (Self::Fixed(_), _) | (_, Val::Absent) => return Ok(()),
            (Self::Lazy(lazy), _) => return lazy.write(e, value),
            (Self::Variable(_, variable), Val::Number(_, term)) => {
                e.set(*variable, *term);
                return Ok(());
            }
            (Self::Slot(slot), _) => return slot.write(e, value),
            (Self::Choice(..), _) => {
                let write = |place: &Self| place.write(e, value.clone()).map(|()| Val::unit());
                return self.resolved(e, &Val::unit().ty(), &write).map(drop);
            }
            (Self::Memory(_, address) | Self::Run(_, address, _), _) if !is_large(&self.ty()) => {
                if let Some((terms, (_, address))) = value.terms().zip(address.contiguous(&self.ty())) {
                    address.store(&terms);
                    return Ok(());
                }
                match &value {
                    Val::Number(number, term) => {
                        address.pack(*number, *term);
                        return Ok(());
                    }
                    Val::Compound(compound, _)
                        if !compound.variants().is_empty() && !matches!(address.home, Home::Split(_)) =>
                    {
                        return self.write_variant(e, &Self::of(value));
                    }
                    _ => {}
                }
            }
            (Self::Run(..), Val::Array(..)) => {
                if let Some(table) = e.table(&value) {
                    return self.copy_from(e, &table);
                }
            }
            _ => {}
        }
        match value {
            Val::Stored(source) => self.copy_from(e, &source),
            Val::Compound(compound, fields) => {
                self.require_room_for(e, &compound, &fields)?;
                fields.into_iter().enumerate().try_for_each(|(at, field)| self.field(e, at)?.write(e, field))
            }
            Val::Array(_, items) => {
                items.into_iter().enumerate().try_for_each(|(at, item)| self.element(e, e.size(at))?.write(e, item))
            }
            _ => e.unsupported("assigning a value of this type"),
        }
    }

    /// The op model has no pointers to code, so a place holds closures of one body and iterators of one make.
    fn require_room_for(&self, e: &'e Emitter, compound: &Compound, values: &[Val<'e>]) -> Flow<()> {
        let has_code = matches!(compound.kind, CompoundKind::Function(_) | CompoundKind::Iterator(_));
        let differs = |(field, value): (&Self, &Val<'e>)| matches!(field, Self::Fixed(fixed) if fixed != value);
        let is_lost = has_code && matches!(self, Self::Compound(_, fields) if fields.iter().zip(values).any(differs));
        if self.compound(e)?.is_like(compound) && !is_lost {
            return Ok(());
        }
        e.refuse("one place gets two different closures or iterators; branch where they are used instead")
    }

    /// The two have the same length.
    pub(super) fn copy_from(&self, e: &'e Emitter, source: &Self) -> Flow<()> {
        let copy = |index: Term<'e>| self.element(e, index)?.write(e, source.element(e, index)?.read(e)?);
        e.for_each_index(self.len(e)?, &copy)
    }

    pub(super) fn fill(&self, e: &'e Emitter, item: &Val<'e>) -> Flow<()> {
        e.for_each_index(self.len(e)?, &|index| self.element(e, index)?.write(e, item.clone()))
    }
}
