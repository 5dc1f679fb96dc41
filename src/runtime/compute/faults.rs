//! Where the kernels of a compute report a fault, and how it reaches whoever waits for that compute.
//!
//! One [`Faults`] serves many runs, one after another. A run's record is read only if one of its kernels kept a check
//! or prints. What they print is written out whenever the host looks for faults.

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use parking_lot::Mutex;
use zehat_compiler::{FAULT_RECORD_WORDS, Prints};

use super::prints::PrintLog;
use crate::backend::{FaultSlot, Format, MemoryKind, Span};
use crate::runtime::Accelerator;
use crate::runtime::kernels::Kernels;
use crate::runtime::launch::Owner;
use crate::runtime::memory::{Block, FirstUse, Pool, Storage};
use crate::runtime::queue::{Activity, Engine, StreamId, Ticket};
use crate::{Error, Result};

const RECORD_BYTES: usize = FAULT_RECORD_WORDS * 4;

/// While a run is open only its thread uses the atomics, and afterwards only the holder of the lock.
pub(super) struct Faults {
    /// The run's fault, once it is known. The host backends put it there themselves.
    pub(super) slot: Arc<FaultSlot>,
    /// What lowered kernels write.
    record: Option<Block>,
    /// Where the host reads it, if it cannot read the record itself.
    copy: Option<Block>,
    /// The point after which the host can see any fault that it has not looked for yet, or zero.
    unseen: AtomicU64,
    copy_is_stale: AtomicBool,
    last_launch: AtomicU64,
    ended: Mutex<Ended>,
    /// Of the kernels that must stay known: see [`Self::keep`].
    owners: Mutex<Vec<(Owner, Kept)>>,
    /// Only once a lowered kernel that prints has been queued.
    prints: Mutex<Option<PrintLog>>,
    kernels: Arc<Kernels>,
    pool: Arc<Pool>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kept {
    /// Until the host has looked for the faults so far.
    UntilSeen,
    /// For as long as the faults, which outlast a recording and its replays.
    Always,
}

#[derive(Default)]
struct Ended {
    /// The end of the last run if its outcome is not known yet, and whether anybody will ask for it.
    unsettled: Option<(Ticket, bool)>,
    /// The faults of earlier runs that have not been asked for yet.
    unclaimed: Vec<(Ticket, Error)>,
    /// Whether the record is known to be zero.
    clean: bool,
}

impl Faults {
    pub(super) fn new(accelerator: &Accelerator) -> Result<Arc<Self>> {
        let (pool, device) = (accelerator.pool(), accelerator.device());
        let block = |kind, first| pool.take(RECORD_BYTES, kind, first).map(Some);
        let (record, copy) = match device.format() {
            Format::Host => (None, None),
            _ if device.prefers_shared_memory() => (block(MemoryKind::Shared, FirstUse::Host)?, None),
            _ => (block(MemoryKind::Device, FirstUse::Device)?, block(MemoryKind::Host, FirstUse::Host)?),
        };
        let (slot, unseen, copy_is_stale, last_launch, ended, owners, prints) = Default::default();
        let (kernels, pool) = (accelerator.0.kernels.clone(), pool.clone());
        Ok(Arc::new(Self {
            slot,
            record,
            copy,
            unseen,
            copy_is_stale,
            last_launch,
            ended,
            owners,
            prints,
            kernels,
            pool,
        }))
    }

    #[inline]
    pub(super) fn record(&self) -> Option<Span> {
        self.record.as_ref().map(|record| record.span(0, RECORD_BYTES))
    }

    /// Keeps a kernel that may be dropped, since only it can explain its fault record.
    #[cold]
    pub(super) fn keep(&self, owner: Owner, kept: Kept) {
        let mut owners = self.owners.lock();
        if !owners.iter().any(|(known, _)| Arc::ptr_eq(known, &owner)) {
            owners.push((owner, kept));
        }
    }

    /// The memory that a dispatch prints into, and the number of that dispatch.
    #[cold]
    pub(super) fn print_log(&self, prints: &Arc<Prints>, is_recorded: bool) -> Result<(Arc<Storage>, u32)> {
        Ok(match &mut *self.prints.lock() {
            Some(log) => log.admit(prints),
            none => none.insert(PrintLog::new(&self.pool, is_recorded)?).admit(prints),
        })
    }

    pub(super) fn has_print_log(&self) -> bool {
        self.prints.lock().is_some()
    }

