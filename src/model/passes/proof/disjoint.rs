//! When no two work-items, or no two groups, touch the same byte of a buffer that the kernel writes.
//!
//! That is so if every address in the buffer reads as one number whose digits are the ids: each id's stride is more
//! than all that the lesser digits can add up to.

use std::collections::{BTreeMap, BTreeSet};

use super::compiler::{Compiler, Proof};
use super::forms::{Forms, always};
use super::host::When;
use super::poly::{Atom, Poly};
use super::program::Program;
use super::survey::{self, Observer};
use crate::model::passes::LaunchFacts;
use crate::model::*;

#[derive(Debug)]
pub(in crate::model::passes) struct Disjoint(Option<Program>);

impl Disjoint {
    pub fn new(kernel: &Kernel, whole_groups: bool) -> Self {
        let mut written = BTreeSet::new();
        walk(&kernel.body, &mut |Statement { op, .. }| {
            let memory = op.access().filter(|_| !matches!(op, Op::Load { .. })).map(|access| access.memory);
            written.extend(
                memory.filter(|it| matches!(kernel.memories[*it].storage, Storage::Buffer { writable: true, .. })),
            );
        });
        let mut forms = Forms::new(kernel, whole_groups);
        let owner = Axis::ALL.map(if whole_groups { Builtin::GroupId } else { Builtin::GlobalId });
        let mut accesses = Accesses { written, ids: owner.map(|id| forms.ids.get(id)), layouts: BTreeMap::new() };
        survey::run(&mut forms, &mut accesses);

        let (host, mut compiler) = (&mut forms.solver.host, Compiler::default());
        let possible = accesses.layouts.into_values().all(|layouts| {
            let any = layouts.into_values().fold(When::NEVER, |any, when| host.or(any, when));
            compiler.goal(host, any) != Proof::Never
        });
        Self(possible.then(|| compiler.finish()))
    }

    pub fn holds(&self, facts: &LaunchFacts<'_>) -> bool {
        self.0.as_ref().is_some_and(|program| program.all_hold(facts))
    }
}

/// A way to read the ids off an address, in bytes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Layout {
    base: Poly,
    /// The axes that have a stride, the least significant first. The id of any other is zero.
    digits: Vec<(usize, Poly)>,
    /// The stride of a loop that goes over the whole pattern again.
    period: Option<Poly>,
}

struct Accesses {
    written: BTreeSet<Memory>,
    ids: [Poly; 3],
    /// For each buffer, when all its accesses so far follow each layout.
    layouts: BTreeMap<Memory, BTreeMap<Layout, When>>,
}

impl Observer for Accesses {
    fn statement(&mut self, forms: &mut Forms<'_>, op: &Op) {
        let Some(access) = op.access().filter(|access| self.written.contains(&access.memory)) else { return };
        let scalar = i128::from(forms.kernel.type_of(op.accessed()[0]).bytes());
        let index = forms.exact(access.index);
        let Some(address) = index.poly.times(&scalar.into()) else {
            self.layouts.insert(access.memory, BTreeMap::new());
            return;
        };
        let layouts = self.layouts.entry(access.memory).or_insert_with(|| guess(&address, &self.ids));
        for (layout, when) in layouts.iter_mut().filter(|(_, when)| **when != When::NEVER) {
            let follows = follows(forms, layout, &address, scalar * op.accessed().len() as i128, &self.ids);
            let follows = forms.solver.host.and(follows.unwrap_or(When::NEVER), index.when);
            let harmless = forms.solver.host.or(follows, forms.solver.unreachable);
            *when = forms.solver.host.and(*when, harmless);
        }
    }
}

/// The layouts that an address suggests.
fn guess(address: &Poly, ids: &[Poly; 3]) -> BTreeMap<Layout, When> {
    let (mut rest, mut orders) = (address.clone(), vec![Vec::new()]);
    for (axis, id) in ids.iter().enumerate() {
        let Some((stride, others)) = id.last_varying().map(|id| rest.split(Atom::Varying(id))) else { continue };
        if stride != Poly::default() && stride.is_host() {
            let with_digit = |order: &Vec<_>, at| [&order[..at], &[(axis, stride.clone())], &order[at..]].concat();
            orders = orders.iter().flat_map(|order| (0..=order.len()).map(|at| with_digit(order, at))).collect();
            rest = others;
        }
    }
    let known = rest.filter(|monomial| monomial.host_part() == monomial);
    let varying = rest.terms().iter().filter(|term| term.0.host_part() != term.0);
    let period = varying.map(|term| Poly::term(term.0.host_part(), term.1.abs())).max();
    let mut layouts = BTreeMap::new();
    for base in [Poly::default(), known.without_constant(), known] {
        for (digits, period) in orders.iter().flat_map(|digits| [(digits, None), (digits, period.clone())]) {
            layouts.insert(Layout { base: base.clone(), digits: digits.clone(), period }, When::ALWAYS);
        }
    }
    layouts
}

fn follows(forms: &mut Forms<'_>, layout: &Layout, address: &Poly, bytes: i128, ids: &[Poly; 3]) -> Option<When> {
    let mut low = address.minus(&layout.base)?;
    for (axis, stride) in &layout.digits {
        low = low.minus(&stride.times(&ids[*axis])?)?;
    }
    if let Some(period) = &layout.period {
        let repeats =
            low.terms().iter().map(|term| Poly::term(term.0, term.1)).filter(|term| term.over(period).is_some());
        low = repeats.collect::<Vec<_>>().iter().try_fold(low.clone(), |low, term| low.minus(term))?;
    }
    let mut parts = vec![forms.solver.prove(Some(low.clone()))];
    for (axis, stride) in &layout.digits {
        parts.push(forms.exceeds(&always(stride.clone()), &always(low.clone()), bytes));
        low = low.plus(&stride.times(&ids[*axis])?)?;
    }
    parts
        .extend(layout.period.iter().map(|period| forms.exceeds(&always(period.clone()), &always(low.clone()), bytes)));
    let unused = (0..3).filter(|axis| layout.digits.iter().all(|digit| digit.0 != *axis));
    parts.extend(unused.map(|axis| forms.solver.prove(Some(ids[axis].negated()))));
    Some(forms.solver.host.all(parts))
}
