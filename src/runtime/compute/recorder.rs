//! Collects the commands of a recording, the buffers that they use, and its variables.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use zehat_compiler::ArgumentFact;

use super::faults::Faults;
use super::scratch::{Move, Scratches};
use super::work::{self, MAX_PATTERN, Work};
use crate::Result;
use crate::backend::{Argument, Command, KernelHandle, MemoryHandle, Span};
use crate::runtime::kernels::Groups;
use crate::runtime::launch::ArgumentList;
use crate::runtime::memory::{Access, Claim, Initially, Storage};
use crate::runtime::queue::Activity;
use crate::runtime::{Accelerator, Placement};

/// How many variables share a buffer, and so an upload.
const PAGE_VARIABLES: usize = 32;

/// A command that owns its parts.
pub(super) enum Step {
    Launch { name: Arc<str>, kernel: KernelHandle, arguments: Vec<Argument>, groups: Groups },
    Copy { from: Span, to: Span },
    Fill { to: Span, pattern: [u8; MAX_PATTERN], len: usize },
}

impl Step {
    fn new(command: &Command<'_>, activity: Activity<'_>) -> Self {
        match *command {
            Command::Launch(ref dispatch) => {
                let name = if let Activity::Kernel(name) = activity { name.clone() } else { Arc::default() };
                let (global, size, count) = (dispatch.global_size, dispatch.group_size, dispatch.group_count);
                let groups = Groups { global, size, count, items: size.iter().product(), fixed: true };
                Self::Launch { name, kernel: dispatch.kernel, arguments: dispatch.arguments.to_vec(), groups }
            }
            Command::Copy { from, to } => Self::Copy { from, to },
            Command::Fill { to, pattern } => {
                Self::Fill { to, pattern: std::array::from_fn(|at| pattern[at % pattern.len()]), len: pattern.len() }
            }
        }
    }

    /// Makes it use the same bytes of another allocation.
    pub(super) fn redirect(&mut self, old: MemoryHandle, new: MemoryHandle) {
        let redirect = |span: &mut Span| span.memory = if span.memory == old { new } else { span.memory };
        match self {
            Self::Launch { arguments, .. } => work::redirect(arguments, old, new),
            Self::Copy { from, to } => [from, to].into_iter().for_each(redirect),
            Self::Fill { to, .. } => redirect(to),
        }
    }

    pub(super) fn command<'a>(&'a self, faults: &'a Faults) -> (Command<'a>, Activity<'a>) {
        match *self {
            Self::Launch { ref name, kernel, ref arguments, ref groups } => {
                (Command::Launch(work::dispatch(kernel, arguments, groups, faults)), Activity::Kernel(name))
            }
            Self::Copy { from, to } => (Command::Copy { from, to }, Activity::Copy),
            Self::Fill { to, ref pattern, len } => (Command::Fill { to, pattern: &pattern[..len] }, Activity::Fill),
        }
    }
}

/// A buffer with the values of some variables, eight bytes for each.
pub(super) struct VariablePage {
    storage: Arc<Storage>,
    cells: Vec<Arc<AtomicU64>>,
    stored: [u64; PAGE_VARIABLES],
}

impl VariablePage {
    /// Brings the buffer up to date with its variables.
    pub(super) fn refresh(&mut self) -> Result<()> {
        let current =
            std::array::from_fn(|at| self.cells.get(at).map_or(0, |cell| cell.load(Ordering::Relaxed).to_le()));
        if current != self.stored {
            // SAFETY: only this page has the storage, besides the claims of the recording that is borrowed with it.
            unsafe { self.storage.replace(bytemuck::bytes_of(&current)) }?;
            self.stored = current;
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Recorder {
    pub(super) steps: Vec<Step>,
    #[allow(clippy::vec_box, reason = "claims point into the pages while more are added")]
    pub(super) pages: Vec<Box<VariablePage>>,
    pub(super) scratches: Scratches,
    /// By address.
    buffers: HashMap<usize, (Arc<Storage>, Access)>,
}

impl Recorder {
    pub(super) fn add(&mut self, claims: &[Claim<'_>], work: &impl Work) -> Result<()> {
        let first = self.steps.len();
        work.commands(&mut |command, activity| {
            self.steps.push(Step::new(command, activity));
            Ok(())
        })?;
        for &claim in claims {
            self.claim(claim);
            self.scratches.note_use(claim.storage, first..self.steps.len());
        }
        Ok(())
    }

    fn claim(&mut self, Claim { storage, access }: Claim<'_>) {
        let earlier = self.buffers.get(&Arc::as_ptr(storage).addr()).map(|&(_, earlier)| earlier);
        storage.enter_recording(earlier.is_none(), access.writes() && !earlier.is_some_and(Access::writes));
        let together = earlier.map_or(access, |earlier| earlier.then(access));
        self.buffers.insert(Arc::as_ptr(storage).addr(), (storage.clone(), together));
    }

    /// Frees what memory it can of the scratch buffers that have been dropped.
    pub(super) fn share_dropped_scratch(&mut self) {
        for Move { from, to } in self.scratches.share_dropped(&mut self.steps) {
            self.claim(Claim { storage: &to, access: Access::Write });
            let (_, access) = self.buffers.remove(&Arc::as_ptr(&from).addr()).expect("a step has claimed it");
            from.leave_recording(access.writes());
        }
    }

    /// Replaces each variable among the arguments with a buffer of one element.
    pub(super) fn bind_variables(&mut self, accelerator: &Accelerator, arguments: &mut ArgumentList) -> Result<()> {
        for (position, cell) in arguments.variables.iter().flatten() {
            let (page, slot) = self.place(accelerator, cell)?;
            let storage = &self.pages[page].storage;
            let span = storage.span(slot * 8, 8);
            arguments.values[*position] = Argument::Buffer(span);
            arguments.facts[*position] = ArgumentFact::Memory { len: 1, offset: span.offset as u64 };
            // SAFETY: the boxed page outlives this dispatch, after which the claim is not used.
            arguments.claims.push(Claim { storage: unsafe { &*std::ptr::from_ref(storage) }, access: Access::Read });
        }
        Ok(())
    }

    /// The page and the slot of a variable.
    fn place(&mut self, accelerator: &Accelerator, cell: &Arc<AtomicU64>) -> Result<(usize, usize)> {
        let mut cells = self.pages.iter().flat_map(|page| &page.cells);
        let count = cells.clone().count();
        if let Some(index) = cells.position(|known| Arc::ptr_eq(known, cell)) {
            return Ok((index / PAGE_VARIABLES, index % PAGE_VARIABLES));
        }
        let (page, slot) = (count / PAGE_VARIABLES, count % PAGE_VARIABLES);
        if slot == 0 {
            let kind = Placement::Automatic.memory_on(accelerator.device())?;
            let storage = Storage::new(accelerator.pool(), PAGE_VARIABLES * 8, 8, kind, Initially::Zeros)?;
            self.pages.push(Box::new(VariablePage { storage, cells: Vec::new(), stored: [0; PAGE_VARIABLES] }));
        }
        self.pages[page].cells.push(cell.clone());
        Ok((page, slot))
    }

    /// Each buffer that the steps use, with what they do to it all together.
    pub(super) fn buffers(&self) -> Vec<(Arc<Storage>, Access)> {
        self.buffers.values().cloned().collect()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.buffers.values().for_each(|(storage, access)| storage.leave_recording(access.writes()));
    }
}
