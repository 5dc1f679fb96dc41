//! Work that is recorded once and run many times.

use std::fmt;
use std::mem::{forget, take};
use std::sync::Arc;

use parking_lot::Mutex;

use super::context::Destination;
use super::faults::{Faults, Finish};
use super::recorder::{Recorder, Step, VariablePage};
use super::{ComputeContext, Pending};
use crate::Result;
use crate::backend::{ListHandle, MemoryHandle};
use crate::runtime::Accelerator;
use crate::runtime::kernels::Workspace;
use crate::runtime::memory::{self, Access, Claim, Job, Right, Storage};
use crate::runtime::queue::{OpenStream, Ticket};

/// The work of one closure, from [`Accelerator::record`], which runs again at each replay for the cost of one call.
///
/// It keeps its buffers' memory alive but does not borrow them. Between replays the host may read and write them, use
/// them in other computes, and set the [`Variable`](crate::Variable)s that were given as arguments. Everything else is
/// fixed: views, plain scalars, and ranges that are not [indirect](ComputeContext::dispatch_indirect).
pub struct Recording {
    script: Script,
    state: Mutex<State>,
    /// What `State::claims` point into. It never changes.
    buffers: Vec<(Arc<Storage>, Access)>,
    accelerator: Accelerator,
}

struct Script {
    steps: Vec<Step>,
    /// The steps as the driver encoded them, if it can.
    list: Option<ListHandle>,
    dispatches: u64,
    /// Whether it may fault or print.
    reports: bool,
    faults: Arc<Faults>,
}

struct State {
    claims: Vec<Claim<'static>>,
    #[allow(clippy::vec_box, reason = "as the recorder made them")]
    pages: Vec<Box<VariablePage>>,
    /// The end of the latest replay.
    last: Ticket,
}

impl Recording {
    pub(in crate::runtime) fn new(
        accelerator: &Accelerator,
        body: impl FnOnce(&mut ComputeContext<'_>) -> Result<()>,
    ) -> Result<Self> {
        accelerator.engine().check()?;
        let (faults, mut workspace, mut recorder) =
            (Faults::new(accelerator)?, Workspace::default(), Recorder::default());
        let mut context =
            ComputeContext::new(accelerator, &mut workspace, &faults, Destination::Recorder(&mut recorder));
        body(&mut context)?;
        let may_fault = context.may_have_faulted();
        Self::close(accelerator, recorder, faults, may_fault)
    }

    fn close(accelerator: &Accelerator, mut recorder: Recorder, faults: Arc<Faults>, may_fault: bool) -> Result<Self> {
        recorder.share_dropped_scratch();
        let (engine, buffers) = (accelerator.engine(), recorder.buffers());
        let (steps, pages) = (take(&mut recorder.steps), take(&mut recorder.pages));
        // Commands inside a list cannot be timed one by one.
        let list = if steps.is_empty() || engine.profiler.is_some() {
            None
        } else {
            let commands: Vec<_> = steps.iter().map(|step| step.command(&faults).0).collect();
            // SAFETY: the steps were made as for submitting, and the recording keeps their memory until the list is gone.
            engine.watch(unsafe { engine.driver().record(&commands) })?
        };
        let dispatches = steps.iter().filter(|step| matches!(step, Step::Launch { .. })).count() as u64;
        log::debug!(
            "recorded {} commands, {}",
            steps.len(),
            if list.is_some() { "in a list" } else { "to submit one by one" }
        );
        let claim = |(storage, access): &(Arc<Storage>, Access)| {
            // SAFETY: the vector's elements stay where they are for as long as the claims are used.
            Claim { storage: unsafe { &*std::ptr::from_ref(storage) }, access: *access }
        };
        let state = Mutex::new(State { claims: buffers.iter().map(claim).collect(), pages, last: Ticket::default() });
        let script = Script { steps, list, dispatches, reports: may_fault || faults.has_print_log(), faults };
        Ok(Self { script, state, buffers, accelerator: accelerator.clone() })
    }

    /// Runs the work on the buffers' and variables' current contents, and waits for it.
    ///
    /// # Errors
    ///
    /// The first fault of its kernels, or a failure of the device. It is refused while a guard on one of its buffers is
    /// alive.
    pub fn replay(&self) -> Result<()> {
        self.start()?.wait(self.accelerator.engine())
    }

    /// [`Self::replay`] without the wait. It does wait for an earlier replay of this recording.
    ///
    /// # Errors
    ///
    /// As for [`Self::replay`], but a fault comes from the handle.
    pub fn submit(&self) -> Result<Pending<()>> {
        Pending::new(&self.accelerator, self.start()?, ())
    }

    fn start(&self) -> Result<Finish> {
        let (engine, script) = (self.accelerator.engine(), &self.script);
        engine.check()?;
        let State { claims, pages, last } = &mut *self.state.lock();
        engine.wait(*last)?;
        pages.iter_mut().try_for_each(|page| page.refresh())?;
        let stream = engine.enter_stream();
        let run = script.faults.begin(stream.id())?;
        // SAFETY: the recording owns the claims, which cover its steps, and the last replay has finished.
        let end = unsafe { memory::run(engine, stream.id(), claims, Right::Recorded, &mut Replay { script, last }) }?;
        run.finish(end)
    }
}

struct Replay<'a> {
    script: &'a Script,
    last: &'a mut Ticket,
}

impl Job for Replay<'_> {
    fn redirect(&mut self, _from: MemoryHandle, _to: MemoryHandle) {
        unreachable!("a replay is refused while there are guards, and only they need stand-ins");
    }

    unsafe fn submit(&mut self, stream: &mut OpenStream<'_>) -> Result<()> {
        let Script { steps, list, dispatches, reports, faults } = self.script;
        // SAFETY: the caller has claimed what the steps touch, and no earlier replay is unfinished.
        let submitted = unsafe {
            match list {
                Some(list) => stream.replay(*list, *dispatches),
                None => steps
                    .iter()
                    .map(|step| step.command(faults))
                    .try_for_each(|(command, why)| stream.submit(&command, why)),
            }
        };
        // Some of the steps may have been queued even if one failed.
        *self.last = stream.ticket();
        faults.note_launch(stream.ticket(), *reports);
        submitted
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let (engine, Some(list)) = (self.accelerator.engine(), self.script.list) else { return };
        if engine.is_inherited() {
            return;
        }
        let last = self.state.get_mut().last;
        if engine.has_reached(last) || engine.clean_up(engine.wait(last)).is_some() || engine.has_stopped() {
            // SAFETY: the list is this recording's, and its last replay has finished.
            engine.clean_up(unsafe { engine.driver().release_list(list) });
        } else {
            // The list lives on, so its memory must too.
            forget((take(&mut self.buffers), self.script.faults.clone()));
        }
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("commands", &self.script.steps.len()).finish_non_exhaustive()
    }
}
