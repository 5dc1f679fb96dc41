//! Random kernels as written against the same as lowered, with every buffer just long enough and just too short.
//!
//! `ZEHAT_TEST_SEEDS=FIRST..END` runs other seeds.

use std::collections::HashMap;
use std::ops::Range;

use fastrand::Rng;
use zehat::backend::interpret::{Given, Run};
use zehat::model::passes::{ArgumentFact, ArgumentRange, LaunchFacts, Lowered, Plan, Variant};
use zehat::model::{ParamInfo, ParamKind, Target, Type, text};
use zehat::{Accelerator, ErrorKind, FaultKind, TextKernel};

use crate::compiled;
use crate::generator::{self, SCALARS, SITES};

const FIRST_SITE: usize = SCALARS.len() + 2;
const LONGEST: usize = 4000;

pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("ZEHAT_TEST_SEEDS") else { return usual };
    let (first, end) = range.split_once("..").expect("FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

pub fn with_facts<R>(run: &Run, ask: impl FnOnce(&LaunchFacts<'_>) -> R) -> R {
    let fact = |given: &Given| match *given {
        Given::Scalar(bits) => ArgumentFact::Scalar(bits),
        Given::Buffer { ref bytes, offset } => {
            ArgumentFact::Memory { len: bytes.len() as u64 / 4, offset: offset as u64 }
        }
        Given::Local(bytes) => ArgumentFact::Memory { len: bytes as u64 / 4, offset: 0 },
    };
    ask(&LaunchFacts {
        global: run.global,
        local: run.local,
        arguments: &run.arguments.iter().map(fact).collect::<Vec<_>>(),
    })
}

#[derive(Debug, Default)]
struct Tally {
    launches: usize,
    faults: usize,
    without_checks: usize,
}

struct Trial<'a> {
    about: String,
    plan: Plan,
    target: Target,
    /// Only for some, since each variant is compiled.
    on_cpu: Option<(Accelerator, TextKernel)>,
    variants: HashMap<Variant, Lowered>,
    tally: &'a mut Tally,
}

pub fn launch(rng: &mut Rng, cooperative: bool) -> Run {
    let edges =
        [127, 255, (1 << 31) - 1, 1 << 31, (1 << 32) - 2, (1 << 32) - 1, 1 << 32, (1 << 63) - 1, 1 << 63, !0, !1];
    let number = |rng: &mut Rng| if rng.u8(..10) == 0 { edges[rng.usize(..edges.len())] } else { rng.u64(..10) };
    let mask = |ty| [("bool", 1), ("u64", !0)].iter().find(|it| it.0 == ty).map_or(u32::MAX.into(), |it| it.1);
    let mut arguments = Vec::from(SCALARS.map(|(_, ty)| Given::Scalar(number(rng) & mask(ty))));
    let (global, local) = match cooperative {
        true => ([8 * rng.u64(1..3), 1, 1], [8, 1, 1]),
        false => ([rng.u64(1..9), rng.u64(1..4), 1], [rng.u32(1..5), rng.u32(1..3), 1]),
    };
    arguments.push(Given::buffer(&[(); 8].map(|()| number(rng) as u32)));
    arguments.push(Given::buffer(&vec![0u64; (global[0] * global[1]) as usize]));
    arguments
        .extend((0..SITES).map(|_| Given::Buffer { bytes: Vec::new(), offset: 4 * rng.usize(..2) * rng.usize(..4) }));
    Run { max_steps: Some(5_000), ..Run::new(global, local, arguments) }
}

pub fn resize(run: &mut Run, site: usize, len: usize) {
    let Given::Buffer { bytes, .. } = &mut run.arguments[FIRST_SITE + site] else { unreachable!() };
    *bytes = (0..len as u32).flat_map(|at| (at * 7 + 1).to_le_bytes()).collect();
}

/// Lengthens the buffers until nothing is out of range, or no buffer could be long enough.
pub fn fit(plan: &Plan, run: &mut Run, sites: &[usize]) -> [usize; SITES] {
    let mut lengths = [0; SITES];
    for _ in 0..60 {
        let Some(fault) = run.clone().source(plan.source()).err().and_then(|it| it.fault().cloned()) else {
            break;
        };
        let Some(site) = sites.iter().position(|line| *line == fault.line() as usize) else { break };
        let missing = match *fault.kind() {
            FaultKind::Index { index, len, .. } => (index - len).saturating_add(1),
            FaultKind::Range { start, end, len, .. } => start.max(end).saturating_sub(len),
            _ => break,
        };
        if missing == 0 || missing > LONGEST - lengths[site] {
            break;
        }
        lengths[site] += missing;
        resize(run, site, lengths[site]);
    }
    lengths
}

impl Trial<'_> {
    fn compare(&mut self, run: &Run) {
        let (plan, about) = (&self.plan, format!("{}\n{:?} {:?}", self.about, run.global, run.local));
        let mut written = run.clone();
        let expected = written.source(plan.source());
        let expected_fault = expected.as_ref().err().and_then(|error| error.fault());
        let arguments = with_facts(run, |facts| facts.arguments.to_vec());
        match expected_fault.map(|fault| fault.kind()) {
            Some(FaultKind::Race(_)) => return,
            Some(FaultKind::Divergence(_) | FaultKind::Undefined(_)) => panic!("{expected:?} in {about} {arguments:?}"),
            _ if expected.as_ref().is_err_and(|error| error.kind() == ErrorKind::Timeout) => return,
            _ => {}
        }

        let mut actual = Run { max_steps: Some(300_000), ..run.clone() };
        let variant =
            if self.tally.launches.is_multiple_of(16) { Variant::default() } else { actual.variant(plan).unwrap() };
        let lower =
            |variant: &Variant| plan.lower(variant, &self.target).unwrap_or_else(|it| panic!("{it:?} in {about}"));
        let lowered = self.variants.entry(variant).or_insert_with_key(lower);
        let found = actual.lowered(plan.source(), lowered);
        let same = match (expected_fault, &found) {
            (None, Ok(())) => written.arguments == actual.arguments,
            // The others go on after a fault, into what may be a race or a long loop. Any of them may fault first.
            (Some(expected), Err(error)) => match error.fault() {
                None => error.kind() == ErrorKind::Timeout && lowered.may_fault,
                Some(found) => match found.kind() {
                    FaultKind::Undefined(_) | FaultKind::Divergence(_) => false,
                    FaultKind::Race(_) => lowered.may_fault,
                    _ => found.work_item() != expected.work_item() || found == expected,
                },
            },
            _ => false,
        };
        assert!(same, "{expected:?} became {found:?} in {about} {arguments:?}\n{}", text::print(&lowered.kernel));
        self.tally.launches += 1;
        self.tally.faults += usize::from(expected.is_err());
        self.tally.without_checks += usize::from(!lowered.may_fault);

        // Unless the others were seen to end after the fault, they may loop for ever.
        let ends = found
            .as_ref()
            .err()
            .is_none_or(|error| error.fault().is_some_and(|it| !matches!(it.kind(), FaultKind::Race(_))));
        if let Some((acc, kernel)) = self.on_cpu.as_ref().filter(|_| ends) {
            match (compiled::run(acc, kernel, run), expected_fault) {
                (Ok(arguments), None) => assert!(arguments == written.arguments, "other results on `cpu` in {about}"),
                (Err(error), Some(expected)) => {
                    let found = error.fault().unwrap_or_else(|| panic!("{error} in {about}"));
                    assert!(found.work_item() != expected.work_item() || found == expected, "{found} in {about}");
                }
                (found, _) => panic!("{expected:?} became {:?} on `cpu` in {about} {arguments:?}", found.err()),
            }
        }
    }
}

