//! What a compute needs besides its stream. Each stream keeps these for the next compute, which so allocates nothing.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::ComputeContext;
use super::context::Destination;
use super::faults::{Faults, Finish};
use crate::Result;
use crate::runtime::Accelerator;
use crate::runtime::kernels::Workspace;
use crate::runtime::queue::{EnteredStream, MAX_COMPUTE_STREAMS};

/// With so many unfinished computes on a stream that may fault, the next one waits for the oldest.
const MAX_UNSETTLED: usize = 64;

#[derive(Default)]
pub(in crate::runtime) struct Lanes([Lane; MAX_COMPUTE_STREAMS]);

impl Lanes {
    pub(in crate::runtime) fn forget_dropped_kernels(&self) {
        self.0.iter().for_each(|lane| lane.0.lock().workspaces.iter_mut().for_each(Workspace::forget_dropped));
    }

    /// Writes out what has been printed by the finished computes that nobody has waited for.
    pub(in crate::runtime) fn settle_prints(&self) -> Result<()> {
        self.0.iter().try_for_each(|lane| lane.0.lock().faults.iter().try_for_each(|faults| faults.settle_prints()))
    }
}

/// Aligned so that threads on different streams share no cache line.
#[derive(Default)]
#[repr(align(128))]
struct Lane(Mutex<Spares>);

#[derive(Default)]
struct Spares {
    workspaces: Vec<Workspace>,
    /// Those that are ready first, then the others in the order of their runs.
    faults: VecDeque<Arc<Faults>>,
}

/// Gives all of it back when it is dropped, by a panic too.
struct Loan<'a> {
    lane: &'a Lane,
    stream: EnteredStream<'a>,
    workspace: Option<Workspace>,
    faults: Option<Arc<Faults>>,
}

impl<'a> Loan<'a> {
    fn take(accelerator: &'a Accelerator) -> Result<Self> {
        let engine = accelerator.engine();
        engine.check()?;
        let stream = engine.enter_stream();
        let lane = &accelerator.0.lanes.0[stream.id().index()];
        let mut spares = lane.0.lock();
        let busy = match spares.faults.front().and_then(|faults| faults.unsettled()) {
            Some(end) => spares.faults.len() < MAX_UNSETTLED && !engine.poll(end)?,
            None => false,
        };
        let faults = if busy { None } else { spares.faults.pop_front() };
        Ok(Self { lane, stream, workspace: spares.workspaces.pop(), faults })
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let unsettled = self.faults.as_ref().is_some_and(|faults| faults.unsettled().is_some());
        let mut spares = self.lane.0.lock();
        spares.workspaces.extend(self.workspace.take());
        match self.faults.take() {
            Some(faults) if unsettled => spares.faults.push_back(faults),
            Some(faults) => spares.faults.push_front(faults),
            None => {}
        }
    }
}

/// Runs the closure of a compute, and returns its result with the end of the work that it queued.
pub(in crate::runtime) fn start<R>(
    accelerator: &Accelerator,
    body: impl FnOnce(&mut ComputeContext<'_>) -> R,
) -> Result<(R, Finish)> {
    let mut loan = Loan::take(accelerator)?;
    let stream = loan.stream.id();
    let faults = match &mut loan.faults {
        Some(faults) => &*faults,
        none => none.insert(Faults::new(accelerator)?),
    };
    let run = faults.begin(stream)?;
    let workspace = loan.workspace.get_or_insert_default();
    let mut context = ComputeContext::new(accelerator, workspace, faults, Destination::Stream(stream));
    let value = run.around(|| body(&mut context));
    Ok((value, run.finish(context.last_ticket())?))
}