    fn flush_prints(&self) -> Result<()> {
        let mut log = self.prints.lock();
        log.as_mut().map_or(Ok(()), PrintLog::flush)?;
        log.take_if(|log| !log.is_recorded);
        Ok(())
    }

    /// Writes out what the last run printed, if that has finished and nobody has waited for it.
    pub(super) fn settle_prints(&self) -> Result<()> {
        let mut ended = self.ended.lock();
        let has_finished = ended.unsettled.is_some_and(|(end, _)| self.engine().has_reached(end));
        if has_finished && self.has_print_log() { self.settle(&mut ended) } else { Ok(()) }
    }

    fn engine(&self) -> &Engine {
        &self.pool.engine
    }

    /// The end of the last run, if a new one would have to wait for it.
    pub(super) fn unsettled(&self) -> Option<Ticket> {
        self.ended.lock().unsettled.map(|(end, _)| end)
    }

    /// Opens a run on a stream. The caller sees to it that there is only one at a time.
    pub(super) fn begin(self: &Arc<Self>, stream: StreamId) -> Result<OpenRun<'_>> {
        let mut ended = self.ended.lock();
        self.settle(&mut ended)?;
        if !ended.clean {
            self.reset(stream)?;
            ended.clean = true;
        }
        self.record.iter().try_for_each(|record| self.engine().order(stream, record.uses(), true))?;
        Ok(OpenRun(self))
    }

    fn reset(&self, stream: StreamId) -> Result<()> {
        for block in self.record.iter().chain(&self.copy) {
            if block.kind() == MemoryKind::Device {
                // SAFETY: no run is open, and the block is that large.
                unsafe { block.zero(0, RECORD_BYTES, stream, Activity::FaultReset) }?;
            } else {
                block.wait_idle()?;
                // SAFETY: the block is idle and that large.
                unsafe { block.host(0).write_bytes(0, RECORD_BYTES) };
            }
        }
        self.slot.clear();
        Ok(())
    }

    /// Notes that the open run has queued kernels up to `ticket`.
    #[inline]
    pub(super) fn note_launch(&self, ticket: Ticket, may_fault_or_print: bool) {
        self.last_launch.store(ticket.to_bits(), Relaxed);
        if let Some(record) = &self.record {
            record.uses().note(ticket, true);
        }
        if may_fault_or_print {
            self.unseen.store(ticket.to_bits(), Relaxed);
            self.copy_is_stale.store(true, Relaxed);
        }
    }

    /// Queues what the host needs to see the faults so far, and returns the point after that.
    fn fetch(&self) -> Result<Option<Ticket>> {
        let mut ticket = Ticket::from_bits(self.unseen.load(Relaxed));
        if ticket == Ticket::default() {
            return Ok(None);
        }
        if let (Some(record), Some(copy), true) = (&self.record, &self.copy, self.copy_is_stale.load(Relaxed)) {
            // SAFETY: both blocks are ours and that large, and only queued kernels write the record.
            ticket = unsafe { copy.copy_from(0, (record, 0), RECORD_BYTES, ticket.stream(), Activity::FaultRead) }?;
            self.unseen.store(ticket.to_bits(), Relaxed);
            self.copy_is_stale.store(false, Relaxed);
        }
        Ok(Some(ticket))
    }

    /// Waits for the kernels that may have faulted, and returns the run's fault.
    fn look(&self) -> Result<Option<Error>> {
        if let Some(ticket) = self.fetch()? {
            self.engine().wait(ticket)?;
            if let Some(block) = self.copy.as_ref().or(self.record.as_ref()) {
                self.flush_prints()?;
                block.wait_idle()?;
                // SAFETY: the block is idle, aligned and that large.
                let words = unsafe { block.host(0).cast::<[u32; FAULT_RECORD_WORDS]>().read() };
                self.kernels.fault(&words).into_iter().for_each(|error| self.slot.raise(error));
                self.owners.lock().retain(|(_, kept)| *kept == Kept::Always);
            }
            self.unseen.store(0, Relaxed);
        }
        Ok(if self.slot.is_raised() { self.slot.error() } else { None })
    }

    /// Learns the outcome of the last run, and keeps it for whoever will ask.
    fn settle(&self, ended: &mut Ended) -> Result<()> {
        let Some((end, wanted)) = ended.unsettled else { return Ok(()) };
        let fault = self.look()?;
        (ended.unsettled, ended.clean) = (None, fault.is_none());
        if let Some(fault) = fault {
            // Cancelled kernels look at the slot when their turn comes, so it must outlast them.
            self.engine().wait(end).inspect_err(|_| ended.unsettled = Some((end, wanted)))?;
            if wanted { ended.unclaimed.push((end, fault)) } else { report_unwanted(&fault) }
        }
        Ok(())
    }

