//! Values that arrive from several places, through variables.
//!
//! A pointer's variable counts strides from its object's start, so that an index comes out of it with no division.

use zehat_ir::{Type, Variable};

use super::facts::{Context, Meeting, Origins};
use super::linear::{Linear, gcd};
use super::objects::base;
use super::term::{Term, Val};
use super::{Emitter, Translator};

/// One scalar of a value.
#[derive(Clone, Copy)]
pub struct Part {
    pub ty: Type,
    pub is_pointer: bool,
}

/// What all the values of a scalar have in common. Those of a pointer differ from `sample` by multiples of `stride`.
#[derive(Clone, Copy, PartialEq)]
pub struct Reach {
    origins: Origins,
    stride: i128,
    sample: i128,
}

impl Reach {
    fn of(term: Term<'_>, is_pointer: bool) -> Self {
        let linear = if is_pointer { Linear::of(term) } else { 0.into() };
        Self { origins: term.origins, stride: linear.stride(), sample: linear.constant }
    }

    fn and(self, e: &Emitter<'_>, other: Self) -> Self {
        let stride = gcd(gcd(self.stride, other.stride), self.sample - other.sample);
        Self { origins: e.origins.borrow_mut().union(self.origins, other.origins), stride, sample: self.sample }
    }

    /// The address that a count of zero stands for.
    fn start(self, e: &Emitter<'_>) -> i128 {
        let first = e.origins.borrow().members(self.origins).first().map_or(0, |object| base(*object));
        (self.sample - first).checked_rem_euclid(self.stride).map_or(self.sample, |offset| first + offset)
    }

    fn count(self, pointer: Term<'_>) -> Term<'_> {
        let strides = Linear::of(pointer).offset(-self.start(pointer.e)).divided(self.stride);
        strides.unwrap_or_default().term(pointer.e)
    }

    fn pointer(self, count: Term<'_>) -> Term<'_> {
        Linear::whole(count).times(self.stride).offset(self.start(count.e)).term(count.e).from(self.origins)
    }
}

/// `if condition { then } else { otherwise }`, of pointers.
pub fn select_pointer<'e>(condition: Term<'e>, then: Term<'e>, otherwise: Term<'e>) -> Term<'e> {
    if condition.truth().is_some() {
        return condition.select(then, otherwise);
    }
    let reach = Reach::of(then, true).and(condition.e, Reach::of(otherwise, true));
    reach.pointer(condition.select(reach.count(then), reach.count(otherwise)))
}

pub struct Join<'e> {
    key: (Context, Meeting),
    parts: Vec<(Part, Variable)>,
    /// For each scalar, what has arrived if it was always the same. Empty until something arrives.
    same: Vec<Option<Term<'e>>>,
}

impl<'e> Join<'e> {
    pub fn new(e: &Emitter<'_>, key: (Context, Meeting), parts: Vec<Part>) -> Self {
        Self { key, parts: parts.into_iter().map(|part| (part, e.variable(part.ty))).collect(), same: Vec::new() }
    }
}

impl<'e> Translator<'e, '_> {
    pub(super) fn arrive(&mut self, join: &mut Join<'e>, value: &[Term<'e>]) {
        if join.same.is_empty() {
            join.same = value.iter().copied().map(Some).collect();
        }
        for (at, (&(part, variable), &term)) in join.parts.iter().zip(value).enumerate() {
            join.same[at].take_if(|same| same.value != term.value);
            let own = Reach::of(term, part.is_pointer);
            let known = self.facts.reaches.entry((join.key.0, join.key.1, at)).or_insert(Some(own));
            let reach = known.map_or(own, |known| known.and(self.e, own));
            self.facts.changes += usize::from(known.replace(reach) != Some(reach));
            self.e.set(variable, if part.is_pointer { reach.count(term) } else { term });
        }
    }

    /// What has arrived. At the head of a loop, more arrives later.
    pub(super) fn leave(&mut self, join: &Join<'e>) -> Val<'e> {
        let parts = join.parts.iter().enumerate().map(|(at, &(part, variable))| {
            let same = join.same.get(at).copied().flatten().filter(|_| !matches!(join.key.1, Meeting::Carried(_)));
            match (*self.facts.reaches.entry((join.key.0, join.key.1, at)).or_default(), same) {
                (None, _) => self.e.int(part.ty, 0),
                (Some(reach), Some(same)) => same.from(reach.origins),
                (Some(reach), None) if part.is_pointer => reach.pointer(self.e.get(variable)),
                (Some(reach), None) => self.e.get(variable).from(reach.origins),
            }
        });
        parts.collect()
    }
}
