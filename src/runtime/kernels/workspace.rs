//! The warm path from a launch to what a queue is given. It takes no lock, and allocates only the first time.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

use super::cache::{Code, Kernel, Key};
use super::{Compiled, GroupRules, Groups, Prepared};
use crate::backend::{Argument, DeviceInfo, Format, MemoryKind};
use crate::model::Param;
use crate::model::Shuffles;
use crate::model::passes::{ArgumentFact, LaunchFacts, Variant};
use crate::runtime::launch::{ArgumentList, Origin};
use crate::runtime::{Accelerator, Launch, NdRange};
use crate::{Error, ErrorKind, Result};

/// How many variants of a kernel a workspace finds without asking the accelerator.
const RECENT_VARIANTS: usize = 16;

#[derive(Default)]
pub(in crate::runtime) struct Workspace {
    pub(in crate::runtime) arguments: ArgumentList,
    lowered_arguments: Vec<Argument>,
    launchers: Vec<Launcher>,
    /// Each kernel's place among the launchers.
    places: HashMap<Key, usize, BuildHasherDefault<KeyHasher>>,
    latest: Option<(Key, usize)>,
    /// For the latest kernel with variables.
    twin: Option<Launcher>,
}

/// A launch that is ready but for its fault record.
pub(in crate::runtime) struct Resolved<'a> {
    pub(in crate::runtime) name: &'a Arc<str>,
    pub(in crate::runtime) compiled: &'a Compiled,
    pub(in crate::runtime) groups: &'a Groups,
    pub(in crate::runtime) given: &'a mut ArgumentList,
    /// Room for the lowered kernel's arguments.
    pub(in crate::runtime) lowered_arguments: &'a mut Vec<Argument>,
}

impl Workspace {
    pub(in crate::runtime) fn prepare(
        &mut self,
        acc: &Accelerator,
        range: Option<NdRange>,
        launch: impl Launch,
    ) -> Result<Prepared> {
        acc.engine().check()?;
        // SAFETY: the claims are used only within this function.
        let origin = unsafe { self.arguments.bind(launch) }?;
        self.require_own_buffers(acc)?;
        let range = match range.filter(|range| !range.is_empty()) {
            Some(range) => range,
            None => acc.0.kernels.kernel(&origin, acc.engine())?.rules.one_group(),
        };
        Ok(Prepared::new(self.resolve(acc, &origin, &range, false)?.compiled))
    }

    #[inline]
    pub(in crate::runtime) fn require_own_buffers(&self, acc: &Accelerator) -> Result<()> {
        self.arguments.claims.iter().try_for_each(|claim| claim.storage.require_owner(acc.pool()))
    }

    /// Finds or compiles the kernel for the bound arguments and a range that is not empty.
    #[inline]
    pub(in crate::runtime) fn resolve(
        &mut self,
        acc: &Accelerator,
        origin: &Origin,
        range: &NdRange,
        may_have_faulted: bool,
    ) -> Result<Resolved<'_>> {
        let place = match (self.latest, Key::of(origin)) {
            (Some((latest, place)), key) if latest == key => place,
            (_, key) => self.place_of(key, acc, origin)?,
        };
        let Self { arguments, lowered_arguments, launchers, twin, .. } = self;
        let mut launcher = &mut launchers[place];
        if arguments.variables.as_ref().is_some_and(|variables| !variables.is_empty()) {
            launcher = launcher.twin_into(twin, acc, arguments)?;
        }
        launcher.variant.follows_no_fault = !may_have_faulted;
        let index = launcher.resolve(acc, range, arguments)?;
        let (name, compiled) = (&launcher.kernel.name, &*launcher.recent[index].compiled);
        Ok(Resolved { name, compiled, groups: &launcher.groups, given: arguments, lowered_arguments })
    }

    #[inline(never)]
    fn place_of(&mut self, key: Key, acc: &Accelerator, origin: &Origin) -> Result<usize> {
        let place = match self.places.get(&key) {
            Some(&place) => place,
            None => {
                self.launchers.push(Launcher::new(acc.0.kernels.kernel(origin, acc.engine())?));
                *self.places.entry(key).or_insert(self.launchers.len() - 1)
            }
        };
        self.latest = Some((key, place));
        Ok(place)
    }
}

/// What one workspace remembers of one kernel.
struct Launcher {
    kernel: Arc<Kernel>,
    /// The kernel's, made stricter by what its compiled variants turned out to need.
    rules: GroupRules,
    /// The range that `groups` is for.
    range: Option<NdRange>,
    groups: Groups,
    variant: Variant,
    recent: Vec<Recent>,
}

