//! A place whose type is unknown until a value comes to it.
//!
//! While it is empty, whatever uses its value cannot be reached, and is left out. A loop whose body has found it empty
//! and later fills it has to be translated again.

use std::cell::{Cell, OnceCell, RefCell};

use super::place::Place;
use super::storage::Purpose;
use super::value::Val;
use super::{Emitter, Flow};

/// Orders the translation of loops and the uses of places that grow.
#[derive(Default)]
pub(super) struct Loops {
    clock: Cell<u64>,
    /// When the places that are being made count as made, if not now.
    backdated: Cell<Option<u64>>,
    /// When each open loop began, and whether its translation is out of date.
    open: RefCell<Vec<(u64, bool)>>,
}

impl Loops {
    fn tick(&self) -> u64 {
        self.clock.set(self.clock.get() + 1);
        self.clock.get()
    }

    /// Translates a loop's body, and tells whether that has to be done again.
    pub(super) fn watch<T>(&self, build: impl FnOnce() -> T) -> (T, bool) {
        self.open.borrow_mut().push((self.tick(), false));
        let result = build();
        (result, self.open.borrow_mut().pop().is_some_and(|(_, is_stale)| is_stale))
    }
}

/// When a place that can grow was made, and when it was last read.
pub(super) struct Reads {
    made: u64,
    last: Cell<u64>,
}

impl Reads {
    pub(super) fn new(e: &Emitter) -> Self {
        Self { made: e.loops.backdated.get().unwrap_or_else(|| e.loops.tick()), last: Cell::new(0) }
    }

    pub(super) fn note(&self, e: &Emitter) {
        self.last.set(e.loops.tick());
    }

    /// It has grown, which the loops that have read it have missed.
    pub(super) fn outdate(&self, e: &Emitter) {
        for (began, is_stale) in e.loops.open.borrow_mut().iter_mut() {
            *is_stale |= self.made < *began && *began < self.last.get();
        }
    }
}

pub(super) struct Lazy<'e> {
    place: OnceCell<Place<'e>>,
    name: String,
    purpose: Purpose,
    reads: Reads,
}

impl PartialEq for Lazy<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<'e> Lazy<'e> {
    pub(super) fn new(e: &Emitter, name: &str, purpose: Purpose) -> Self {
        Self { place: OnceCell::new(), name: name.to_owned(), purpose, reads: Reads::new(e) }
    }

    pub(super) fn place(&self) -> Option<Place<'e>> {
        self.place.get().cloned()
    }

    pub(super) fn is_empty(&self, e: &Emitter) -> bool {
        self.reads.note(e);
        self.place.get().is_none()
    }

    pub(super) fn read(&self, e: &'e Emitter) -> Flow<Val<'e>> {
        self.reads.note(e);
        self.place.get().map_or(Ok(Val::Absent), |place| place.read(e))
    }

    pub(super) fn write(&self, e: &'e Emitter, value: Val<'e>) -> Flow<()> {
        if let Some(place) = self.place.get() {
            return place.write(e, value);
        }
        // What is in it is as old as it is, for any loop that has begun since.
        let now = e.loops.backdated.replace(Some(self.reads.made));
        let place = e.allocate(&value.ty(), &self.name, self.purpose);
        e.loops.backdated.set(now);
        self.reads.outdate(e);
        place.and_then(|place| self.place.get_or_init(|| place).write(e, value))
    }
}
