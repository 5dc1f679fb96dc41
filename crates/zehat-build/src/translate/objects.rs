//! Addresses, and the memories that hold stack slots and constants.
//!
//! LLVM's memory has no types, and the op model's has one. So a slot or a constant gets the scalar that suits its
//! accesses, and other accesses are made of those.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use zehat_ir::{Access, Constant, Memory, Op, Storage, Type};

use super::emitter::Scope;
use super::facts::{Key, Object, ObjectId, Origins, Uses};
use super::linear::Linear;
use super::{Cause, Flow, Term, Translator, Val};
use crate::llvm::Global;
use crate::shape::Shape;

/// An address has its object's number above these bits.
const OFFSET_BITS: u32 = 44;
const MOST_OBJECTS: usize = 1 << 16;
/// A longer slot is zeroed by a loop.
const ZEROED_IN_LINE: u32 = 1024;

pub fn base(object: ObjectId) -> i128 {
    (object as i128 + 1) << OFFSET_BITS
}

/// A byte of an object.
#[derive(Clone)]
pub struct Place {
    pub object: ObjectId,
    pub offset: Linear,
}

impl Place {
    pub fn beyond(&self, bytes: &Linear) -> Self {
        Self { object: self.object, offset: self.offset.plus(bytes) }
    }
}

/// What this walk has made of the slots and constants.
#[derive(Default)]
pub struct Stores {
    memories: HashMap<ObjectId, (Memory, Type)>,
    /// The block in which each slot was last written whole.
    written: HashMap<ObjectId, Scope>,
    to_zero: BTreeSet<ObjectId>,
    /// The objects whose pointers have been asked for.
    read: BTreeSet<ObjectId>,
}

impl Uses {
    /// Accesses at constant places become variables or constants, and can be made of anything.
    fn unit(self) -> Type {
        self.at_run_time.or(self.at_constants.filter(|ty| ty.bytes() >= 4)).unwrap_or(Type::U32)
    }
}

