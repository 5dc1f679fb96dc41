//! Patterns: whether one matches, and then what it binds.

use super::place::Place;
use super::storage::Purpose;
use super::term::Term;
use super::value::Val;
use super::{Flow, Frame};
use crate::front::resolve::tree::{Bound, Operator, Pattern};
use crate::front::resolve::{Comparison, CompoundKind, Type};

impl Pattern {
    /// Whether it takes the whole value, by move, under one name.
    pub(super) fn is_name(&self) -> bool {
        matches!(self, Self::Bind(_, false, None))
    }

    pub(super) fn has_alternatives(&self) -> bool {
        match self {
            Self::Or(_) => true,
            Self::Bind(_, _, Some(inner)) | Self::Deref(inner) => inner.has_alternatives(),
            Self::Construct(_, items, _) | Self::Array(items, _) => items.iter().any(Self::has_alternatives),
            Self::Struct(fields) => fields.iter().any(|(_, field)| field.has_alternatives()),
            _ => false,
        }
    }
}

/// The position of each of `count` patterns among `len` parts, given where the `..` stands.
fn positions(count: usize, rest: Option<usize>, len: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |at| if rest.is_some_and(|rest| at >= rest) { len - (count - at) } else { at })
}

impl<'e> Frame<'e> {
    /// What must hold of the shape of `base`, and each inner pattern with its part. The parts exist only if it holds.
    fn take_apart<'p>(
        &self,
        pattern: &'p Pattern,
        base: &Place<'e>,
    ) -> Flow<(Term<'e>, Vec<(&'p Pattern, Place<'e>)>)> {
        let e = self.e;
        let tag = || base.field(e, 0)?.read(e)?.term(e);
        Ok(match pattern {
            Pattern::None => (!tag()?, Vec::new()),
            Pattern::Construct(name, items, rest) => {
                let compound = base.compound(e)?;
                let (holds, first, len) = match (compound.kind, *name) {
                    (CompoundKind::Result, "Err") => (!tag()?, 2, 1),
                    (CompoundKind::Option | CompoundKind::Result, _) => (tag()?, 1, 1),
                    _ => (e.flag(true), 0, compound.fields.len()),
                };
                let parts = items.iter().zip(positions(items.len(), *rest, len));
                (holds, parts.map(|(item, at)| Ok((item, base.field(e, first + at)?))).collect::<Flow<_>>()?)
            }
            Pattern::Struct(fields) => {
                let parts = fields.iter().map(|(name, item)| Ok((item, base.named_field(e, name)?)));
                (e.flag(true), parts.collect::<Flow<_>>()?)
            }
            Pattern::Array(items, rest) => {
                let (len, count) = (base.len(e)?, items.len() as i128);
                let index = |at: usize| match rest {
                    Some(rest) if at >= *rest => len - (count - at as i128),
                    _ => e.size(at),
                };
                let parts = items.iter().enumerate().map(|(at, item)| Ok((item, base.element(e, index(at))?)));
                (if rest.is_some() { len.ge(count) } else { len.equals(count) }, parts.collect::<Flow<_>>()?)
            }
            _ => (e.flag(true), Vec::new()),
        })
    }

    pub(super) fn test(&self, pattern: &Pattern, place: &Place<'e>) -> Flow<Term<'e>> {
        let e = self.e;
        let compared = |op, bound: &Bound| {
            let place = place.through(e, 0)?;
            let bound = match bound {
                Bound::Constant(fact) => self.constant(*fact),
                Bound::Literal(literal) => e.literal(literal, &place.ty())?,
            };
            e.compare(op, &place, &Place::of(bound), &Comparison::Plain)
        };
        match pattern {
            Pattern::Wild | Pattern::Bind(_, _, None) => Ok(e.flag(true)),
            Pattern::Bind(_, _, Some(inner)) => self.test(inner, place),
            Pattern::Deref(inner) => self.test(inner, &place.target(e)?),
            Pattern::Equal(bound) => compared(Operator::Eq, bound),
            Pattern::Range(low, high, inclusive) => {
                let within = |op, bound: &Option<Bound>| bound.as_ref().map_or(Ok(e.flag(true)), |to| compared(op, to));
                Ok(within(Operator::Ge, low)? & within(if *inclusive { Operator::Le } else { Operator::Lt }, high)?)
            }
            Pattern::Or(cases) => {
                cases.iter().try_fold(e.flag(false), |earlier, case| e.either(earlier, || self.test(case, place)))
            }
            _ => {
                let (holds, parts) = self.take_apart(pattern, &place.through(e, 0)?)?;
                parts.iter().try_fold(holds, |earlier, (item, part)| e.both(earlier, || self.test(item, part)))
            }
        }
    }

    /// For how many choices among its alternatives the pattern matches.
    pub(super) fn ways_to_match(&self, pattern: &Pattern, place: &Place<'e>) -> Flow<Term<'e>> {
        let e = self.e;
        match pattern {
            _ if !pattern.has_alternatives() => Ok(self.test(pattern, place)?.cast(zehat_ir::Type::U64)),
            Pattern::Bind(_, _, Some(inner)) => self.ways_to_match(inner, place),
            Pattern::Deref(inner) => self.ways_to_match(inner, &place.target(e)?),
            Pattern::Or(cases) => {
                cases.iter().try_fold(e.size(0), |sum, case| Ok(sum + self.ways_to_match(case, place)?))
            }
            _ => {
                let (holds, parts) = self.take_apart(pattern, &place.through(e, 0)?)?;
                let times =
                    |product: Term<'e>, (item, part): &(&Pattern, _)| Ok(product * self.ways_to_match(item, part)?);
                let product = || parts.iter().try_fold(e.size(1), times).map(Val::from);
                e.branch(holds, product, || Ok(e.size(0).into()))?.term(e)
            }
        }
    }

    /// The pattern matches. With `by_reference`, it has looked through a reference, so its names borrow.
    pub(super) fn bind(&self, pattern: &Pattern, place: &Place<'e>, by_reference: bool) -> Flow<()> {
        let e = self.e;
        match pattern {
            Pattern::Bind(local, is_ref, inner) => {
                let value = match (is_ref, by_reference) {
                    (true, _) if matches!(place, Place::Fixed(_)) => place.clone().borrow(e, true)?,
                    (true, _) | (_, true) => Val::pointer(place.clone()),
                    (false, false) => place.read(e)?,
                };
                self.define(*local, value)?;
                inner.map_or(Ok(()), |inner| self.bind(inner, place, by_reference))
            }
            Pattern::Deref(inner) => self.bind(inner, &place.target(e)?, false),
            Pattern::Construct(..) | Pattern::Struct(_) | Pattern::Array(..) => {
                let by_reference = by_reference || place.ty().indirections() > 0;
                let (_, parts) = self.take_apart(pattern, &place.through(e, 0)?)?;
                parts.iter().try_for_each(|(item, part)| self.bind(item, part, by_reference))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn bind_value(&self, pattern: &Pattern, value: Val<'e>) -> Flow<()> {
        match pattern {
            Pattern::Bind(local, false, None) => self.define(*local, value),
            _ => self.bind(pattern, &Place::of(value), false),
        }
    }

    /// `let pattern: ty;`, whose names are assigned later.
    pub(super) fn declare(&self, pattern: &Pattern, ty: &Type) -> Flow<()> {
        match (pattern, ty) {
            (Pattern::Bind(local, false, None), _) => {
                self.place_local(*local, self.e.allocate(ty, self.local_name(*local), Purpose::Binding)?);
                Ok(())
            }
            (Pattern::Wild, _) => Ok(()),
            _ => {
                let (_, parts) = self.take_apart(pattern, &Place::nowhere(self.e, ty))?;
                parts.iter().try_for_each(|(item, part)| self.declare(item, &part.ty()))
            }
        }
    }
}
