//! The warm path from a launch to what a queue is given. It takes no lock, and allocates only the first time.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

use super::cache::Key;
use super::launcher::Launcher;
use super::{Compiled, Groups, Prepared};
use crate::Result;
use crate::backend::Argument;
use crate::runtime::launch::{ArgumentList, Origin};
use crate::runtime::{Accelerator, Launch, NdRange};

#[derive(Default)]
pub(in crate::runtime) struct Workspace {
    pub(in crate::runtime) arguments: ArgumentList,
    lowered_arguments: Vec<Argument>,
    launchers: Vec<Launcher>,
    /// Each kernel's place among the launchers.
    places: HashMap<Key, usize, BuildHasherDefault<KeyHasher>>,
    latest: Option<(Identity, usize)>,
    /// For the latest kernel with variables or an indirect range.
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
        let place = match self.latest {
            Some((latest, place)) if latest == Identity::of(origin) => place,
            _ => self.place_of(acc, origin)?,
        };
        let Self { arguments, lowered_arguments, launchers, twin, .. } = self;
        let mut launcher = &mut launchers[place];
        if arguments.need_twin() {
            launcher = launcher.twin_into(twin, acc, arguments)?;
        }
        let (name, compiled, groups) = launcher.resolve(acc, range, arguments, may_have_faulted)?;
        Ok(Resolved { name, compiled, groups, given: arguments, lowered_arguments })
    }

    pub(in crate::runtime) fn forget_dropped(&mut self) {
        if !self.launchers.iter().any(Launcher::is_for_dropped_kernel) {
            return;
        }
        let mut all = Vec::from_iter(self.launchers.drain(..).map(Some));
        self.places.retain(|_, place| {
            let kept = all[*place].take().filter(|launcher| !launcher.is_for_dropped_kernel());
            *place = self.launchers.len();
            self.launchers.extend(kept);
            *place < self.launchers.len()
        });
        self.latest = None;
    }

    #[inline(never)]
    fn place_of(&mut self, acc: &Accelerator, origin: &Origin) -> Result<usize> {
        let key = Key::of(origin);
        let place = match self.places.get(&key) {
            Some(&place) => place,
            None => {
                self.forget_dropped();
                self.launchers.push(Launcher::new(acc.0.kernels.kernel(origin, acc.engine())?));
                *self.places.entry(key).or_insert(self.launchers.len() - 1)
            }
        };
        self.latest = Some((Identity::of(origin), place));
        Ok(place)
    }
}

/// Quicker to get than a [`Key`], but one kernel may have several.
#[derive(Clone, Copy, PartialEq)]
enum Identity {
    Address(usize),
    Id(u64),
}

impl Identity {
    #[inline]
    fn of(origin: &Origin) -> Self {
        match origin {
            Origin::Rust(definition) | Origin::PanelProduct(definition) => Self::Address(definition.address()),
            Origin::Text(model) => Self::Id(model.id),
            Origin::Foreign(program) => Self::Id(program.id),
        }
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