struct Recent {
    variant: Variant,
    large: bool,
    /// Whether it is the same after a possible fault as before one.
    serves_after_faults_too: bool,
    compiled: Arc<Compiled>,
}

impl Recent {
    #[inline(always)]
    fn serves(&self, variant: &Variant, large: bool) -> bool {
        (self.serves_after_faults_too || self.variant.follows_no_fault == variant.follows_no_fault)
            && self.large == large
            && self.variant.is(variant)
    }
}

impl Launcher {
    #[cold]
    fn new(kernel: Arc<Kernel>) -> Self {
        let (range, groups, variant, recent) = Default::default();
        Self { rules: kernel.rules, kernel, range, groups, variant, recent }
    }

    #[cold]
    fn twin_into<'a>(
        &self,
        twin: &'a mut Option<Self>,
        acc: &Accelerator,
        given: &ArgumentList,
    ) -> Result<&'a mut Self> {
        let params = given.variables.iter().flatten().map(|&(position, _)| Param::from_index(position)).collect();
        Ok(twin.insert(Self::new(self.kernel.with_scalars_in_memory(params, acc.device())?)))
    }

    /// Sets the groups, and gives the place of the variant among the recent ones.
    #[inline(always)]
    fn resolve(&mut self, acc: &Accelerator, range: &NdRange, arguments: &mut ArgumentList) -> Result<usize> {
        let device = acc.device();
        assert_eq!(arguments.values.len(), self.kernel.parameters, "a launch gives one argument for each parameter");
        if self.kernel.atomic_buffers.iter().any(|&index| arguments.claims[index].storage.kind() == MemoryKind::Host) {
            let message = format!("{device} has no atomics on host memory; give that buffer another placement");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let lowers = device.format() != Format::Host;
        let large = lowers && arguments.claims.iter().any(|claim| claim.storage.is_large());
        if self.range.as_ref() != Some(range) {
            self.fit(range, device)?;
        }
        if let (Code::Model(plan, _), true) = (&self.kernel.code, lowers) {
            let facts =
                LaunchFacts { global: self.groups.global, local: self.groups.size, arguments: &arguments.facts };
            plan.choose(&facts, &mut self.variant);
            // NVIDIA's compiler schedules loads much better from a pointer that is the parameter itself.
            if device.target.shuffles == Shuffles::Ptx {
                self.variant.note_offsets(&facts);
            }
        }
        let known = self.recent.iter().position(|recent| recent.serves(&self.variant, large));
        let index = known.map_or_else(|| self.fetch(acc, large), Ok)?;
        let compiled = &*self.recent[index].compiled;
        if !compiled.suits(&self.groups) {
            return self.resolve_with_stricter_rules(index, acc, range, arguments);
        }
        if !self.kernel.locals.is_empty() {
            self.size_local_memory(compiled, &self.groups, arguments, device.local_memory_bytes())?;
        }
        Ok(index)
    }

    #[inline(never)]
    fn fit(&mut self, range: &NdRange, device: &DeviceInfo) -> Result<()> {
        (self.groups, self.range) = (self.rules.fit(&self.kernel.name, range, device)?, Some(*range));
        Ok(())
    }

    #[cold]
    fn resolve_with_stricter_rules(
        &mut self,
        unsuited: usize,
        acc: &Accelerator,
        range: &NdRange,
        arguments: &mut ArgumentList,
    ) -> Result<usize> {
        self.rules = self.rules.tightened(&self.kernel.name, &self.groups, &self.recent[unsuited].compiled)?;
        self.range = None;
        self.resolve(acc, range, arguments)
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
    fn size_local_memory(
        &self,
        compiled: &Compiled,
        groups: &Groups,
        arguments: &mut ArgumentList,
        limit: u64,
    ) -> Result<()> {
        let mut total = 0u64;
        for &(position, element_bytes) in &self.kernel.locals {
            let (ArgumentFact::Memory { len, .. } | ArgumentFact::Scalar(len)) = arguments.facts[position];
            let bytes = len.saturating_mul(element_bytes.into());
            arguments.values[position] = Argument::Local(bytes as usize);
            total = total.saturating_add(bytes);
        }
        compiled.require_local_room(&self.kernel.name, groups, total, limit)
    }
}

/// A key is a type's hash or a counter, and no stranger chooses it.
#[derive(Default)]
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}
