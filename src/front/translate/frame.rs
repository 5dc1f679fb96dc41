//! One inlined call of a function.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::flow::Exit;
use super::place::Place;
use super::storage::field_name;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::tree::{Function, Pattern};
use crate::front::resolve::{Cloning, Code, CompoundKind, Describe, Fact, Facts, Route, Type};

/// The most scalars in the arrays of a binding that stays out of memory. An index picks among them by selects.
const FIXED_ARRAY: usize = 16;

/// A function with its generics resolved.
pub(super) struct Instance {
    pub(super) describe: Describe,
    pub(super) function: &'static Function,
    pub(super) module: &'static str,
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

#[derive(Clone)]
pub(super) struct Frame<'e> {
    pub(super) e: &'e Emitter,
    pub(super) instance: Rc<Instance>,
    /// Where `return` goes. A kernel has none.
    pub(super) exit: Option<Rc<Exit<'e>>>,
    locals: Rc<RefCell<Vec<Option<Place<'e>>>>>,
    labels: Rc<RefCell<Vec<(usize, Targets<'e>)>>>,
}

impl Emitter {
    pub(super) fn instance(&self, describe: Describe) -> Rc<Instance> {
        let mut instances = self.instances.borrow_mut();
        let instance = instances.entry(describe as usize).or_insert_with(|| {
            let facts = Facts::default();
            let tree = describe(&facts);
            Rc::new(Instance {
                describe,
                function: tree.function(),
                module: tree.module,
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
        let callees = instance.facts.iter().filter_map(Fact::callee);
        let size = callees.fold(instance.function.size, |size, callee| size.saturating_add(self.written_out(callee)));
        instance.written_out.set(Some(size));
        size
    }
}

impl Emitter {
    /// The place of a value that has a name.
    pub(super) fn keep<'e>(&'e self, value: Val<'e>, name: &str, is_mutable: bool) -> Flow<Place<'e>> {
        give_name(&value, name);
        let has_long_array = value.ty().contains(|ty| matches!(ty, Type::Array(..)) && ty.scalar_count() > FIXED_ARRAY);
        let needs_storage = is_mutable || has_long_array && !matches!(value, Val::Stored(_)) && !is_constant(&value);
        if needs_storage { self.own(value, name) } else { Ok(Place::of(value)) }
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

    /// The route of a fact, with the callee that it leads to or else the fact itself.
    pub(super) fn route(&self, fact: usize) -> (&Route, &Fact) {
        match &self.facts[fact] {
            own @ Fact::Route(route) => (route, own),
            Fact::Routed(route, callee) => (route, callee),
            _ => unreachable!("the tree names a route here"),
        }
    }
}

impl<'e> Frame<'e> {
    pub(super) fn new(e: &'e Emitter, describe: Describe, exit: Option<Rc<Exit<'e>>>) -> Self {
        let instance = e.instance(describe);
        let locals = Rc::new(RefCell::new(vec![None; instance.function.locals.len()]));
        Self { e, instance, exit, locals, labels: Rc::default() }
    }

    pub(super) fn ty(&self, fact: usize) -> &Type {
        self.instance.ty(fact)
    }

    pub(super) fn constant(&self, fact: usize) -> Flow<Val<'e>> {
        let e = self.e;
        match &self.instance.facts[fact] {
            Fact::Constant(ty, words) if *ty != Type::Unknown => Ok(e.constant(ty, words)),
            Fact::Variant(Type::Compound(compound), variant) if compound.fields_of(*variant).is_empty() => {
                Ok(Val::variant(e, compound, *variant, Vec::new()))
            }
            Fact::Function(_) => {
                Ok(Val::positional(CompoundKind::Function(Code::Named(self.instance.describe, fact)), Vec::new()))
            }
            _ => e.refuse("the parts of this constant cannot be read; bound its type's parameters by `DeviceType`"),
        }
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
        let (name, is_mutable) = self.instance.function.locals[local];
        let place = match self.instance.function.is_builtin && !is_mutable {
            true => Place::of(value),
            false => self.e.keep(value, name, is_mutable)?,
        };
        self.place_local(local, place);
        Ok(())
    }

    /// No builtin assigns a closure or an iterator that it is given, so only what advances in those needs storage.
    pub(super) fn bind_parameter(&self, pattern: &Pattern, value: Val<'e>) -> Flow<()> {
        match *pattern {
            Pattern::Bind(local, false, None) if self.instance.function.is_builtin && self.is_mutable(local) => {
                Place::of(value).writable(self.e).map(|place| self.place_local(local, place))
            }
            _ => self.bind_value(pattern, value),
        }
    }

    fn is_mutable(&self, local: usize) -> bool {
        self.instance.function.locals[local].1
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
        Val::Array(..) | Val::Absent | Val::Body(_) => {}
    }
}