impl<'e, 'm> Translator<'e, 'm> {
    pub(super) fn address(&mut self, object: ObjectId, offset: i64) -> Flow<Term<'e>> {
        if object >= MOST_OBJECTS {
            return self.refuse(Cause::Size);
        }
        let origins = self.e.origins.borrow_mut().of(vec![object]);
        Ok(self.e.int(Type::U64, base(object) + i128::from(offset)).from(origins))
    }

    pub(super) fn global(&mut self, name: &'m str) -> Flow<ObjectId> {
        if let Some(known) = self.facts.find(Key::Global(name)) {
            return Ok(known);
        }
        let (name, global) = match self.parsed(self.module.global(name))? {
            Global::Alias(of) => (of, self.parsed(self.module.global(of))?),
            global => (name, global),
        };
        Ok(self.facts.object(Key::Global(name), || match global {
            Global::Function => Object::Function(name),
            Global::Constant(image) => Object::Table(image.into()),
            Global::Mutable => Object::Mutable(name),
            Global::ThreadLocal => Object::ThreadLocal,
            Global::External | Global::Alias(_) => Object::External(name),
        }))
    }

    pub(super) fn members(&self, origins: Origins) -> Vec<ObjectId> {
        self.e.origins.borrow().members(origins).to_vec()
    }

    /// Each argument has addresses of its own here, though two that are only read may be the same memory.
    pub(super) fn require_related(&self, [a, b]: [&[Term<'e>]; 2]) -> Flow<()> {
        let is_shared =
            |object: &ObjectId| matches!(&self.facts.objects[*object], Object::Argument(it) if !it.is_writable);
        let are_apart = a.iter().zip(b).any(|(a, b)| {
            let [a, b] = [a, b].map(|term| self.members(term.origins));
            a.iter().any(is_shared) && b.iter().any(is_shared) && !a.iter().any(|object| b.contains(object))
        });
        if are_apart { self.refuse(Cause::Aliases) } else { Ok(()) }
    }

    /// Runs `action` on the one of `objects` that the pointer turns out to point into.
    pub(super) fn resolve(
        &mut self,
        pointer: Term<'e>,
        objects: &[ObjectId],
        action: &mut dyn FnMut(&mut Self, Place) -> Flow<Val<'e>>,
    ) -> Flow<Val<'e>> {
        match objects {
            [] => self.e.fault("a pointer that came from no memory was used"),
            &[object] => action(self, Place { object, offset: Linear::of(pointer).offset(-base(object)) }),
            _ => {
                let (low, high) = objects.split_at(objects.len() / 2);
                let is_low = pointer.lt(base(high[0]));
                self.e.branch(is_low, |is_low| self.resolve(pointer, if is_low { low } else { high }, action))
            }
        }
    }

    /// As [`Self::resolve`], for an access whose address is a multiple of `alignment`.
    pub(super) fn at(
        &mut self,
        pointer: Term<'e>,
        alignment: u64,
        action: &mut dyn FnMut(&mut Self, Place) -> Flow<Val<'e>>,
    ) -> Flow<Val<'e>> {
        let alignment = alignment.clamp(1, 8).next_power_of_two();
        self.resolve(pointer, &self.members(pointer.origins), &mut |this, mut place| {
            if place.offset.alignment() < alignment && place.offset.stride() != 0 {
                let units = place.offset.term(this.e) >> i128::from(alignment.ilog2());
                place.offset = Linear::whole(units).times(alignment.into());
            }
            action(this, place)
        })
    }

    /// Notes that the place is accessed as `ty`.
    pub(super) fn note_use(&mut self, place: &Place, ty: Type) {
        let (uses, is_constant) = (self.facts.uses.entry(place.object).or_default(), place.offset.stride() == 0);
        let known = if is_constant { &mut uses.at_constants } else { &mut uses.at_run_time };
        *known = Some(match *known {
            Some(other) if other != ty => std::cmp::min_by_key(other, ty, |ty| ty.bytes()).unsigned(),
            _ => ty,
        });
        if self.stores.memories.get(&place.object).is_some_and(|(_, unit)| *unit != uses.unit()) {
            self.stores.memories.remove(&place.object);
            self.facts.changes += 1;
        }
    }

    /// How the object's bytes lie in memories: as a run of this shape.
    pub(super) fn shape(&mut self, object: ObjectId) -> Flow<Rc<Shape>> {
        let unit = self.facts.uses.get(&object).copied().unwrap_or_default().unit();
        let len = |bytes: u64| bytes.div_ceil(unit.bytes().into()).max(1);
        let declared = self.stores.memories.get(&object).map(|(memory, _)| *memory);
        let memory = match (self.facts.objects[object].clone(), declared) {
            (Object::Argument(argument), _) => return Ok(argument.shape),
            (Object::Slot(bytes), _) => {
                if !self.stores.written.get(&object).is_some_and(|scope| self.e.is_open(*scope)) {
                    self.stores.to_zero.insert(object);
                }
                let storage = Storage::Private { ty: unit, len: u32::try_from(len(bytes)).unwrap_or(u32::MAX) };
                declared.unwrap_or_else(|| self.e.builder().memory("slot", storage))
            }
            (Object::Table(_), Some(memory)) => memory,
            (Object::Table(image), None) => {
                let (mut bytes, size) = (image.bytes.clone(), unit.bytes() as usize);
                for &(at, name) in &image.pointers {
                    let address = base(self.global(name)?) as u64;
                    let address = address.wrapping_add(image.number(at, 8).unwrap_or(0));
                    bytes[at as usize..][..8].copy_from_slice(&address.to_le_bytes());
                }
                bytes.resize(len(bytes.len() as u64) as usize * size, 0);
                let bits = |scalar: &[u8]| scalar.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte));
                let values = bytes.chunks(size).map(|scalar| Constant::from_bits(unit, bits(scalar))).collect();
                self.e.builder().memory("table", Storage::Table { ty: unit, values })
            }
            (Object::Function(_), _) => return self.e.fault("a function was used as memory"),
            (Object::Mutable(name), _) => return self.refuse(Cause::Static(name.to_owned())),
            (Object::ThreadLocal, _) => return self.refuse(Cause::Threads),
            (Object::External(name), _) => return self.refuse(Cause::External(name.to_owned())),
        };
        self.stores.memories.insert(object, (memory, unit));
        Ok(Shape::Scalar(unit, memory.index()).into())
    }

    pub(super) fn require_writable(&mut self, object: ObjectId) -> Flow<()> {
        match &self.facts.objects[object] {
            Object::Argument(argument) if argument.is_writable => Ok(()),
            Object::Argument(_) | Object::Table(_) => self.e.fault("memory that is only to be read was written"),
            _ => Ok(()),
        }
    }

    /// Notes that `len` bytes are about to be written.
    pub(super) fn note_overwrite(&mut self, place: &Place, len: u64) {
        if matches!(self.facts.objects[place.object], Object::Slot(bytes) if bytes <= len) && place.offset == 0.into() {
            self.stores.written.insert(place.object, self.e.scope());
        }
    }

    /// The words that `len` bytes at the place touch, or `None` for any.
    fn words(place: &Place, len: u64) -> Vec<Option<u64>> {
        match place.offset.as_constant().and_then(|offset| u64::try_from(offset).ok()) {
            Some(offset) => (offset / 8..(offset + len).div_ceil(8)).map(Some).collect(),
            None => vec![None],
        }
    }

    /// What the bytes at the place may point into.
    pub(super) fn pointers_at(&mut self, place: &Place, len: u64) -> Flow<Origins> {
        let words = Self::words(place, len);
        let is_touched = |word: &Option<u64>| word.is_none() || words == [None] || words.contains(word);
        let mut found = self.e.size(0);
        if let Object::Table(image) = self.facts.objects[place.object].clone() {
            for &(_, name) in image.pointers.iter().filter(|(at, _)| is_touched(&Some(at / 8))) {
                let object = self.global(name)?;
                found = found.also_from(self.address(object, 0)?.origins);
            }
        }
        self.stores.read.insert(place.object);
        let stored = self.facts.pointers.get(&place.object).into_iter().flatten().filter(|(word, _)| is_touched(word));
        Ok(stored.fold(found, |found, (_, origins)| found.also_from(*origins)).origins)
    }

    pub(super) fn note_pointers(&mut self, place: &Place, len: u64, stored: Term<'e>) {
        // No argument's type holds a pointer, so a number that is stored there is only a number.
        if stored.origins == Origins::NONE || !matches!(self.facts.objects[place.object], Object::Slot(_)) {
            return;
        }
        for word in Self::words(place, len) {
            let known = self.facts.pointers.entry(place.object).or_default().entry(word).or_default();
            let all = stored.also_from(*known).origins;
            let is_new = std::mem::replace(known, all) != all;
            self.facts.changes += usize::from(is_new && self.stores.read.contains(&place.object));
        }
    }

    /// What a private array holds at first is unspecified, and so could differ between a check and its access.
    pub(super) fn zero_slots(&mut self) {
        for (memory, ty) in self.stores.to_zero.iter().filter_map(|slot| self.stores.memories.get(slot).copied()) {
            self.e.at_top(|b| {
                let Storage::Private { len, .. } = b.kernel().memories[memory].storage else { return };
                let zero = b.int(ty, 0);
                if len > ZEROED_IN_LINE {
                    let [start, end, step] = [0, len, 1].map(|it| b.int(Type::U64, it.into()));
                    return b.for_range(start, end, step, |b, index| b.store(memory, index, zero));
                }
                for at in (0..len / 16 * 16).step_by(16).chain(len / 16 * 16..len) {
                    let access = Access { memory, index: b.int(Type::U64, at.into()), checked: true, align: 1 };
                    b.push(Op::Store { access, values: vec![zero; if at + 16 <= len { 16 } else { 1 }] });
                }
            });
        }
    }
}
