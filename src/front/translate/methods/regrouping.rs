//! Sees a slice as one of arrays, and the reverse. In memory both have one address.

use std::rc::Rc;

use crate::front::resolve::Type;
use crate::front::translate::place::Place;
use crate::front::translate::value::Val;
use crate::front::translate::{Emitter, Flow};

impl<'e> Place<'e> {
    /// The array whose one element is here.
    pub(super) fn alone(self, e: &'e Emitter) -> Flow<Self> {
        let ty = Rc::new(self.ty());
        Ok(match self {
            Self::Memory(_, address) | Self::Run(_, address, _) => Self::Run(ty, address, e.size(1)),
            Self::Fixed(value) => Self::Fixed(Val::Array(ty, vec![value])),
            Self::Choice(_, selector, places) => {
                Self::each(Type::Array(ty, 1), selector, &places, |place| place.clone().alone(e))?
            }
            place => Self::Items(ty, vec![place]),
        })
    }

    /// Its length is a multiple of `size`.
    pub(super) fn grouped(&self, e: &'e Emitter, size: usize) -> Flow<Self> {
        let group = Rc::new(Type::Array(self.element_type(e)?, size));
        self.recast(e, &group, &|place| match place {
            Self::Run(_, first, len) => Ok(Self::Run(group.clone(), first.clone(), *len / e.size(size))),
            Self::Items(element, items) => {
                let groups = items.chunks(size).map(|items| Self::Items(element.clone(), items.to_vec()));
                Ok(Self::Items(group.clone(), groups.collect()))
            }
            _ => e.unsupported("chunks of this slice"),
        })
    }

    pub(super) fn flattened(&self, e: &'e Emitter) -> Flow<Self> {
        let Type::Array(element, size) = &*self.element_type(e)? else { return e.unsupported("flattening this slice") };
        self.recast(e, element, &|place| match place {
            Self::Run(_, first, len) => Ok(Self::Run(element.clone(), first.clone(), *len * e.size(*size))),
            Self::Items(_, rows) => {
                let items = rows.iter().flat_map(|row| (0..*size).map(|at| row.element(e, e.size(at))));
                Ok(Self::Items(element.clone(), items.collect::<Flow<_>>()?))
            }
            _ => e.unsupported("flattening this slice"),
        })
    }

    /// Changes each stored place that this may be into one with elements of this type.
    fn recast(&self, e: &'e Emitter, element: &Rc<Type>, change: &dyn Fn(&Self) -> Flow<Self>) -> Flow<Self> {
        match &*self.present(e)? {
            Self::Choice(_, selector, places) => {
                Self::each(Type::Slice(element.clone()), *selector, places, |place| place.recast(e, element, change))
            }
            Self::Fixed(array) => change(&e.freeze(array)?.map_or_else(|| e.own(array.clone(), ""), Ok)?),
            place => change(place),
        }
    }
}
