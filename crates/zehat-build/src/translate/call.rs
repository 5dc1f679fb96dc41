//! Calls: of functions with a body, through pointers, of intrinsics and of the C library.

use super::facts::{CallSite, Object};
use super::{Cause, Flow, Frame, Translator, Val, intrinsics, maths, x86};
use crate::llvm::{Argument, Callee, Ty};

/// Intrinsics that compute nothing.
const HINTS: [&str; 8] =
    ["lifetime.", "assume", "experimental.noalias", "dbg.", "donothing", "sideeffect", "prefetch", "invariant."];

/// An argument's type and value.
pub type Given<'e> = (Ty, Val<'e>);

impl<'e, 'm> Translator<'e, 'm> {
    pub(super) fn call(
        &mut self,
        frame: &Frame<'e, 'm>,
        callee: &Callee<'m>,
        arguments: &[Argument<'m>],
        output: &Ty,
        site: CallSite,
    ) -> Flow<Val<'e>> {
        let intrinsic = if let Callee::Named(name) = callee { name.strip_prefix("llvm.") } else { None };
        if intrinsic.is_some_and(|name| HINTS.iter().any(|hint| name.starts_with(hint))) {
            return Ok(Vec::new());
        }
        let given = arguments.iter().map(|Argument { value, .. }| Ok((value.ty.clone(), self.value(frame, value)?)));
        let given = given.collect::<Flow<Vec<_>>>()?;
        match (callee, intrinsic) {
            (_, Some(name)) => self.intrinsic(name, arguments, &given, output),
            (Callee::Named(name), _) => self.named(name, given, site),
            (Callee::Assembly(template), _) => x86::assembly(template, &given, output)
                .map_or_else(|| self.refuse(Cause::Assembly(template.to_string())), Ok),
            (Callee::Pointer(pointer), _) => {
                let (pointer, mut candidates) = (self.scalar(frame, pointer)?, Vec::new());
                for object in self.members(pointer.origins) {
                    let Object::Function(name) = self.facts.objects[object] else { continue };
                    let function = self.parsed(self.module.function(name))?;
                    let types = || given.iter().map(|(ty, _)| ty);
                    if function.is_none_or(|it| it.output == *output && it.params.iter().map(|(_, ty)| ty).eq(types()))
                    {
                        candidates.push(object);
                    }
                }
                self.resolve(pointer, &candidates, &mut |this, place| {
                    let Object::Function(name) = this.facts.objects[place.object] else { unreachable!("as filtered") };
                    let is_it = place.offset.term(this.e).equals(0);
                    this.e.require(is_it, zehat_ir::Message::text("a pointer to no function was called"))?;
                    this.named(name, given.clone(), site)
                })
            }
        }
    }

    fn named(&mut self, name: &'m str, given: Vec<Given<'e>>, site: CallSite) -> Flow<Val<'e>> {
        if let Some(function) = self.parsed(self.module.function(name))? {
            let location = self.e.builder().location;
            let result = self.inline(function, site, given);
            self.e.builder().location = location;
            return result;
        }
        let terms = Vec::from_iter(given.iter().flat_map(|(_, value)| value).copied());
        match (name, &terms[..]) {
            ("memcmp" | "bcmp", &[a, b, len]) => self.compare_bytes([a, b], len),
            _ if name.contains("no_alloc_shim") => Ok(Vec::new()),
            _ => maths::of_c(name, &terms)
                .map_or_else(|| self.refuse(Cause::External(name.to_owned())), |it| Ok(vec![it?])),
        }
    }

    fn intrinsic(&mut self, name: &str, arguments: &[Argument<'m>], given: &[Given<'e>], output: &Ty) -> Flow<Val<'e>> {
        let (term, aligned) = (|at: usize| given[at].1[0], |at: usize| (given[at].1[0], arguments[at].alignment));
        let len = || term(2).cast(zehat_ir::Type::U64);
        match (name.split('.').next().unwrap_or(name), given.len()) {
            ("memcpy" | "memmove", 4) => self.copy(aligned(0), aligned(1), len()),
            ("memset", 4) => self.fill(aligned(0), term(1), len()),
            ("trap" | "ubsantrap" | "debugtrap", _) => self.e.fault("the program aborted"),
            ("expect", 2) => Ok(given[0].1.clone()),
            ("is", 1) if name.starts_with("is.constant") => Ok(vec![self.e.flag(false)]),
            ("ptrmask", 2) => Ok(vec![term(0) & term(1)]),
            ("threadlocal", _) => self.refuse(Cause::Threads),
            ("x86" | "aarch64", _) => {
                x86::intrinsic(name, given).map_or_else(|| self.refuse(Cause::Simd(name.to_owned())), Ok)
            }
            _ => intrinsics::pure(name, given, output)
                .unwrap_or_else(|| self.unknown(&format!("the intrinsic `llvm.{name}`"))),
        }
    }
}
