//! When no two work-items, or no two groups, touch the same byte of a buffer that the kernel writes.
//!
//! That is so if every address in the buffer reads as one number whose digits are the ids: each id's stride is more
//! than all that the lesser digits can add up to. Other digits may lie between and above those, such as the row within
//! a work-item's block of a matrix.

use std::collections::{BTreeMap, BTreeSet};

use zehat_ir::*;

use super::compiler::{Compiler, Proof};
use super::forms::{Forms, always};
use super::host::{Host, When};
use super::poly::{Atom, Poly};
use super::program::Program;
use super::survey::{self, Observer};
use crate::LaunchFacts;

/// For each buffer, a test for each of its layouts.
#[derive(Debug)]
pub(crate) struct Disjoint(Vec<Vec<Test>>);

/// The accesses of an unrolled kernel can take more than one program.
type Test = Vec<Program>;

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
        let ids = owner.map(|id| forms.ids.get(id));
        let unused = ids.each_ref().map(|id| forms.solver.prove(Some(id.negated())));
        let mut accesses = Accesses { written, ids, unused, layouts: BTreeMap::new() };
        survey::run(&mut forms, &mut accesses);

        let host = &mut forms.solver.host;
        let tests = |layouts: BTreeMap<_, Vec<_>>| layouts.values().filter_map(|all| test(host, all)).collect();
        Self(accesses.layouts.into_values().map(tests).collect())
    }

    pub fn holds(&self, facts: &LaunchFacts<'_>) -> bool {
        self.0.iter().all(|layouts| layouts.iter().any(|test| test.iter().all(|program| program.all_hold(facts))))
    }
}

fn test(host: &mut Host, conditions: &[When]) -> Option<Test> {
    let (mut full, mut compiler) = (Vec::new(), Compiler::default());
    for &when in conditions {
        if compiler.goal(host, when) == Proof::Never {
            full.push(std::mem::take(&mut compiler).finish());
            if compiler.goal(host, when) == Proof::Never {
                return None;
            }
        }
    }
    full.push(compiler.finish());
    Some(full)
}

/// A way to read the ids off an address, in bytes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Layout {
    base: Poly,
    /// With their strides, the least significant first. The id of an axis that is not among them is zero.
    digits: Vec<(Digit, Poly)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Digit {
    Id(usize),
    /// Whatever else is a multiple of its stride. A layout has at most one.
    Free,
}

struct Accesses {
    written: BTreeSet<Memory>,
    ids: [Poly; 3],
    /// When each id is zero throughout the launch, so that its stride means nothing.
    unused: [When; 3],
    /// For each buffer, when each of its accesses so far follows each layout that is still possible.
    layouts: BTreeMap<Memory, BTreeMap<Layout, Vec<When>>>,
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
        let element = match forms.kernel.memories[access.memory].storage {
            Storage::Buffer { element, .. } => element.bytes.into(),
            _ => scalar,
        };
        let layouts = self.layouts.entry(access.memory).or_insert_with(|| guess(&address, element, &self.ids));
        layouts.retain(|layout, conditions| {
            let bytes = scalar * op.accessed().len() as i128;
            let follows = follows(forms, layout, &address, bytes, &self.ids, self.unused);
            let follows = forms.solver.host.and(follows.unwrap_or(When::NEVER), index.when);
            let harmless = forms.solver.host.or(follows, forms.solver.unreachable);
            conditions.push(harmless);
            harmless != When::NEVER
        });
    }
}

