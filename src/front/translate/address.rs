//! How values lie in the op model's memories, and the accesses that move them.

use std::rc::Rc;

use zehat_ir::{Access, Constant, Memory, Op, Storage};

use super::term::Term;
use super::{Emitter, Flow};
use crate::front::resolve::{Compound, Number, Type};

#[derive(Clone, PartialEq)]
pub(super) enum Home {
    /// Laid out as on the host. The index counts in units of the alignment of what is addressed.
    Packed(Memory),
    /// The same among the fields of an enum, which overlap. All are moved in pieces of this one type, since compilers
    /// take accesses of two types not to meet.
    Overlaid(Memory, zehat_ir::Type),
    /// One memory for each of the type's leaves, so none is read as two types. The index counts values, and in
    /// arrays their innermost elements.
    Split(Rc<[Memory]>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Address<'e> {
    pub(super) home: Home,
    pub(super) index: Term<'e>,
}

/// How many innermost elements an array has. Anything else counts as one.
fn flat_len(ty: &Type) -> usize {
    if let Type::Array(element, len) = ty { len * flat_len(element) } else { 1 }
}

/// Splits a run of scalars into accesses as wide as the model has: the start and the width of each.
fn widest_accesses(count: usize) -> impl Iterator<Item = (usize, usize)> {
    let widest = move |start| [16, 8, 4, 3, 2, 1].into_iter().find(|width| start + width <= count);
    std::iter::successors(widest(0).map(|width| (0, width)), move |(start, width)| {
        widest(start + width).map(|next| (start + width, next))
    })
}

impl Emitter {
    /// New memories for a value of `ty`. `storage` makes one from the type and the count of its scalars.
    pub(super) fn split_memory(
        &self,
        ty: &Type,
        name: &str,
        storage: fn(zehat_ir::Type, u32) -> Storage,
    ) -> Flow<Address<'_>> {
        if ty.holds_pointers() {
            return self.refuse("memory cannot hold references; keep indices instead");
        }
        let declare = |(ty, count): (zehat_ir::Type, usize)| {
            self.builder().memory(name, storage(ty, u32::try_from(count.max(1)).unwrap_or(u32::MAX)))
        };
        Ok(Address { home: Home::Split(ty.leaves().into_iter().map(declare).collect()), index: self.size(0) })
    }
}

impl<'e> Address<'e> {
    /// The address `count` values of `ty` further on.
    pub(super) fn advance(&self, ty: &Type, count: Term<'e>) -> Self {
        let stride = match self.home {
            Home::Packed(_) | Home::Overlaid(..) => ty.size() / ty.alignment(),
            Home::Split(_) => flat_len(ty),
        };
        Self { home: self.home.clone(), index: self.index + count * stride as i128 }
    }

    pub(super) fn field(&self, compound: &Rc<Compound>, position: usize) -> Self {
        let field = &compound.fields[position];
        match &self.home {
            Home::Packed(memory) | Home::Overlaid(memory, _) => {
                let (outer, unit) = (Type::Compound(compound.clone()).alignment(), field.ty.alignment());
                let index = self.index * (outer / unit) as i128 + (field.offset / unit) as i128;
                let payloads = compound.fields.iter().skip(1).flat_map(|field| field.ty.leaves_as(Number::packed));
                let home = match payloads.map(|(ty, _)| ty.unsigned()).min_by_key(|ty| ty.bytes()) {
                    Some(piece)
                        if position > 0 && !compound.variants().is_empty() && self.home == Home::Packed(*memory) =>
                    {
                        Home::Overlaid(*memory, piece)
                    }
                    _ => self.home.clone(),
                };
                Self { home, index }
            }
            Home::Split(memories) => {
                let before: usize = compound.fields[..position].iter().map(|field| field.ty.leaves().len()).sum();
                let home = Home::Split(memories[before..][..field.ty.leaves().len()].into());
                Self { home, index: self.index * flat_len(&field.ty) as i128 }
            }
        }
    }

    pub(super) fn memories(&self) -> &[Memory] {
        match &self.home {
            Home::Packed(memory) | Home::Overlaid(memory, _) => std::slice::from_ref(memory),
            Home::Split(memories) => memories,
        }
    }

