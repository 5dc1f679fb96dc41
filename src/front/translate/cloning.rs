//! `clone`.

use super::place::Place;
use super::storage::Purpose;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::{Cloning, CompoundKind, Type};

impl Emitter {
    pub(super) fn clone_of<'e>(&'e self, place: &Place<'e>, how: &Cloning) -> Flow<Val<'e>> {
        let (ty, parts) = match how {
            Cloning::Copy => return place.read(self),
            Cloning::Call(callee) => return self.inline(*callee, vec![Val::pointer(place.clone())]),
            Cloning::Parts(parts) => (place.ty(), parts),
        };
        let Type::Compound(compound) = &ty else {
            let copy = self.allocate(&ty, "", Purpose::Binding)?;
            let clone =
                |index| copy.element(self, index)?.write(self, self.clone_of(&place.element(self, index)?, &parts[0])?);
            return self.for_each_index(place.len(self)?, &clone).and_then(|()| copy.read(self));
        };
        let tag = || place.field(self, 0)?.read(self)?.term(self);
        let field = |position: usize| {
            let is_present = match (compound.kind, position) {
                (CompoundKind::Option | CompoundKind::Result, 1) => tag()?,
                (CompoundKind::Result, 2) => !tag()?,
                _ => self.flag(true),
            };
            let clone = || self.clone_of(&place.field(self, position)?, &parts[position]);
            self.branch(is_present, clone, || Ok(Val::zero(self, &compound.fields[position].ty)))
        };
        Ok(Val::Compound(compound.clone(), (0..parts.len()).map(field).collect::<Flow<_>>()?))
    }
}
