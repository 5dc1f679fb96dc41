//! What a `for` runs over. Every iterator that kernels have knows its length and can give any of its items.

use std::rc::Rc;

use zehat_ir::Type;

use super::frame::Instance;
use super::place::Place;
use super::term::Term;
use super::value::Val;
use super::{Emitter, Flow, Frame};
use crate::front::resolve::tree::{Items, Range};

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
    },
    Reversed(Box<Self>),
    Enumerated(Box<Self>),
    /// With the fact that tells how.
    Cloned(Box<Self>, Rc<Instance>, usize),
    Copied(Box<Self>),
    Stepped(Box<Self>, Term<'e>),
    Skipped(Box<Self>, Term<'e>),
    Taken(Box<Self>, Term<'e>),
    Zipped(Box<Self>, Box<Self>),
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

    fn is_endless(&self) -> bool {
        match self {
            Self::Range { end, .. } => end.is_none(),
            Self::Enumerated(inner) | Self::Stepped(inner, _) | Self::Skipped(inner, _) => inner.is_endless(),
            Self::Zipped(left, right) => left.is_endless() && right.is_endless(),
            _ => false,
        }
    }

    /// Whether it has 2^64 items or more, which is more than [`Self::len`] can count.
    fn is_uncounted(&self, e: &'e Emitter) -> Term<'e> {
        match self {
            _ if self.is_endless() => e.flag(true),
            Self::Range { start, end: Some(end), inclusive: true } if start.ty().bits() == 64 => {
                let (least, greatest) = start.ty().int_range();
                start.equals(least) & end.equals(greatest)
            }
            Self::Reversed(inner) | Self::Enumerated(inner) => inner.is_uncounted(e),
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
            Self::Reversed(inner) | Self::Enumerated(inner) | Self::Copied(inner) | Self::Cloned(inner, ..) => {
                inner.len(e)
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
            Self::Runs { of, size, stride, limit, .. } => {
                let start = position * *stride;
                of.run(e, start, limit.map_or(*size, |limit| size.min(limit - start))).map(Val::pointer)
            }
            Self::Reversed(inner) => match **inner {
                Self::Range { end: Some(end), inclusive, .. } => {
                    Ok((end - i128::from(!inclusive) - position.cast(end.ty())).into())
                }
                _ => inner.item(e, inner.len(e) - (!inner.is_uncounted(e)).cast(Type::U64) - position),
            },
            Self::Enumerated(inner) => Ok(Val::tuple(vec![position.into(), inner.item(e, position)?])),
            Self::Copied(inner) => Place::of(inner.item(e, position)?).target(e)?.read(e),
            Self::Cloned(inner, instance, how) => {
                e.clone_of(&Place::of(inner.item(e, position)?).target(e)?, instance.cloning(*how))
            }
            Self::Stepped(inner, step) => inner.item(e, position * *step),
            Self::Skipped(inner, count) => inner.item(e, position + *count),
            Self::Taken(inner, _) => inner.item(e, position),
            Self::Zipped(left, right) => Ok(Val::tuple(vec![left.item(e, position)?, right.item(e, position)?])),
        }
    }
}

impl<'e> Frame<'e> {
    pub(super) fn sequence(&self, items: &Items) -> Flow<Sequence<'e>> {
        let e = self.e;
        let elements = |of: Place<'e>, by_value| Ok(Sequence::Elements { len: of.len(e)?, of, by_value });
        match items {
            Items::Range(Range(Some(start), end, inclusive)) => {
                Ok(Sequence::Range { start: self.term(start)?, end: self.optional_term(*end)?, inclusive: *inclusive })
            }
            Items::Range(_) => e.unsupported("a loop over a range with no start"),
            Items::Value(source) => match self.value(source)? {
                Val::Pointer(to) => elements(to.through(e, 0)?, false),
                array => elements(Place::of(array), true),
            },
            Items::Of(source, name, size) => {
                let of = if name.ends_with("_mut") { self.base(source)?.writable(e)? } else { self.base(source)? };
                let Some(size) = self.optional_term(*size)? else { return elements(of, false) };
                let (len, kind) = (of.len(e)?, if *name == "windows" { "window" } else { "chunk" });
                e.require_that(size.differs(0), &format!("{kind} size must be non-zero"))?;
                let (stride, count, limit) = match *name {
                    "windows" => (e.size(1), len.saturating_sub(size - 1), None),
                    "chunks" | "chunks_mut" => (size, len.div_ceil(size), Some(len)),
                    _ => (size, len / size, None),
                };
                Ok(Sequence::Runs { of, size, stride, count, limit })
            }
            Items::Adapt(inner, name, count) => {
                let inner = Box::new(self.sequence(inner)?);
                match (*name, self.optional_term(*count)?) {
                    ("rev", _) => Ok(Sequence::Reversed(inner)),
                    ("enumerate", _) => Ok(Sequence::Enumerated(inner)),
                    ("copied", _) => Ok(Sequence::Copied(inner)),
                    ("skip", Some(count)) => Ok(Sequence::Skipped(inner, count)),
                    ("take", Some(count)) => Ok(Sequence::Taken(inner, count)),
                    ("step_by", Some(step)) => {
                        e.require_that(step.differs(0), "assertion failed: step != 0")?;
                        Ok(Sequence::Stepped(inner, step))
                    }
                    _ => e.unsupported(format_args!("`{name}`")),
                }
            }
            Items::Cloned(inner, how) => {
                Ok(Sequence::Cloned(Box::new(self.sequence(inner)?), self.instance.clone(), *how))
            }
            Items::Zip(left, right) => {
                Ok(Sequence::Zipped(Box::new(self.sequence(left)?), Box::new(self.sequence(right)?)))
            }
        }
    }
}
