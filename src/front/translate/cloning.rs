//! `clone`.

use super::place::Place;
use super::storage::Purpose;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::{Cloning, Type};

/// Whether any part of it is cloned otherwise than by a copy.
fn has_own_clone(ty: &Type) -> bool {
    ty.contains(|ty| matches!(ty, Type::Compound(compound) if matches!((compound.cloning)(), Cloning::Call(_) | Cloning::Parts(_) | Cloning::Refused(_))))
}

impl Emitter {
    pub(super) fn clone_of<'e>(&'e self, place: &Place<'e>, how: &Cloning) -> Flow<Val<'e>> {
        let ty = place.ty();
        let own = if let (Cloning::ByValue, Type::Compound(compound)) = (how, &ty) {
            Some((compound.cloning)())
        } else {
            None
        };
        let part = match own.as_ref().unwrap_or(how) {
            Cloning::Call(callee) => return self.inline(*callee, vec![Val::pointer(place.clone())]),
            Cloning::Refused(name) => {
                return self.refuse(format_args!(
                    "`{name}` is cloned; derive `Clone` beside `DeviceType`, or put `#[device]` on its `impl`"
                ));
            }
            Cloning::Parts(parts) => &|position: usize| &parts[position],
            Cloning::ByValue if has_own_clone(&ty) => (&|_| how) as &dyn Fn(usize) -> _,
            Cloning::ByValue | Cloning::Copy => return place.read(self),
        };
        let Type::Compound(compound) = &ty else {
            let copy = self.allocate(&ty, "", Purpose::Binding)?;
            let clone =
                |index| copy.element(self, index)?.write(self, self.clone_of(&place.element(self, index)?, part(0))?);
            return self.for_each_index(place.len(self)?, &clone).and_then(|()| copy.read(self));
        };
        let field = |position: usize| {
            let variant =
                (0..compound.variants().len()).find(|variant| compound.fields_of(*variant).contains(&position));
            let is_present = variant.map_or(Ok(self.flag(true)), |variant| place.is_variant(self, variant))?;
            let clone = || self.clone_of(&place.field(self, position)?, part(position));
            self.branch(is_present, clone, || Ok(Val::zero(self, &compound.fields[position].ty)))
        };
        Ok(Val::compound(compound, (0..compound.fields.len()).map(field).collect::<Flow<_>>()?))
    }
}
