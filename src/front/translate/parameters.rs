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
use crate::front::resolve::{Compound, CompoundKind, DeviceType, Pointing, Type};
use crate::lang::grid::IsLayout;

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
            Type::Compound(compound) if compound.fields.last().is_some_and(|last| last.ty == IsLayout::describe()) => {
                self.layout(compound, name, specialize)
            }
            Type::Compound(compound) => {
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

    /// A kernel is compiled for the dense axis of each grid, and for whether it has the strides of the grid before it,
    /// which saves it their products.
    fn layout<'e>(&'e self, compound: &Rc<Compound>, name: &str, specialize: bool) -> Flow<Val<'e>> {
        let field = |at: usize, specialize| {
            self.parameter(&compound.fields[at].ty, &field_name(name, compound, at), specialize)
        };
        let (shape, mut strides, dense) = (field(0, specialize)?, field(1, specialize)?, field(2, true)?);
        let is_shared = self.parameter(&Type::BOOL, &format!("{name}_is_shared"), true)?.term(self)?;
        let earlier = self.strides.take();
        if earlier.len() == strides.parts().len() {
            let mut earlier = earlier.into_iter().map(|form| Term { emitter: self, form });
            strides = Val::assemble(self, &strides.ty(), &mut |_| earlier.next().expect("they are as many"))
                .select(is_shared, &strides);
        }
        self.strides.replace(strides.terms().into_iter().flatten().map(|term| term.form).collect());
        Ok(Val::Compound(compound.clone(), vec![shape, strides, dense, field(3, false)?]))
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
