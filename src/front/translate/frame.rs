//! One inlined call of a function.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::flow::Exit;
use super::place::Place;
use super::storage::field_name;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::tree::Function;
use crate::front::resolve::{Cloning, Describe, Fact, Facts, Type};

/// The most scalars in the arrays of a binding that stays out of memory. An index picks among them by selects.
const FIXED_ARRAY: usize = 16;

/// A function with its generics resolved.
pub(super) struct Instance {
    pub(super) function: &'static Function,
    facts: Vec<Fact>,
    /// How many expressions it has with each call written out, once that has been asked.
    written_out: Cell<Option<usize>>,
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
            let facts = Facts::default();
            Rc::new(Instance {
                function: describe(&facts).function(),
                facts: facts.into_vec(),
                written_out: Cell::new(None),
            })
        });
        instance.clone()
    }

    /// How many expressions a function has with each call written out. A call that recurses counts as none.
    pub(super) fn written_out(&self, describe: Describe) -> usize {
        let instance = self.instance(describe);
        if let Some(size) = instance.written_out.replace(Some(0)) {
            instance.written_out.set(Some(size));
            return size;
        }
        let callees = (0..instance.facts.len()).filter_map(|fact| instance.callee(fact));
        let size = callees.fold(instance.function.size, |size, callee| size.saturating_add(self.written_out(callee)));
        instance.written_out.set(Some(size));
        size
    }
}

impl Instance {
    pub(super) fn ty(&self, fact: usize) -> &Type {
        match &self.facts[fact] {
            Fact::Type(ty) | Fact::Constant(ty, _) => ty,
            _ => unreachable!("the tree names a type here"),
        }
    }

    pub(super) fn fact(&self, fact: usize) -> &Fact {
        &self.facts[fact]
    }

    pub(super) fn cloning(&self, fact: usize) -> &Cloning {
        if let Fact::Cloning(how) = &self.facts[fact] { how } else { unreachable!("the tree names a cloning here") }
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
        self.e.constant(ty, words)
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
        if self.instance.function.is_builtin && !is_mutable {
            self.place_local(local, Place::of(value));
            return Ok(());
        }
        give_name(&value, name);
        let has_long_array = ty.contains(|ty| matches!(ty, Type::Array(..)) && ty.scalar_count() > FIXED_ARRAY);
        let needs_storage = is_mutable || has_long_array && !matches!(value, Val::Stored(_)) && !is_constant(&value);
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

fn is_constant(value: &Val<'_>) -> bool {
    match value {
        Val::Number(_, term) => term.constant().is_some(),
        Val::Stored(place) => !place.is_writable(),
        Val::Pointer(_) => false,
        _ => value.parts().iter().all(is_constant),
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
