//! What one walk learns for the next. It only ever grows, so the walks come to an end.

use std::collections::HashMap;
use std::rc::Rc;

use zehat_ir::Type;

use super::graph::Graph;
use super::join::Reach;
use crate::llvm::{BlockId, Image, Local};
use crate::shape::Argument;

/// A position among the objects.
pub type ObjectId = usize;

/// Something that has an address.
#[derive(Clone)]
pub enum Object<'m> {
    Argument(Argument),
    /// With its bytes. Nothing recurses, so all the calls of a function share its slots.
    Slot(u64),
    Table(Rc<Image<'m>>),
    Function(&'m str),
    /// A `static` that can change, by its symbol.
    Mutable(&'m str),
    ThreadLocal,
    External(&'m str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key<'m> {
    Argument(usize),
    Slot(&'m str, Local),
    Global(&'m str),
}

/// A set of objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origins(usize);

impl Origins {
    pub const NONE: Self = Self(0);
}

#[derive(Default)]
pub struct OriginSets {
    /// All but the empty one, each in order.
    sets: Vec<Vec<ObjectId>>,
    names: HashMap<Vec<ObjectId>, Origins>,
}

impl OriginSets {
    pub fn of(&mut self, objects: Vec<ObjectId>) -> Origins {
        *self.names.entry(objects).or_insert_with_key(|objects| {
            self.sets.push(objects.clone());
            Origins(self.sets.len())
        })
    }

    pub fn members(&self, origins: Origins) -> &[ObjectId] {
        origins.0.checked_sub(1).map_or(&[], |at| &self.sets[at])
    }

    pub fn union(&mut self, a: Origins, b: Origins) -> Origins {
        if a == b || a == Origins::NONE || b == Origins::NONE {
            return Origins(a.0.max(b.0));
        }
        let mut all = [self.members(a), self.members(b)].concat();
        all.sort_unstable();
        all.dedup();
        self.of(all)
    }
}

/// A call: the context that it is made in, its block and its position there.
pub type CallSite = (Context, BlockId, usize);

/// One inlining of a function.
pub type Context = usize;

/// Where values from several places meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Meeting {
    Phi(Local),
    /// A phi, from one iteration to the next.
    Carried(Local),
    Result,
}

/// The narrowest scalar that an object is accessed as.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Uses {
    pub at_constants: Option<Type>,
    pub at_run_time: Option<Type>,
}

#[derive(Default)]
pub struct Facts<'m> {
    /// How often something has changed that a walk may have relied on.
    pub changes: usize,
    pub objects: Vec<Object<'m>>,
    ids: HashMap<Key<'m>, ObjectId>,
    contexts: HashMap<(CallSite, &'m str), Context>,
    pub graphs: HashMap<&'m str, Rc<Graph>>,
    /// For each scalar of a meeting. It is `None` if it was read before anything arrived.
    pub reaches: HashMap<(Context, Meeting, usize), Option<Reach>>,
    /// The pointers stored in an object: in each of its words, or with `None` in any.
    pub pointers: HashMap<ObjectId, HashMap<Option<u64>, Origins>>,
    pub uses: HashMap<ObjectId, Uses>,
}

impl<'m> Facts<'m> {
    pub fn find(&self, key: Key<'m>) -> Option<ObjectId> {
        self.ids.get(&key).copied()
    }

    pub fn object(&mut self, key: Key<'m>, make: impl FnOnce() -> Object<'m>) -> ObjectId {
        *self.ids.entry(key).or_insert_with(|| {
            self.objects.push(make());
            self.objects.len() - 1
        })
    }

    pub fn context(&mut self, site: CallSite, callee: &'m str) -> Context {
        let next = self.contexts.len() + 1;
        *self.contexts.entry((site, callee)).or_insert(next)
    }
}
