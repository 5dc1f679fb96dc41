//! The primitives of `Option` and `Result`.

use crate::front::resolve::Type;
use crate::front::translate::place::Place;
use crate::front::translate::value::Val;
use crate::front::translate::{Emitter, Flow};

impl Emitter {
    pub(super) fn option_method<'e>(&'e self, option: &Val<'e>, name: &str, arguments: &[Val<'e>]) -> Flow<Val<'e>> {
        let [tag, payload, error @ ..] = option.parts() else { return self.no_method(name) };
        let is_present = tag.term(self)?;
        match (name, arguments, payload.ty()) {
            ("is_some" | "is_ok", [], _) => Ok(is_present.into()),
            ("ok", [], _) => Ok(Val::option(is_present, payload.clone())),
            ("unwrap", [], _) => {
                let complaint = match error {
                    [] => "called `Option::unwrap()` on a `None` value",
                    _ => "called `Result::unwrap()` on an `Err` value",
                };
                self.require_that(is_present, complaint).map(|()| payload.clone())
            }
            ("copied", [], Type::Pointer(to, _)) if error.is_empty() => {
                let read = || Place::of(payload.clone()).target(self)?.read(self);
                Ok(Val::option(is_present, self.branch(is_present, read, || Ok(Val::zero(self, &to)))?))
            }
            _ => self.no_method(name),
        }
    }
}
