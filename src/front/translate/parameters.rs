//! A kernel's parameters, in the order in which a launch binds them.

use std::rc::Rc;

use zehat_ir::{Element, Expr, Storage};

use super::address::{Address, Home};
use super::place::Place;
use super::storage::field_name;
use super::term::Term;
use super::value::Val;
use super::{Emitter, Flow, Frame};
use crate::front::resolve::tree::Pattern;
use crate::front::resolve::{CompoundKind, Pointing, Type};

impl Frame<'_> {
    /// `closures` are the types of the parameters that have none in the tree.
    pub(super) fn run_kernel(&self, specialized: &[bool], closures: Vec<Type>) -> Flow<()> {
        let (function, mut closures) = (self.instance.function, closures.iter());
        for (position, ((ty, pattern), specialize)) in function.params.iter().zip(specialized).enumerate() {
            let name = match pattern {
                Pattern::Bind(local, ..) => self.local_name(*local).to_owned(),
                _ => format!("argument_{position}"),
            };
            let ty = ty.map(|ty| self.ty(ty)).or_else(|| closures.next()).expect("the launch gives each closure");
            self.bind_value(pattern, self.located(&function.body, |_| self.e.parameter(ty, &name, *specialize))?)?;
        }
        self.value(&function.body).map(drop)
    }
}

impl Emitter {
    fn parameter<'e>(&'e self, ty: &Type, name: &str, specialize: bool) -> Flow<Val<'e>> {
        match ty {
            Type::Number(number) => {
                let value = self.builder().scalar_param(name, number.stored(), specialize);
                Ok(Val::Number(*number, Term::defined(self, value)))
            }
            Type::Compound(compound) => {
                let specialize = specialize || compound.kind == CompoundKind::Struct(crate::lang::grid::SPECIALIZED);
                let field =
                    |at: usize| self.parameter(&compound.fields[at].ty, &field_name(name, compound, at), specialize);
                Ok(Val::Compound(compound.clone(), (0..compound.fields.len()).map(field).collect::<Flow<_>>()?))
            }
            Type::Array(element, len) => {
                let items = (0..*len).map(|at| self.parameter(element, &format!("{name}_{at}"), specialize));
                Ok(Val::Array(element.clone(), items.collect::<Flow<_>>()?))
            }
            Type::Pointer(to, pointing) => Ok(Val::pointer(match &**to {
                Type::Slice(element) => self.buffer(element, name, *pointing),
                Type::Compound(compound) if compound.kind == CompoundKind::Context => Place::Fixed(Val::zero(self, to)),
                one => {
                    let all = self.buffer(one, name, *pointing);
                    let complaint = format!("`{name}` is one value; give it a buffer or a view of length 1");
                    self.require_that(all.len(self)?.equals(1), &complaint)?;
                    all.element(self, self.size(0))?
                }
            })),
            Type::Atomic(_) | Type::Slice(_) | Type::Unknown => {
                self.unsupported(format_args!("the type of the parameter `{name}`"))
            }
        }
    }

    fn buffer<'e>(&'e self, element: &Type, name: &str, pointing: Pointing) -> Place<'e> {
        let bytes = u32::try_from(element.size()).unwrap_or(u32::MAX);
        let layout = Element { ty: element.uniform().filter(|_| element.is_dense()), bytes };
        let holds_atomics = element.contains(|ty| matches!(ty, Type::Atomic(_)));
        let storage = match pointing {
            Pointing::Local => Storage::LaunchLocal { element: layout },
            _ => Storage::Buffer { element: layout, writable: holds_atomics || pointing == Pointing::Mutable },
        };
        let memory = self.builder().memory(name, storage);
        let first = Address { home: Home::Packed(memory), index: self.size(0) };
        Place::Run(Rc::new(element.clone()), first, self.expr(Expr::Len(memory)))
    }
}
