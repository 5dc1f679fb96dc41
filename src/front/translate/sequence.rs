//! The iterators that know their length and can give any of their items.

use zehat_ir::Type;

use super::place::Place;
use super::term::Term;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::{CompoundKind, Form};

pub(super) enum Sequence<'e> {
    /// With no end, it wraps around for ever.
    Range {
        start: Term<'e>,
        end: Option<Term<'e>>,
        inclusive: bool,
    },
    Elements {
        of: Place<'e>,
        len: Term<'e>,
        by_value: bool,
    },
    /// `count` runs of `size` elements that start `stride` apart. The last is cut off at the `limit`, if there is one.
    Runs {
        of: Place<'e>,
        size: Term<'e>,
        stride: Term<'e>,
        count: Term<'e>,
        limit: Option<Term<'e>>,
        /// The length, if they are counted from there towards the start.
        from_end: Option<Term<'e>>,
    },
    Reversed(Box<Self>),
    Enumerated(Box<Self>),
    /// With the place of the closure.
    Mapped(Box<Self>, Place<'e>),
    Stepped(Box<Self>, Term<'e>),
    Skipped(Box<Self>, Term<'e>),
    Taken(Box<Self>, Term<'e>),
    Zipped(Box<Self>, Box<Self>),
    /// What is left after so many have been taken from the front and from the back.
    Rest(Box<Self>, Term<'e>, Term<'e>),
}

impl<'e> Sequence<'e> {
    /// The start, the end and the step, if the op model's own loop can count it.
    pub(super) fn as_range(&self) -> Option<[Term<'e>; 3]> {
        match *self {
            Self::Range { start, end: Some(end), inclusive: false } => Some([start, end, start.with(1)]),
            Self::Range { start, end: Some(end), inclusive: true } => {
                let has_room = end.constant()?.int() < end.ty().int_range().1;
                has_room.then(|| [start, end + 1, start.with(1)])
            }
            Self::Mapped(ref inner, _) => inner.as_range(),
            Self::Stepped(ref inner, step) if matches!(**inner, Self::Range { .. }) => {
                let [start, end, _] = inner.as_range()?;
                let greatest = start.ty().int_range().1;
                let fits = step.constant().is_some_and(|step| step.int() <= greatest);
                // A larger step leaves an unsigned range after one turn, and so does the largest that fits.
                let step = if fits || start.ty() == Type::U64 { step } else { step.min(greatest) };
                (fits || !start.ty().is_signed()).then(|| [start, end, step.cast(start.ty())])
            }
            _ => None,
        }
    }

    /// The item for an index of that loop.
    pub(super) fn item_at_index(&self, index: Term<'e>) -> Flow<Val<'e>> {
        match self {
            Self::Mapped(inner, map) => index.emitter.apply(map, vec![inner.item_at_index(index)?]),
            _ => Ok(index.into()),
        }
    }

    pub(super) fn has_items(&self, e: &'e Emitter) -> Term<'e> {
        match *self {
            Self::Range { start, end: Some(end), inclusive } => {
                if inclusive {
                    start.le(end)
                } else {
                    start.lt(end)
                }
            }
            _ => self.len(e).differs(0),
        }
    }

    /// Whether it goes through an array that is not in memory.
    pub(super) fn is_in_registers(&self) -> bool {
        match self {
            Self::Range { .. } => false,
            Self::Elements { of, .. } | Self::Runs { of, .. } => matches!(of, Place::Fixed(_) | Place::Items(..)),
            Self::Reversed(inner) | Self::Enumerated(inner) | Self::Mapped(inner, _) | Self::Rest(inner, ..) => {
                inner.is_in_registers()
            }
            Self::Stepped(inner, _) | Self::Skipped(inner, _) | Self::Taken(inner, _) => inner.is_in_registers(),
            Self::Zipped(left, right) => left.is_in_registers() || right.is_in_registers(),
        }
    }

    fn is_endless(&self) -> bool {
        match self {
            Self::Range { end, .. } => end.is_none(),
            Self::Enumerated(inner) | Self::Stepped(inner, _) | Self::Skipped(inner, _) => inner.is_endless(),
            Self::Mapped(inner, _) | Self::Rest(inner, ..) => inner.is_endless(),
            Self::Zipped(left, right) => left.is_endless() && right.is_endless(),
            _ => false,
        }
    }

    /// Whether it has 2^64 items or more, which is more than [`Self::len`] can count.
    pub(super) fn is_uncounted(&self, e: &'e Emitter) -> Term<'e> {
        match self {
            _ if self.is_endless() => e.flag(true),
            Self::Range { start, end: Some(end), inclusive: true } if start.ty().bits() == 64 => {
                let (least, greatest) = start.ty().int_range();
                start.equals(least) & end.equals(greatest)
            }
            Self::Reversed(inner) | Self::Enumerated(inner) | Self::Mapped(inner, _) => inner.is_uncounted(e),
            Self::Rest(inner, front, back) => inner.is_uncounted(e) & (*front | *back).equals(0),
            Self::Stepped(inner, step) => inner.is_uncounted(e) & step.equals(1),
            Self::Skipped(inner, count) => inner.is_uncounted(e) & count.equals(0),
            Self::Zipped(left, right) => left.is_uncounted(e) & right.is_uncounted(e),
            _ => e.flag(false),
        }
    }

    /// The count stops at `u64::MAX`, which no loop lives to see.
    pub(super) fn len(&self, e: &'e Emitter) -> Term<'e> {
        match self {
            Self::Range { end: None, .. } => e.size(usize::MAX),
            _ if self.is_endless() => e.size(usize::MAX),
            Self::Range { start, end: Some(end), inclusive } => {
                let from_zero = !start.ty().is_signed() && start.as_size() == Some(0);
                let distance = if from_zero { *end } else { (end.max(*start) - *start).bits() }.cast(Type::U64);
                match (inclusive, from_zero) {
                    (false, _) => distance,
                    (true, true) => distance.min(i128::from(u64::MAX - 1)) + 1,
                    (true, false) => start.le(*end).select(distance.min(i128::from(u64::MAX - 1)) + 1, 0),
                }
            }
            Self::Elements { len, .. } | Self::Runs { count: len, .. } => *len,
            Self::Reversed(inner) | Self::Enumerated(inner) | Self::Mapped(inner, _) => inner.len(e),
            Self::Rest(inner, front, back) => {
                inner.len(e) - *front - *back + (inner.is_uncounted(e) & (*front | *back).differs(0)).cast(Type::U64)
            }
            Self::Stepped(inner, step) => {
                let (len, is_uncounted) = (inner.len(e), inner.is_uncounted(e) & step.differs(1));
                if is_uncounted.as_flag() == Some(false) {
                    len.div_ceil(*step)
                } else {
                    is_uncounted.select(len / *step + 1, len.div_ceil(*step))
                }
            }
            Self::Skipped(inner, count) => {
                inner.len(e).saturating_sub(*count) + (inner.is_uncounted(e) & count.differs(0)).cast(Type::U64)
            }
            Self::Taken(inner, count) => inner.len(e).min(*count),
            Self::Zipped(left, right) => left.len(e).min(right.len(e)),
        }
    }

    pub(super) fn item(&self, e: &'e Emitter, position: Term<'e>) -> Flow<Val<'e>> {
        match self {
            Self::Range { start, .. } => Ok((*start + position.cast(start.ty())).into()),
            Self::Elements { of, by_value: true, .. } => of.element(e, position)?.read(e),
            Self::Elements { of, .. } => of.element(e, position).map(Val::pointer),
            Self::Runs { of, size, stride, limit, from_end, .. } => {
                let passed = position * *stride;
                let size = limit.map_or(*size, |limit| size.min(limit - passed));
                of.run(e, from_end.map_or(passed, |len| len - passed - size), size).map(Val::pointer)
            }
            Self::Reversed(inner) => match **inner {
                Self::Range { end: Some(end), inclusive, .. } => {
                    Ok((end - i128::from(!inclusive) - position.cast(end.ty())).into())
                }
                _ => {
                    if inner.has_a_tail(e)? {
                        e.when(position.equals(0), || inner.run_tail(e))?;
                    }
                    inner.item(e, inner.len(e) - (!inner.is_uncounted(e)).cast(Type::U64) - position)
                }
            },
            Self::Enumerated(inner) => Ok(Val::tuple(vec![position.into(), inner.item(e, position)?])),
            Self::Mapped(inner, map) => e.apply(map, vec![inner.item(e, position)?]),
            Self::Stepped(inner, step) => inner.item(e, position * *step),
            Self::Skipped(inner, count) | Self::Rest(inner, count, _) => inner.item(e, position + *count),
            Self::Taken(inner, _) => inner.item(e, position),
            Self::Zipped(left, right) => Ok(Val::tuple(vec![left.item(e, position)?, right.item(e, position)?])),
        }
    }

    /// Whether making an item can be seen: by what it changes, or by a fault.
    pub(super) fn has_effects(&self, e: &'e Emitter) -> Flow<bool> {
        e.has_effects(|| self.item(e, e.fresh(Type::U64)))
    }

    /// The iterators that it cuts short, each with the length that it leaves of it.
    fn cut(&self, e: &'e Emitter) -> Vec<(&Self, Term<'e>)> {
        match self {
            Self::Enumerated(inner) | Self::Mapped(inner, _) => inner.cut(e),
            // Taking from the back has gone through them already.
            Self::Rest(inner, _, back) => {
                let left = |(cut, kept): (_, Term<'e>)| (cut, back.equals(0).select(kept, Self::len(cut, e)));
                inner.cut(e).into_iter().map(left).collect()
            }
            Self::Taken(inner, _) => [inner.cut(e), vec![(&**inner, self.len(e))]].concat(),
            Self::Zipped(left, right) => [left, right]
                .into_iter()
                .flat_map(|side| [side.cut(e), vec![(&**side, self.len(e))]].concat())
                .collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn has_a_tail(&self, e: &'e Emitter) -> Flow<bool> {
        self.cut(e).iter().try_fold(false, |has, (inner, _)| Ok(has || inner.has_effects(e)?))
    }

    /// To come to its last item, Rust goes through those that it cuts off.
    fn run_tail(&self, e: &'e Emitter) -> Flow<()> {
        self.cut(e).into_iter().try_for_each(|(inner, kept)| {
            let len = inner.len(e);
            e.for_each_index(len - kept, &|position| inner.item(e, len - position - 1).map(drop))
        })
    }
}

impl<'e> Place<'e> {
    /// What is left of the iterator here, if it is counted.
    pub(super) fn sequence(&self, e: &'e Emitter) -> Flow<Option<Sequence<'e>>> {
        let (compound, term) = (self.compound(e)?, |position| self.term_at(e, position));
        let name = match compound.kind {
            CompoundKind::Range(inclusive) => {
                let range = Sequence::Range {
                    start: term(0)?,
                    end: compound.position("end").map(term).transpose()?,
                    inclusive,
                };
                let is_exhausted = compound.position("exhausted").map_or(Ok(e.flag(false)), term)?;
                let cut = |range| Sequence::Taken(Box::new(range), is_exhausted.select(e.size(0), e.size(usize::MAX)));
                return Ok(Some(if is_exhausted.as_flag() == Some(false) { range } else { cut(range) }));
            }
            CompoundKind::Iterator(Form::Counted(name)) => name,
            _ => return Ok(None),
        };
        let inner =
            |position| Ok(Box::new(self.field(e, position)?.sequence(e)?.expect("its operands are counted too")));
        let whole = match name {
            "values" | "elements" => {
                let of = self.field(e, 0)?;
                let of = if name == "values" { of } else { of.target(e)? };
                Sequence::Elements { len: of.len(e)?, of, by_value: name == "values" }
            }
            "windows" | "chunks" | "chunks_exact" | "rchunks" | "rchunks_exact" => {
                let (of, size) = (self.field(e, 0)?.target(e)?, term(1)?);
                let len = of.len(e)?;
                let (stride, count, limit) = match name {
                    "windows" => (e.size(1), len.saturating_sub(size - 1), None),
                    "chunks" | "rchunks" => (size, len.div_ceil(size), Some(len)),
                    _ => (size, len / size, None),
                };
                Sequence::Runs { of, size, stride, count, limit, from_end: name.starts_with('r').then_some(len) }
            }
            "rev" => Sequence::Reversed(inner(0)?),
            "enumerate" => Sequence::Enumerated(inner(0)?),
            "map" => Sequence::Mapped(inner(0)?, self.field(e, 1)?),
            "step_by" => Sequence::Stepped(inner(0)?, term(1)?),
            "skip" => Sequence::Skipped(inner(0)?, term(1)?),
            "take" => Sequence::Taken(inner(0)?, term(1)?),
            "zip" => Sequence::Zipped(inner(0)?, inner(1)?),
            _ => unreachable!("no iterator is counted as `{name}`"),
        };
        let (front, back) = (term(compound.fields.len() - 2)?, term(compound.fields.len() - 1)?);
        let is_whole = front.as_size() == Some(0) && back.as_size() == Some(0);
        Ok(Some(if is_whole { whole } else { Sequence::Rest(Box::new(whole), front, back) }))
    }

    /// Takes so many items from the counted iterator here, which has them. The count is not zero.
    pub(super) fn advance(&self, e: &'e Emitter, from_back: bool, count: Term<'e>) -> Flow<()> {
        let (compound, end) = (self.compound(e)?, usize::from(from_back));
        let is_range = matches!(compound.kind, CompoundKind::Range(_));
        let position = if is_range { end } else { compound.fields.len() - 2 + end };
        let old = self.term_at(e, position)?;
        let moved =
            |by: Term<'e>| if is_range && from_back { old - by.cast(old.ty()) } else { old + by.cast(old.ty()) };
        let mut new = moved(count);
        if let Some(exhausted) = compound.position("exhausted") {
            let other = self.term_at(e, 1 - end)?;
            let is_last = moved(count - 1).equals(other);
            self.field(e, exhausted)?.write(e, is_last.into())?;
            new = is_last.select(other, new);
        }
        self.field(e, position)?.write(e, new.into())
    }

    /// The elements that the iterator of a slice here has not given, or the `remainder` that its chunks leave.
    pub(super) fn rest(&self, e: &'e Emitter, is_remainder: bool) -> Flow<Self> {
        let (whole, front, back) = match self.sequence(e)?.expect("it is counted") {
            Sequence::Rest(whole, front, back) => (*whole, front, back),
            whole => (whole, e.size(0), e.size(0)),
        };
        match whole {
            Sequence::Elements { of, len, .. } if !is_remainder => of.run(e, front, len - front - back),
            Sequence::Runs { of, size, count, from_end, .. } => {
                let covered = count * size;
                of.run(e, if from_end.is_some() { e.size(0) } else { covered }, of.len(e)? - covered)
            }
            _ => unreachable!("no other iterator has a rest"),
        }
    }
}

impl<'e> Val<'e> {
    pub(super) fn counted(e: &'e Emitter, name: &'static str, operands: Vec<Self>) -> Self {
        Self::positional(CompoundKind::Iterator(Form::Counted(name)), [operands, vec![e.size(0).into(); 2]].concat())
    }
}

impl Emitter {
    /// The start and the end of a range that indexes a slice of this length.
    pub(super) fn ends<'e>(&'e self, range: &Val<'e>, len: Term<'e>) -> Flow<(Term<'e>, Term<'e>)> {
        let Val::Compound(compound, fields) = range else { return self.unsupported("this index") };
        let field = |name| compound.position(name).map(|position| fields[position].term(self)).transpose();
        // `..=usize::MAX` must not wrap around to an empty range.
        let past = |end: Term<'e>| {
            if compound.kind == CompoundKind::Range(true) { end.min(i128::from(u64::MAX - 1)) + 1 } else { end }
        };
        let (start, end) = (field("start")?.unwrap_or(self.size(0)), field("end")?.map_or(len, past));
        Ok((field("exhausted")?.map_or(start, |is_exhausted| is_exhausted.select(end, start)), end))
    }
}
