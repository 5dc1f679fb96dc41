//! One inlined call of a function.

use std::cell::RefCell;
use std::rc::Rc;

use super::flow::Exit;
use super::place::Place;
use super::storage::field_name;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::tree::Function;
use crate::front::resolve::{Describe, Fact, Facts, Type};

/// The most scalars in the arrays of a binding that stays out of memory. An index picks among them by selects.
const FIXED_ARRAY: usize = 16;

/// A function with its generics resolved.
pub(super) struct Instance {
    pub(super) function: &'static Function,
    facts: Vec<Fact>,
}

/// Where `break` and `continue` go.
#[derive(Clone)]
pub(super) struct Targets<'e> {
    pub(super) leave: Rc<Exit<'e>>,
    /// The end of this turn, in a loop that is being written out.
    pub(super) next: Option<Rc<Exit<'e>>>,
}

pub(super) struct Frame<'e> {
    pub(super) e: &'e Emitter,
    pub(super) instance: Rc<Instance>,
    /// Where `return` goes. A kernel has none.
    pub(super) exit: Option<Rc<Exit<'e>>>,
    locals: RefCell<Vec<Option<Place<'e>>>>,
    labels: RefCell<Vec<(usize, Targets<'e>)>>,
}

impl Emitter {
    pub(super) fn instance(&self, describe: Describe) -> Rc<Instance> {
        let mut instances = self.instances.borrow_mut();
        let instance = instances.entry(describe as usize).or_insert_with(|| {
            let mut facts = Facts::default();
            Rc::new(Instance { function: describe(&mut facts), facts: facts.0 })
        });
        instance.clone()
    }
}

impl Instance {
    pub(super) fn ty(&self, fact: usize) -> &Type {
        match &self.facts[fact] {
            Fact::Type(ty) | Fact::Constant(ty, _) => ty,
            Fact::Callee(_) | Fact::Intrinsic => unreachable!("the tree names a type here"),
        }
    }

    /// The function to inline, unless the operation is built in.
    pub(super) fn callee(&self, fact: usize) -> Option<Describe> {
        if let Fact::Callee(describe) = self.facts[fact] { Some(describe) } else { None }
    }
}

impl<'e> Frame<'e> {
    pub(super) fn new(e: &'e Emitter, describe: Describe, exit: Option<Rc<Exit<'e>>>) -> Self {
        let instance = e.instance(describe);
        let locals = RefCell::new(vec![None; instance.function.locals.len()]);
        Self { e, instance, exit, locals, labels: RefCell::default() }
    }

    pub(super) fn ty(&self, fact: usize) -> &Type {
        self.instance.ty(fact)
    }

    pub(super) fn constant(&self, fact: usize) -> Val<'e> {
        let Fact::Constant(ty, words) = &self.instance.facts[fact] else { unreachable!("the tree names a constant") };
        self.e.decode(ty, &mut words.iter().copied())
    }

    pub(super) fn on_line<T>(&self, line: u32, build: impl FnOnce() -> T) -> T {
        let function = self.instance.function;
        if function.tracks_caller { build() } else { self.e.on_line(function.file, line, build) }
    }

    pub(super) fn local(&self, local: usize) -> Place<'e> {
        self.locals.borrow()[local].clone().expect("a name is bound before it is used")
    }

    pub(super) fn local_name(&self, local: usize) -> &'static str {
        self.instance.function.locals[local].0
    }

    pub(super) fn place_local(&self, local: usize, place: Place<'e>) {
        self.locals.borrow_mut()[local] = Some(place);
    }

    pub(super) fn define(&self, local: usize, value: Val<'e>) -> Flow<()> {
        let ((name, is_mutable), ty) = (self.instance.function.locals[local], value.ty());
        give_name(&value, name);
        let has_long_array = ty.contains(|ty| matches!(ty, Type::Array(..)) && ty.scalar_count() > FIXED_ARRAY);
        let is_constant = || value.terms().is_some_and(|terms| terms.iter().all(|term| term.constant().is_some()));
        let needs_storage = is_mutable || has_long_array && !matches!(value, Val::Stored(_)) && !is_constant();
        self.place_local(local, if needs_storage { self.e.own(value, name)? } else { Place::of(value) });
        Ok(())
    }

    pub(super) fn with_label<T>(&self, label: usize, targets: Targets<'e>, build: impl FnOnce() -> T) -> T {
        self.labels.borrow_mut().push((label, targets));
        let result = build();
        self.labels.borrow_mut().pop();
        result
    }

    pub(super) fn targets(&self, label: usize) -> Targets<'e> {
        let labels = self.labels.borrow();
        labels.iter().rev().find(|(open, _)| *open == label).expect("a jump is inside its label").1.clone()
    }
}

/// Carries the user's names into the generated code.
fn give_name(value: &Val<'_>, name: &str) {
    match value {
        Val::Number(_, term) => term.name(name),
        Val::Compound(compound, fields) => {
            fields.iter().enumerate().for_each(|(at, field)| give_name(field, &field_name(name, compound, at)));
        }
        Val::Stored(place) | Val::Pointer(place) => place.name(name),
        Val::Array(..) => {}
    }
}
