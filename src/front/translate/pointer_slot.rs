//! A variable that holds a reference.
//!
//! The op model has no pointers. A slot lists every place that it has been pointed at, and keeps at run time only
//! which of them it is and how far into it. A loop whose body reads a slot and later points it somewhere new has to be
//! translated again, since the earlier read missed that place.

use std::cell::{Cell, RefCell};

use zehat_ir::Variable;

use super::address::Address;
use super::lazy::Reads;
use super::place::Place;
use super::storage::Purpose;
use super::term::Term;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::Type;

pub(super) struct PointerSlot<'e> {
    ty: Type,
    selector: Variable,
    index: Variable,
    len: Variable,
    targets: RefCell<Vec<Target<'e>>>,
    reads: Reads,
}

#[derive(Clone, PartialEq)]
enum Target<'e> {
    /// An index or a length in it that is not constant stands for the slot's variable.
    Place(Place<'e>),
    /// A copy of a value that never changes, which serves as well as its address.
    Copy(Place<'e>),
}

impl PartialEq for PointerSlot<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.selector == other.selector
    }
}

impl<'e> PointerSlot<'e> {
    pub(super) fn new(e: &'e Emitter, ty: &Type, name: &str) -> Self {
        let part = |ty, part| e.variable(ty, &if name.is_empty() { String::new() } else { format!("{name}_{part}") });
        Self {
            ty: ty.clone(),
            selector: part(zehat_ir::Type::U32, "target"),
            index: part(zehat_ir::Type::U64, "start"),
            len: part(zehat_ir::Type::U64, "len"),
            targets: RefCell::default(),
            reads: Reads::new(e),
        }
    }

    pub(super) fn ty(&self) -> &Type {
        &self.ty
    }

    pub(super) fn read(&self, e: &'e Emitter) -> Flow<Val<'e>> {
        self.reads.note(e);
        let (index, len) = (Cell::new(None), Cell::new(None));
        let current = |term: Term<'e>, variable, cache: &Cell<Option<Term<'e>>>| {
            if term.constant().is_some() {
                return term;
            }
            let current = cache.get().unwrap_or_else(|| e.get(variable));
            cache.set(Some(current));
            current
        };
        let moved = |address: Address<'e>| Address { index: current(address.index, self.index, &index), ..address };
        let targets = self.targets.borrow().clone();
        let places = targets.into_iter().map(|target| {
            Ok(match target {
                Target::Place(Place::Memory(ty, address)) => Place::Memory(ty, moved(address)),
                Target::Place(Place::Run(element, first, count)) => {
                    Place::Run(element, moved(first), current(count, self.len, &len))
                }
                Target::Place(place) => place,
                Target::Copy(copy) => Place::of(copy.read(e)?),
            })
        });
        let mut places = places.collect::<Flow<Vec<_>>>()?;
        Ok(match places.len() {
            0 => Val::zero(e, &self.ty),
            1 => Val::pointer(places.remove(0)),
            _ => Val::pointer(Place::Choice(places[0].ty(), e.get(self.selector), places)),
        })
    }

    pub(super) fn write(&self, e: &'e Emitter, pointer: Val<'e>) -> Flow<()> {
        let Val::Pointer(to) = pointer else { return e.unsupported("this assignment") };
        to.resolved(e, &Val::unit().ty(), &|place| self.point_at(e, place).map(|()| Val::unit())).map(drop)
    }

    fn point_at(&self, e: &'e Emitter, place: &Place<'e>) -> Flow<()> {
        let frozen = if let Place::Fixed(array @ Val::Array(..)) = place { e.freeze(array)? } else { None };
        let place = frozen.as_ref().unwrap_or(place);
        let position = match place {
            Place::Memory(_, address) | Place::Run(_, address, _) => {
                e.set(self.index, address.index);
                if let Place::Run(.., len) = place {
                    e.set(self.len, *len);
                }
                self.admit(e, Target::Place(place.clone()), |known| widened(e, known, place))
            }
            _ if place.is_writable() && !matches!(place, Place::Fixed(_)) => {
                let target = Target::Place(place.clone());
                self.admit(e, target.clone(), |known| (*known == target).then(|| target.clone()))
            }
            _ => {
                let suits = |target: &Target<'e>| matches!(target, Target::Copy(copy) if copy.ty() == place.ty());
                let known = self.targets.borrow().iter().find(|target| suits(target)).cloned();
                let copy = match known {
                    Some(Target::Copy(copy)) => copy,
                    _ => e.allocate(&place.ty(), "", Purpose::Transit)?,
                };
                copy.write(e, place.read(e)?)?;
                self.admit(e, Target::Copy(copy), |known| suits(known).then(|| known.clone()))
            }
        };
        e.set(self.selector, e.int(zehat_ir::Type::U32, position as i128));
        Ok(())
    }

    /// The position of the first target that `merge` can make cover the new one, which is added if there is none.
    fn admit(&self, e: &Emitter, new: Target<'e>, merge: impl Fn(&Target<'e>) -> Option<Target<'e>>) -> usize {
        let mut targets = self.targets.borrow_mut();
        let merged = targets.iter().enumerate().find_map(|(position, known)| Some((position, merge(known)?)));
        let (position, target) = merged.unwrap_or((targets.len(), new));
        if targets.get(position) != Some(&target) {
            self.reads.outdate(e);
            if position == targets.len() { targets.push(target) } else { targets[position] = target }
        }
        position
    }
}

/// A target that covers both, if they are in the same memory.
fn widened<'e>(e: &'e Emitter, known: &Target<'e>, new: &Place<'e>) -> Option<Target<'e>> {
    let either = |known: Term<'e>, new: Term<'e>| {
        if known.constant().is_none() || known == new { known } else { e.fresh(zehat_ir::Type::U64) }
    };
    let address = |known: &Address<'e>, new: &Address<'e>| {
        (known.home == new.home).then(|| Address { home: new.home.clone(), index: either(known.index, new.index) })
    };
    Some(Target::Place(match (known, new) {
        (Target::Place(Place::Memory(ty, known)), Place::Memory(same, new)) if ty == same => {
            Place::Memory(ty.clone(), address(known, new)?)
        }
        (Target::Place(Place::Run(ty, known, len)), Place::Run(same, new, new_len)) if ty == same => {
            Place::Run(ty.clone(), address(known, new)?, either(*len, *new_len))
        }
        _ => return None,
    }))
}