    /// Whether the open run may yet turn out to have a fault.
    fn is_in_doubt(&self) -> bool {
        self.unseen.load(Relaxed) != 0 || self.slot.is_raised()
    }
}

impl Drop for Faults {
    fn drop(&mut self) {
        if self.unsettled().is_some_and(|end| self.engine().has_reached(end) || self.has_print_log()) {
            self.engine().clean_up(self.settle(&mut self.ended.lock()));
        }
    }
}

fn report_unwanted(fault: &Error) {
    log::error!("a compute that nobody waited for has failed: {fault}");
}

/// A run whose work is still being queued. If it is dropped, a fault of the run is only logged.
pub(super) struct OpenRun<'a>(&'a Arc<Faults>);

struct Frame {
    faults: *const Faults,
    outer: *const Frame,
}

thread_local! {
    /// The innermost compute whose closure this thread is in.
    static RUNNING: Cell<*const Frame> = const { Cell::new(ptr::null()) };
}

/// Fails if a compute whose closure this thread is in has faulted. It waits for the kernels that may have.
pub(in crate::runtime) fn check_running_computes() -> Result<()> {
    let mut next = RUNNING.get();
    // SAFETY: a frame is in the list only while `OpenRun::around` keeps it and its faults alive, further up this stack.
    while let Some((frame, faults)) = unsafe { next.as_ref().map(|frame| (frame, &*frame.faults)) } {
        faults.look()?.map_or(Ok(()), Err)?;
        next = frame.outer;
    }
    Ok(())
}

impl OpenRun<'_> {
    /// Runs `body` so that the reads inside it return this run's fault.
    pub(super) fn around<R>(&self, body: impl FnOnce() -> R) -> R {
        struct Leave(*const Frame);
        impl Drop for Leave {
            fn drop(&mut self) {
                RUNNING.set(self.0);
            }
        }
        let frame = Frame { faults: Arc::as_ptr(self.0), outer: RUNNING.get() };
        let _leave = Leave(RUNNING.replace(&frame));
        body()
    }

    /// Ends the run, whose last command is at `last`.
    pub(super) fn finish(self, last: Ticket) -> Result<Finish> {
        let faults = self.0;
        let fetched = faults.fetch()?.filter(|fetched| fetched.position() > last.position());
        let end = fetched.unwrap_or(last);
        std::mem::forget(self);
        let in_doubt = faults.is_in_doubt();
        if in_doubt {
            faults.ended.lock().unsettled = Some((end, true));
        }
        Ok(Finish { end, faults: in_doubt.then(|| faults.clone()) })
    }
}

impl Drop for OpenRun<'_> {
    fn drop(&mut self) {
        if self.0.is_in_doubt() {
            let last = Ticket::from_bits(self.0.last_launch.load(Relaxed));
            self.0.ended.lock().unsettled = Some((last, false));
        }
    }
}

/// The right to the outcome of a run that has been queued.
pub(in crate::runtime) struct Finish {
    pub(super) end: Ticket,
    faults: Option<Arc<Faults>>,
}

impl Finish {
    pub(in crate::runtime) fn wait(&mut self, engine: &Engine) -> Result<()> {
        engine.wait(self.end)?;
        let Some(faults) = &self.faults else { return Ok(()) };
        let mut ended = faults.ended.lock();
        if ended.unsettled.is_some_and(|(end, _)| end == self.end) {
            faults.settle(&mut ended)?;
        }
        let fault = ended.claim(self.end);
        drop(ended);
        self.faults = None;
        fault.map_or(Ok(()), Err)
    }
}

impl Drop for Finish {
    fn drop(&mut self) {
        let Some(faults) = &self.faults else { return };
        let mut ended = faults.ended.lock();
        match &mut ended.unsettled {
            Some((end, wanted)) if *end == self.end => *wanted = false,
            _ => ended.claim(self.end).iter().for_each(report_unwanted),
        }
    }
}

impl Ended {
    fn claim(&mut self, run: Ticket) -> Option<Error> {
        let index = self.unclaimed.iter().position(|(end, _)| *end == run)?;
        Some(self.unclaimed.swap_remove(index).1)
    }
}
