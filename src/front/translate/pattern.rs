//! Patterns: whether one matches, and then what it binds.

use std::cell::RefCell;

use super::place::Place;
use super::storage::Purpose;
use super::term::Term;
use super::value::Val;
use super::{Flow, Frame};
use crate::front::resolve::tree::{Bound, Operator, Pattern, Variant};
use crate::front::resolve::{Comparison, Fact, Type};

impl Pattern {
    /// Whether it takes the whole value, by move, under one name.
    pub(super) fn is_name(&self) -> bool {
        matches!(self, Self::Bind(_, false, None))
    }

    /// Whether it, or any pattern in it, passes the test.
    pub(super) fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Bind(_, _, Some(inner)) | Self::Deref(inner) => inner.has(test),
                Self::Array(items, _, middle) => items.iter().chain(*middle).any(|item| item.has(test)),
                Self::Construct(_, items, _) | Self::Or(items) => items.iter().any(|item| item.has(test)),
                Self::Struct(_, fields) => fields.iter().any(|(_, field)| field.has(test)),
                _ => false,
            }
    }

    pub(super) fn has_alternatives(&self) -> bool {
        self.has(&|part| matches!(part, Self::Or(_)))
    }

    /// rustc has made sure that it matches whatever is left. But a race, or a tag that is no variant's, can make all
    /// before it fail, and it would then bind an element or a reference that is not there.
    pub(super) fn must_be_tested_after<'p>(&self, mut earlier: impl Iterator<Item = &'p Self>, ty: &Type) -> bool {
        let may_dangle = self.has(&|part| matches!(part, Self::Array([_, ..], ..)))
            || self.has(&|part| matches!(part, Self::Construct(..) | Self::Struct(..)))
                && reaches_enum(ty, &|whole, _| whole.holds_pointers());
        let compares = |pattern: &Self| pattern.has(&|part| matches!(part, Self::Equal(_) | Self::Range(..)));
        may_dangle && (earlier.any(compares) || reaches_enum(ty, &|_, tag| *tag != Type::BOOL))
    }
}

/// `test` gets each enum with fields that `ty` holds or refers to, and its tag.
fn reaches_enum(ty: &Type, test: &dyn Fn(&Type, &Type) -> bool) -> bool {
    ty.contains(|ty| match ty {
        Type::Pointer(to, _) => reaches_enum(to, test),
        Type::Compound(compound) => !compound.variants().is_empty() && test(ty, &compound.fields[0].ty),
        _ => false,
    })
}

