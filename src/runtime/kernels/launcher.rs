//! Finds the groups and the compiled variant for each dispatch of one kernel.

use std::sync::Arc;

use zehat_compiler::{ArgumentFact, ArgumentRange, LaunchFacts, Variant};
use zehat_ir::Param;

use super::cache::{Code, Kernel, Twin};
use super::{Compiled, GroupRules, Groups};
use crate::backend::{Argument, DeviceInfo, Format, MemoryKind};
use crate::runtime::launch::ArgumentList;
use crate::runtime::{Accelerator, NdRange};
use crate::{Error, ErrorKind, Result};

/// How many variants of a kernel a workspace finds without asking the accelerator.
const RECENT_VARIANTS: usize = 16;

/// What one workspace remembers of one kernel.
pub(super) struct Launcher {
    kernel: Arc<Kernel>,
    /// The kernel's, made stricter by what its compiled variants turned out to need.
    rules: GroupRules,
    /// The range that `groups` is for.
    range: Option<NdRange>,
    groups: Groups,
    variant: Variant,
    recent: Vec<Recent>,
    settled: Option<Settled>,
    /// How far the arguments may be from those of the dispatch that settled.
    argument_ranges: Vec<ArgumentRange>,
}

/// The answer for the dispatches over `range` that are like the last one.
struct Settled {
    large: bool,
    may_have_faulted: bool,
    compiled: Arc<Compiled>,
}

struct Recent {
    variant: Variant,
    large: bool,
    /// Whether it is the same after a possible fault as before one.
    serves_after_faults_too: bool,
    compiled: Arc<Compiled>,
}

impl Recent {
    fn serves(&self, variant: &Variant, large: bool) -> bool {
        (self.serves_after_faults_too || self.variant.follows_no_fault == variant.follows_no_fault)
            && self.large == large
            && self.variant.is(variant)
    }
}

impl Launcher {
    #[cold]
    pub(super) fn new(kernel: Arc<Kernel>) -> Self {
        let (range, groups, variant, recent, settled, argument_ranges) = Default::default();
        Self { rules: kernel.rules, kernel, range, groups, variant, recent, settled, argument_ranges }
    }

    pub(super) fn is_for_dropped_kernel(&self) -> bool {
        self.kernel.is_dropped()
    }

    #[cold]
    pub(super) fn twin_into<'a>(
        &self,
        twin: &'a mut Option<Self>,
        acc: &Accelerator,
        given: &ArgumentList,
    ) -> Result<&'a mut Self> {
        let params = given.variables.iter().flatten().map(|&(position, _)| Param::from_index(position)).collect();
        let kernel = self.kernel.twin(Twin { sizes: given.sizes, scalars_in_memory: params }, acc.device())?;
        twin.take_if(|latest| !Arc::ptr_eq(&latest.kernel, &kernel));
        Ok(twin.get_or_insert_with(|| Self::new(kernel)))
    }

    /// Gives the kernel's name, the variant and the groups.
    #[inline(always)]
    pub(super) fn resolve(
        &mut self,
        acc: &Accelerator,
        range: &NdRange,
        arguments: &mut ArgumentList,
        may_have_faulted: bool,
    ) -> Result<(&Arc<str>, &Compiled, &Groups)> {
        assert_eq!(arguments.values.len(), self.kernel.parameters, "a launch gives one argument for each parameter");
        let large = arguments.claims.iter().any(|claim| claim.storage.is_large());
        let is_settled =
            self.settled.as_ref().is_some_and(|it| (it.large, it.may_have_faulted) == (large, may_have_faulted))
                && self.range.as_ref() == Some(range)
                && self.argument_ranges.iter().zip(&arguments.facts).all(|(allowed, fact)| allowed.admits(fact));
        if !self.kernel.atomic_buffers.is_empty() {
            self.require_atomics(acc, arguments)?;
        }
        if !is_settled {
            self.settle(acc, range, &arguments.facts, large, may_have_faulted)?;
        }
        let compiled = &*self.settled.as_ref().expect("it has just been settled").compiled;
        if !self.kernel.locals.is_empty() {
            self.size_local_memory(compiled, arguments, acc.device())?;
        }
        Ok((&self.kernel.name, compiled, &self.groups))
    }

    #[inline(never)]
    fn require_atomics(&self, acc: &Accelerator, arguments: &ArgumentList) -> Result<()> {
        if self.kernel.atomic_buffers.iter().any(|&index| arguments.claims[index].storage.kind() == MemoryKind::Host) {
            let message = format!("{} has no atomics on host memory; give that buffer another placement", acc.device());
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(())
    }

    #[inline(never)]
    fn settle(
        &mut self,
        acc: &Accelerator,
        range: &NdRange,
        arguments: &[ArgumentFact],
        large: bool,
        may_have_faulted: bool,
    ) -> Result<()> {
        let (device, before) = (acc.device(), self.settled.take());
        let lowers = device.format() != Format::Host;
        self.variant.follows_no_fault = !may_have_faulted;
        let index = loop {
            if self.range.as_ref() != Some(range) {
                (self.groups, self.range) = (self.rules.fit(&self.kernel.name, range, device)?, Some(*range));
            }
            if let (Code::Model(plan), true) = (&self.kernel.code, lowers) {
                let facts = LaunchFacts { global: self.groups.global, local: self.groups.size, arguments };
                plan.choose(&facts, &mut self.variant);
                if !self.rules.specialises(&self.groups) {
                    self.variant.forget_group_size();
                }
                plan.argument_ranges(&facts, &mut self.argument_ranges);
                if device.target.workarounds().bare_pointers {
                    self.variant.note_offsets(&facts);
                }
            }
            let known = self.recent.iter().position(|recent| recent.serves(&self.variant, large && lowers));
            let index = known.map_or_else(|| self.fetch(acc, large && lowers), Ok)?;
            if self.recent[index].compiled.suits(&self.groups) {
                break index;
            }
            self.rules = self.rules.tightened(&self.kernel.name, &self.groups, &self.recent[index].compiled)?;
            self.range = None;
        };
        // Threads share the variant, and would contend for its count of references.
        let chosen = &self.recent[index].compiled;
        let kept = before.map(|before| before.compiled).filter(|compiled| Arc::ptr_eq(compiled, chosen));
        self.settled = Some(Settled { large, may_have_faulted, compiled: kept.unwrap_or_else(|| chosen.clone()) });
        Ok(())
    }

    #[cold]
    fn fetch(&mut self, acc: &Accelerator, large: bool) -> Result<usize> {
        let compiled = acc.0.kernels.variant(&self.kernel, &self.variant, large, acc.engine())?;
        self.recent.truncate(RECENT_VARIANTS - 1);
        let serves_after_faults_too = compiled.is_the_same_after_faults();
        self.recent.insert(0, Recent { variant: self.variant.clone(), large, serves_after_faults_too, compiled });
        Ok(0)
    }

    #[inline(never)]
    fn size_local_memory(&self, compiled: &Compiled, arguments: &mut ArgumentList, device: &DeviceInfo) -> Result<()> {
        for &(position, element_bytes) in &self.kernel.locals {
            let (ArgumentFact::Memory { len, .. } | ArgumentFact::Scalar(len)) = arguments.facts[position];
            let bytes = len.saturating_mul(element_bytes.into());
            arguments.values[position] = Argument::Local(bytes as usize);
        }
        compiled.require_local_room(&self.kernel.name, &self.groups, &arguments.values, device)
    }
}
