//! Copying, filling and comparing runs of bytes.

use zehat_ir::Type;

use super::linear::{Linear, gcd};
use super::objects::Place;
use super::term::container;
use super::{Flow, Term, Translator, Val};

/// More pieces than this are moved by a loop.
const MOST_IN_LINE: u64 = 64;

/// An address, and what it is a multiple of.
pub type Aligned<'e> = (Term<'e>, u64);

enum Source<'e> {
    Memory(Place),
    Byte(Term<'e>),
}

impl<'e> Translator<'e, '_> {
    /// The two runs may overlap.
    pub(super) fn copy(&mut self, to: Aligned<'e>, from: Aligned<'e>, len: Term<'e>) -> Flow<Val<'e>> {
        self.unless_empty(len, [to.0, from.0], |this| {
            this.at(to.0, to.1, &mut |this, to| {
                this.at(from.0, from.1, &mut |this, from| this.transfer(&to, &Source::Memory(from), len))
            })
        })
    }

    pub(super) fn fill(&mut self, to: Aligned<'e>, byte: Term<'e>, len: Term<'e>) -> Flow<Val<'e>> {
        self.unless_empty(len, [to.0], |this| {
            this.at(to.0, to.1, &mut |this, to| this.transfer(&to, &Source::Byte(byte), len))
        })
    }

    /// An empty run may be anywhere, so finding its object must not fault.
    fn unless_empty<const N: usize>(
        &mut self,
        len: Term<'e>,
        pointers: [Term<'e>; N],
        mut action: impl FnMut(&mut Self) -> Flow<Val<'e>>,
    ) -> Flow<Val<'e>> {
        let is_lost = pointers.iter().any(|pointer| self.members(pointer.origins).is_empty());
        let has_bytes = if is_lost || len.bits().is_some() { len.differs(0) } else { self.e.flag(true) };
        self.e.branch(has_bytes, |has_bytes| if has_bytes { action(self) } else { Ok(Vec::new()) })
    }

    fn transfer(&mut self, to: &Place, source: &Source<'e>, len: Term<'e>) -> Flow<Val<'e>> {
        let (e, bytes) = (self.e, Linear::of(len));
        let from = if let Source::Memory(from) = source { Some(from) } else { None };
        for place in from.into_iter().chain([to]) {
            // A run that is placed or sized by the byte is best kept in bytes.
            let granule =
                if bytes.stride() == 0 { 8 } else { bytes.alignment() }.min(gcd(place.offset.stride(), 8) as u64);
            if granule < 4 {
                self.note_use(&place.beyond(&Linear::whole(e.fresh(Type::U64))), container(8 * granule as u32));
            }
        }
        let source_shape = from.map(|from| self.shape(from.object)).transpose()?;
        len.bits().into_iter().for_each(|len| self.note_overwrite(to, len));
        let shape = self.shape(to.object)?;
        let piece = shape.widest();
        if let Some(len) = len.bits().filter(|len| len / piece <= MOST_IN_LINE) {
            return self.move_in_line(to, source, &0.into(), len, piece);
        }

        // A turn moves whole elements where it can, so that it knows which fields it meets.
        let fits = |size: &u64| bytes.divided((*size).into()).is_some() && size / piece <= MOST_IN_LINE;
        let sizes = [Some(shape.size()), source_shape.map(|shape| shape.size())].into_iter().flatten();
        let stride = sizes.filter(fits).max().unwrap_or(bytes.alignment().min(piece));
        let turns = bytes.divided(stride.into()).map_or(len, |turns| turns.term(e));
        let is_backwards = match from.filter(|from| from.object == to.object) {
            Some(from) => from.offset.term(e).lt(to.offset.term(e)),
            None => e.flag(false),
        };
        e.fold(turns, &[], |turn, _| {
            let turn = is_backwards.select(turns - turn - 1, turn);
            self.move_in_line(to, source, &Linear::whole(turn).times(stride.into()), stride, piece)
        })
    }

    /// Moves `len` bytes from `start` on. All are read before any is written.
    fn move_in_line(&mut self, to: &Place, source: &Source<'e>, start: &Linear, len: u64, piece: u64) -> Flow<Val<'e>> {
        let mut pieces = Vec::new();
        for done in (0..len).step_by(piece as usize) {
            let (offset, len) = (start.offset(done.into()), piece.min(len - done) as u32);
            let bits = match source {
                Source::Memory(from) => self.read(&from.beyond(&offset), len)?,
                Source::Byte(byte) => byte.cast(container(8 * len)) * i128::from(u64::MAX / 0xff),
            };
            pieces.push((to.beyond(&offset), len, bits));
        }
        pieces.into_iter().try_for_each(|(to, len, bits)| self.write(&to, len, bits)).map(|()| Vec::new())
    }

    /// C's `memcmp`.
    pub(super) fn compare_bytes(&mut self, runs: [Term<'e>; 2], len: Term<'e>) -> Flow<Val<'e>> {
        self.e.fold(len, &[self.e.int(Type::U32, 0)], |at, so_far| {
            let mut byte = |run: Term<'e>| {
                let read =
                    self.at(run, 1, &mut |this, place| Ok(vec![this.read(&place.beyond(&Linear::whole(at)), 1)?]));
                read.map(|read| read[0].cast(Type::U32))
            };
            Ok(vec![so_far[0].equals(0).select(byte(runs[0])? - byte(runs[1])?, so_far[0])])
        })
    }
}