/// Each name of a pattern, with its value.
type Bindings<'e> = Vec<(usize, Val<'e>)>;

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
        Ok(match pattern {
            Pattern::Construct(variant, items, rest) => {
                let compound = base.compound(e)?;
                let variant = match *variant {
                    Variant::Named(name) => e.variant_named(&compound, name)?,
                    Variant::Found(fact) => match self.instance.fact(fact) {
                        Fact::Constructor(_, variant) => *variant,
                        _ => unreachable!("rustc allows only a constructor in a pattern"),
                    },
                };
                let fields = compound.fields_of(variant);
                let parts = items.iter().zip(positions(items.len(), *rest, fields.len()));
                (
                    base.is_variant(e, variant)?,
                    parts.map(|(item, at)| Ok((item, base.field(e, fields.start + at)?))).collect::<Flow<_>>()?,
                )
            }
            Pattern::Struct(name, fields) => {
                let compound = base.compound(e)?;
                let variant = e.variant_named(&compound, name)?;
                let field = |name| match compound.fields_of(variant).find(|at| compound.fields[*at].name == name) {
                    Some(position) => base.field(e, position),
                    None => base.named_field(e, name),
                };
                let parts = fields.iter().map(|(name, item)| Ok((item, field(*name)?)));
                (base.is_variant(e, variant)?, parts.collect::<Flow<_>>()?)
            }
            Pattern::Array(items, rest, middle) => {
                let (len, count) = (base.len(e)?, items.len() as i128);
                let holds = if rest.is_some() { len.ge(count) } else { len.equals(count) };
                let index = |at: usize| match rest {
                    Some(rest) if at >= *rest => len - (count - at as i128),
                    _ => e.size(at),
                };
                let parts = items.iter().enumerate().map(|(at, item)| Ok((item, base.element(e, index(at))?)));
                let middle = middle.zip(*rest).filter(|_| holds.as_flag() != Some(false));
                let middle = middle.map(|(name, first)| Ok((name, base.run(e, e.size(first), len - count)?)));
                (holds, parts.chain(middle).collect::<Flow<_>>()?)
            }
            _ => (e.flag(true), Vec::new()),
        })
    }

    pub(super) fn test(&self, pattern: &Pattern, place: &Place<'e>) -> Flow<Term<'e>> {
        let e = self.e;
        let compared = |op, bound: &Bound| {
            let place = place.through(e)?;
            let bound = match bound {
                Bound::Constant(fact) => self.constant(*fact)?,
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
                let (holds, parts) = self.take_apart(pattern, &place.through(e)?)?;
                parts.iter().try_fold(holds, |earlier, (item, part)| e.both(earlier, || self.test(item, part)))
            }
        }
    }

    pub(super) fn require_match(&self, pattern: &Pattern, place: &Place<'e>) -> Flow<()> {
        let complaint =
            "no arm matches: the value is not valid, or another work-item changed it meanwhile; copy it first";
        self.e.require_that(self.test(pattern, place)?, complaint)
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
                let (holds, parts) = self.take_apart(pattern, &place.through(e)?)?;
                let times =
                    |product: Term<'e>, (item, part): &(&Pattern, _)| Ok(product * self.ways_to_match(item, part)?);
                let product = || parts.iter().try_fold(e.size(1), times).map(Val::from);
                e.branch(holds, product, || Ok(e.size(0).into()))?.term(e)
            }
        }
    }

    /// The pattern matches.
    pub(super) fn bind(&self, pattern: &Pattern, place: &Place<'e>) -> Flow<()> {
        self.bindings(pattern, place, false)?.into_iter().try_for_each(|(local, value)| self.define(local, value))
    }

    /// With `by_reference`, the pattern has looked through a reference, so its names borrow.
    fn bindings(&self, pattern: &Pattern, place: &Place<'e>, by_reference: bool) -> Flow<Bindings<'e>> {
        let e = self.e;
        match pattern {
            Pattern::Bind(local, is_ref, inner) => {
                let value = match (is_ref, by_reference, place.present(e)?.into_owned()) {
                    (true, _, place @ Place::Fixed(_)) => place.borrow(e, true)?,
                    (true, _, place) | (_, true, place) => Val::pointer(place),
                    (false, false, place) => place.read(e)?,
                };
                let inner = inner.map_or(Ok(Vec::new()), |inner| self.bindings(inner, place, by_reference))?;
                Ok([(*local, value)].into_iter().chain(inner).collect())
            }
            Pattern::Deref(inner) => self.bindings(inner, &place.target(e)?, false),
            _ if !pattern.has(&|part| matches!(part, Pattern::Bind(..))) => Ok(Vec::new()),
            Pattern::Or(cases) => {
                let is_exposed = cases
                    .split_last()
                    .is_some_and(|(last, earlier)| last.must_be_tested_after(earlier.iter(), &place.ty()));
                self.first_bindings(cases, place, by_reference, is_exposed)
            }
            _ => {
                let by_reference = by_reference || matches!(place.ty(), Type::Pointer(..));
                let (_, parts) = self.take_apart(pattern, &place.through(e)?)?;
                let each = parts.iter().map(|(item, part)| self.bindings(item, part, by_reference));
                Ok(each.collect::<Flow<Vec<_>>>()?.into_iter().flatten().collect())
            }
        }
    }

    /// Those of the first alternative that matches.
    fn first_bindings(
        &self,
        cases: &[Pattern],
        place: &Place<'e>,
        by_reference: bool,
        tests_last: bool,
    ) -> Flow<Bindings<'e>> {
        let [first, rest @ ..] = cases else { unreachable!("a pattern has an alternative") };
        if rest.is_empty() {
            if tests_last {
                self.require_match(first, place)?;
            }
            return self.bindings(first, place, by_reference);
        }
        let locals = RefCell::new(Vec::new());
        let as_tuple = |mut bindings: Bindings<'e>| {
            bindings.sort_by_key(|(local, _)| *local);
            let (names, values) = bindings.into_iter().unzip();
            locals.replace(names);
            Val::tuple(values)
        };
        let values = self.e.branch(
            self.test(first, place)?,
            || self.bindings(first, place, by_reference).map(as_tuple),
            || self.first_bindings(rest, place, by_reference, tests_last).map(as_tuple),
        )?;
        Ok(locals.take().into_iter().zip(values.parts().iter().cloned()).collect())
    }

    pub(super) fn bind_value(&self, pattern: &Pattern, value: Val<'e>) -> Flow<()> {
        match pattern {
            Pattern::Bind(local, false, None) => self.define(*local, value),
            _ => self.bind(pattern, &Place::of(value)),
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
            (Pattern::Construct(_, items, _), Type::Unknown) => {
                items.iter().try_for_each(|item| self.declare(item, ty))
            }
            _ => {
                let (_, parts) = self.take_apart(pattern, &Place::nowhere(self.e, ty))?;
                parts.iter().try_for_each(|(item, part)| self.declare(item, &part.ty()))
            }
        }
    }
}