    fn storage_is(&self, test: impl Fn(&Storage) -> bool) -> bool {
        let builder = self.index.emitter.builder();
        self.memories().first().is_some_and(|memory| test(&builder.kernel().memories[*memory].storage))
    }

    /// Whether it is in a table or in a frozen array.
    pub(super) fn is_read_only(&self) -> bool {
        let holds_it =
            |home: &Home| matches!(home, Home::Split(all) if self.memories().iter().any(|own| all.contains(own)));
        self.storage_is(|storage| matches!(storage, Storage::Table { .. }))
            || self.index.emitter.frozen.borrow().iter().any(|frozen| holds_it(&frozen.home))
    }

    /// The type and the address of the scalars of `ty`, if one access can move them all and that pays.
    pub(super) fn contiguous(&self, ty: &Type) -> Option<(zehat_ir::Type, Self)> {
        let is_shared = self.storage_is(|storage| !matches!(storage, Storage::Private { .. } | Storage::Table { .. }));
        let is_whole = matches!(ty, Type::Number(_)) || is_shared && self.memories().len() == 1;
        let scalar = ty.uniform().filter(|_| is_whole)?;
        let scale = match self.home {
            Home::Packed(_) if ty.is_dense() => 1,
            Home::Packed(_) | Home::Overlaid(..) => return None,
            Home::Split(_) => ty.scalar_count() / flat_len(ty).max(1),
        };
        Some((scalar, Self { home: self.home.clone(), index: self.index * scale as i128 }))
    }

    /// An earlier check covers it.
    pub(super) fn access(&self, offset: usize) -> Access {
        Access { memory: self.memories()[0], index: (self.index + offset as i128).value(), checked: false, align: 1 }
    }

    pub(super) fn load(&self, ty: zehat_ir::Type, count: usize) -> Vec<Term<'e>> {
        let e = self.index.emitter;
        if let Some(entry) = self.table_entry(ty).filter(|_| count == 1) {
            return vec![e.known(entry)];
        }
        let terms: Vec<_> = (0..count).map(|_| e.fresh(ty)).collect();
        for (start, width) in widest_accesses(count) {
            let results = terms[start..][..width].iter().map(|term| term.value()).collect();
            e.push(Op::Load { results, access: self.access(start) });
        }
        terms
    }

    /// The type and the count of the pieces that a number in a buffer is moved in, and the address of the first.
    fn pieces(&self, number: Number) -> (zehat_ir::Type, usize, Self) {
        let piece = if let Home::Overlaid(_, piece) = self.home { piece } else { number.packed() };
        let count = number.packed().bytes() / piece.bytes();
        (piece, count as usize, Self { home: self.home.clone(), index: self.index * i128::from(count) })
    }

    /// A number that is not as the op model has it. Any byte but zero is `true`.
    pub(super) fn unpack(&self, number: Number) -> Term<'e> {
        let ((piece, count, first), packed) = (self.pieces(number), number.packed());
        let placed = (0..)
            .zip(first.load(piece, count))
            .map(|(at, term)| term.bits().cast(packed.unsigned()) << (at * i128::from(piece.bits())));
        let whole = placed.reduce(|low, high| low | high).expect("a number has a piece").bitcast(packed);
        if number.stored() == zehat_ir::Type::Bool { whole.differs(0) } else { whole.cast(number.stored()) }
    }

    pub(super) fn pack(&self, number: Number, term: Term<'e>) {
        let ((piece, count, first), bits) = (self.pieces(number), term.cast(number.packed()).bits());
        first
            .store(&Vec::from_iter((0..count as i128).map(|at| (bits >> (at * i128::from(piece.bits()))).cast(piece))));
    }

    fn table_entry(&self, ty: zehat_ir::Type) -> Option<Constant> {
        let (index, builder) = (self.index.as_size()?, self.index.emitter.builder());
        let Storage::Table { values, .. } = &builder.kernel().memories[self.memories()[0]].storage else { return None };
        Some(values.get(index).copied().unwrap_or(Constant::from_bits(ty, 0)))
    }

    pub(super) fn store(&self, terms: &[Term<'e>]) {
        for (start, width) in widest_accesses(terms.len()) {
            let values = terms[start..][..width].iter().map(|term| term.value()).collect();
            self.index.emitter.push(Op::Store { access: self.access(start), values });
        }
    }
}