fn try_kernels(seeds: Range<u64>, cooperative: bool) {
    let mut tally = Tally::default();
    for seed in seeds {
        let (source, sites) = generator::kernel(seed, cooperative);
        let (plan, about) = (crate::plan(&source), format!("seed {seed}:\n{source}"));
        if plan.require_uniform().is_err() {
            continue;
        }
        let target = if seed % 2 == 0 { crate::plain() } else { crate::intel() };
        let on_cpu = (seed % 3 == 0).then(|| compiled::open(&source));
        let mut trial = Trial { about, plan, target, on_cpu, variants: HashMap::new(), tally: &mut tally };
        let mut rng = Rng::with_seed(seed);
        for _ in 0..3 {
            let mut run = launch(&mut rng, cooperative);
            let lengths = fit(&trial.plan, &mut run, &sites);
            trial.compare(&run);
            for (site, len) in lengths.into_iter().enumerate().filter(|(_, len)| *len > 0) {
                resize(&mut run, site, len - 1);
                trial.compare(&run);
                resize(&mut run, site, len);
            }
            // With room to spare, looser proofs hold too.
            (0..SITES).for_each(|site| resize(&mut run, site, 1000));
            trial.compare(&run);
        }
    }
    println!("{tally:?}");
    assert!(tally.faults * 10 > tally.launches && tally.without_checks * 10 > tally.launches, "{tally:?}");
}

