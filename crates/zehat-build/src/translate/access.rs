//! Reads and writes bytes of an object through the scalars that hold them. Every access is checked.

use zehat_ir::{Condition, Memory, Storage, Type};

use super::facts::Object;
use super::linear::Linear;
use super::objects::Place;
use super::term::container;
use super::{Emitter, Flow, Term, Translator};
use crate::shape::Shape;

/// Where some bytes are, which do not span two scalars.
enum Spot<'e> {
    /// With how many bytes of the scalar come before them.
    Scalar {
        memory: Memory,
        ty: Type,
        index: Term<'e>,
        skipped: Term<'e>,
    },
    Padding,
    /// The first if the condition holds.
    Either(Term<'e>, Box<[Spot<'e>; 2]>),
}

/// The spot of the byte at `offset` in value number `index` of the shape, and how many bytes from there on it holds.
fn locate<'e>(e: &'e Emitter<'e>, shape: &Shape, index: &Linear, offset: &Linear) -> (Spot<'e>, u64) {
    match (shape, offset.as_constant()) {
        (&Shape::Scalar(ty, leaf), _) => {
            let size = u64::from(ty.bytes());
            let (_, skipped) = offset.div_rem(e, size);
            let room = skipped.as_constant().map_or(skipped.alignment(), |skipped| size - skipped as u64);
            (
                Spot::Scalar { memory: Memory::from_index(leaf), ty, index: index.term(e), skipped: skipped.term(e) },
                room,
            )
        }
        (Shape::Array(item, count), _) => {
            let (position, rest) = offset.div_rem(e, item.size());
            locate(e, item, &index.times((*count).into()).plus(&position), &rest)
        }
        (Shape::Struct(size, fields), Some(at)) => {
            match fields.iter().find(|(start, field)| at < i128::from(start + field.size())) {
                Some((start, field)) if at >= i128::from(*start) => {
                    locate(e, field, index, &offset.offset(-i128::from(*start)))
                }
                next => (Spot::Padding, next.map_or(*size, |(start, _)| *start) - at as u64),
            }
        }
        (Shape::Struct(_, fields), None) => {
            let mut found = (Spot::Padding, offset.alignment());
            for (start, field) in fields {
                let within = offset.offset(-i128::from(*start));
                found.1 = found.1.min(within.alignment());
                if within.constant.rem_euclid(within.stride()) < field.size().into() {
                    let (spot, room) = locate(e, field, index, &within);
                    let is_in_it = within.term(e).lt(i128::from(field.size()));
                    found = (Spot::Either(is_in_it, Box::new([spot, found.0])), found.1.min(room));
                }
            }
            found
        }
    }
}

impl<'e> Spot<'e> {
    /// The `len` bytes, as an unsigned integer.
    fn read(&self, e: &'e Emitter<'e>, len: u32) -> Flow<Term<'e>> {
        let piece = container(8 * len);
        Ok(match *self {
            Self::Scalar { memory, ty, index, skipped } => {
                let word = load(ty, memory, index).unsigned();
                match skipped.bits() {
                    Some(skipped) => word.extract(8 * skipped as u32, piece),
                    None => (word >> (skipped * 8).cast(word.ty())).cast(piece),
                }
            }
            Self::Padding => e.int(piece, 0),
            Self::Either(condition, ref spots) => {
                e.branch(condition, |is_first| Ok(vec![spots[usize::from(!is_first)].read(e, len)?]))?[0]
            }
        })
    }

    fn write(&self, piece: Term<'e>) -> Flow<()> {
        match *self {
            Self::Scalar { memory, ty, index, skipped } => {
                let mut word = piece.cast(ty.unsigned());
                if piece.ty() != word.ty() {
                    let shift = (skipped * 8).cast(word.ty());
                    let own = piece.e.int(word.ty(), piece.ty().mask().into()) << shift;
                    word = load(ty, memory, index).unsigned() & !own | word << shift;
                }
                let value = word.bitcast(ty).value;
                piece.e.builder().store(memory, index.value, value);
            }
            Self::Padding => {}
            Self::Either(condition, ref spots) => {
                piece
                    .e
                    .branch(condition, |is_first| spots[usize::from(!is_first)].write(piece).map(|()| Vec::new()))?;
            }
        }
        Ok(())
    }
}

fn load(ty: Type, memory: Memory, index: Term<'_>) -> Term<'_> {
    let (e, at) = (index.e, index.bits());
    let entry = match (&e.builder().kernel().memories[memory].storage, at) {
        (Storage::Table { values, .. }, Some(at)) => values.get(at as usize).copied(),
        _ => None,
    };
    let loaded = || e.builder().load(ty, memory, index.value);
    entry.map_or_else(|| e.term(loaded()), |entry| e.constant(entry))
}

impl<'e> Translator<'e, '_> {
    /// Visits the pieces of `len` bytes, each of 1, 2, 4 or 8, with the count of those before it.
    fn pieces(&mut self, place: &Place, len: u32, mut visit: impl FnMut(Spot<'e>, u32, u32) -> Flow<()>) -> Flow<()> {
        let (e, shape, mut done) = (self.e, self.shape(place.object)?, 0);
        let is_lone = matches!(&self.facts.objects[place.object], Object::Argument(it) if it.is_lone);
        while done < len {
            let offset = place.offset.offset(done.into());
            let (index, within) = match *shape {
                Shape::Struct(size, _) if is_lone || size == 0 => {
                    let (index, len) = (offset.term(e), e.size(size));
                    e.check(index.lt(len), Condition::Index { index: index.value, len: len.value })?;
                    (0.into(), offset)
                }
                _ => offset.div_rem(e, shape.size()),
            };
            let (spot, room) = locate(e, &shape, &index, &within);
            let piece = 1 << room.min((len - done).into()).ilog2();
            visit(spot, done, piece)?;
            done += piece;
        }
        Ok(())
    }

    /// Up to 8 bytes, as an unsigned integer.
    pub(super) fn read(&mut self, place: &Place, len: u32) -> Flow<Term<'e>> {
        let (e, ty) = (self.e, container(8 * len));
        let mut whole = e.int(ty, 0);
        self.pieces(place, len, |spot, done, piece| {
            whole = whole | spot.read(e, piece)?.cast(ty) << i128::from(8 * done);
            Ok(())
        })?;
        Ok(whole.from(self.pointers_at(place, len.into())?))
    }

    /// The low `len` bytes of an unsigned integer.
    pub(super) fn write(&mut self, place: &Place, len: u32, bits: Term<'e>) -> Flow<()> {
        self.require_writable(place.object)?;
        self.note_pointers(place, len.into(), bits);
        self.pieces(place, len, |spot, done, piece| spot.write(bits.extract(8 * done, container(8 * piece))))
    }
}