/// The layouts that an address suggests.
fn guess(address: &Poly, element: i128, ids: &[Poly; 3]) -> BTreeMap<Layout, Vec<When>> {
    let (mut rest, mut orders) = (address.clone(), vec![Vec::new()]);
    for (axis, id) in ids.iter().enumerate() {
        let Some((stride, others)) = id.last_varying().map(|id| rest.split(Atom::Varying(id))) else { continue };
        if stride != Poly::default() && stride.is_host() {
            let with_digit =
                |order: &Vec<_>, at| [&order[..at], &[(Digit::Id(axis), stride.clone())], &order[at..]].concat();
            orders = orders.iter().flat_map(|order| (0..=order.len()).map(|at| with_digit(order, at))).collect();
            rest = others;
        }
    }
    let known = rest.filter(|monomial| monomial.host_part() == monomial);
    let varying = || rest.terms().iter().filter(|term| term.0.host_part() != term.0);
    // The stride of a loop that goes over the whole pattern again.
    let period = varying().map(|term| Poly::term(term.0.host_part(), term.1.abs())).max();
    let strides = orders[0].iter().flat_map(|digit| digit.1.terms());
    let rows = varying().chain(strides).map(|term| Poly::term(term.0.host_part(), element));
    let rows: BTreeSet<_> = rows.filter(|row| row.as_constant().is_none()).chain(period.clone()).collect();

    // A constant stride is seldom the greater, and three axes have many orders to try at each access.
    let is_plausible = |order: &[(Digit, Poly)]| order.is_sorted_by_key(|digit| digit.1.as_constant().is_none());
    let plausible = orders.iter().filter(|order| order.len() < 3 || is_plausible(order));
    let mut patterns: Vec<_> = plausible.clone().cloned().collect();
    for order in plausible {
        let with_free = |at, stride: &Poly| [&order[..at], &[(Digit::Free, stride.clone())], &order[at..]].concat();
        patterns.extend(period.iter().map(|period| with_free(order.len(), period)));
        // The rows of a block lie just below the id that steps over whole blocks, and above all with lesser strides.
        for row in &rows {
            let is_above = |digit: &(Digit, Poly)| digit.1 != *row && digit.1.over(row).is_some();
            let at = order.iter().position(is_above).filter(|at| *at > 0 && is_plausible(order));
            patterns.extend(at.map(|at| with_free(at, row)));
        }
    }
    let bases = [Poly::default(), known.without_constant(), known];
    let layouts = |base: &Poly| {
        patterns.iter().map(|digits| Layout { base: base.clone(), digits: digits.clone() }).collect::<Vec<_>>()
    };
    bases.iter().flat_map(layouts).map(|layout| (layout, Vec::new())).collect()
}

fn follows(
    forms: &mut Forms<'_>,
    layout: &Layout,
    address: &Poly,
    bytes: i128,
    ids: &[Poly; 3],
    unused: [When; 3],
) -> Option<When> {
    let mut low = address.minus(&layout.base)?;
    for (digit, stride) in &layout.digits {
        if let Digit::Id(axis) = *digit {
            low = low.minus(&stride.times(&ids[axis])?)?;
        }
    }
    let mut free = Poly::default();
    if let Some((_, stride)) = layout.digits.iter().find(|digit| digit.0 == Digit::Free) {
        let terms = low.terms().iter().map(|term| Poly::term(term.0, term.1));
        free = terms.filter(|term| term.over(stride).is_some()).try_fold(free, |free, term| free.plus(&term))?;
        low = low.minus(&free)?;
    }

    let mut parts = vec![forms.solver.prove(Some(low.clone()))];
    for (position, (digit, stride)) in layout.digits.iter().enumerate() {
        let exceeds = forms.exceeds(&always(stride.clone()), &always(low.clone()), bytes);
        match *digit {
            Digit::Id(axis) => {
                parts.push(forms.solver.host.or(unused[axis], exceeds));
                low = low.plus(&stride.times(&ids[axis])?)?;
            }
            Digit::Free if position + 1 == layout.digits.len() => parts.push(exceeds),
            Digit::Free => {
                parts.extend([exceeds, forms.solver.prove(Some(free.clone()))]);
                low = low.plus(&free)?;
            }
        }
    }
    let absent = (0..3).filter(|axis| layout.digits.iter().all(|digit| digit.0 != Digit::Id(*axis)));
    parts.extend(absent.map(|axis| forms.solver.prove(Some(ids[axis].negated()))));
    Some(forms.solver.host.all(parts))
}