/// The runtime skips the proofs for a dispatch within the argument ranges of an earlier one.
#[test]
fn dispatches_within_the_argument_ranges_get_the_same_variant() {
    let (mut bounded, mut moved) = (0, 0);
    let guarded = ["global_id.x < n", "global_id.x + m < n", "(global_id.x < n + 2 * m) & (m > 3)"].map(|guard| {
        let body = format!("if {guard} {{ a[global_id.x + m] = b[global_id.x + 3 * m + k as u64]; }}");
        format!("kernel k(n: u64, m: u64, k: u8, a: &mut [u32], b: &[u32]) {{ {body} }}")
    });
    let sources = seeds(0..150).map(|seed| generator::kernel(seed, false).0).chain(guarded);
    for (seed, source) in (0..).zip(sources) {
        let (plan, mut rng) = (crate::plan(&source), Rng::with_seed(seed));
        let (mut chosen, mut other, mut argument_ranges) = (Variant::default(), Variant::default(), Vec::new());
        for _ in 0..30 {
            let fact = |(_, param): (_, &ParamInfo)| match param.kind {
                ParamKind::Scalar { ty, .. } => ArgumentFact::Scalar(rng.u64(..if ty == Type::Bool { 2 } else { 40 })),
                _ => ArgumentFact::Memory { len: rng.u64(..8) << rng.u8(3..20), offset: 0 },
            };
            let given: Vec<_> = plan.source().params.iter().map(fact).collect();
            let facts = LaunchFacts { global: [rng.u64(1..30), rng.u64(1..3), 1], local: [4, 1, 1], arguments: &given };
            plan.choose(&facts, &mut chosen);
            plan.argument_ranges(&facts, &mut argument_ranges);
            assert!(argument_ranges.iter().zip(&given).all(|(allowed, fact)| allowed.admits(fact)));
            bounded += argument_ranges
                .iter()
                .map(ArgumentRange::ends)
                .filter(|[low, high]| low < high && *high < 1 << 30)
                .count();
            for _ in 0..8 {
                let corner =
                    |(allowed, fact): (&ArgumentRange, &ArgumentFact)| match (*fact, allowed.ends()[rng.usize(..2)]) {
                        (ArgumentFact::Memory { offset, .. }, len) => ArgumentFact::Memory { len, offset },
                        (_, bits) => ArgumentFact::Scalar(bits),
                    };
                let arguments: Vec<_> = argument_ranges.iter().zip(&given).map(corner).collect();
                plan.choose(&LaunchFacts { arguments: &arguments, ..facts }, &mut other);
                assert_eq!(chosen, other, "{facts:?} became {arguments:?} in\n{source}");
                moved += usize::from(arguments != given);
            }
        }
    }
    assert!(bounded > 20 && moved > 1000, "{bounded} {moved}");
}

#[test]
fn independent_work_items_keep_their_results_and_faults() {
    try_kernels(seeds(0..100), false);
}

#[test]
fn cooperating_work_items_keep_their_results_and_faults() {
    try_kernels(seeds(0..50), true);
}
