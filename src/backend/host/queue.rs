//! A thread that runs commands in order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;
use std::{ptr, slice, thread};

use super::memory::address;
use super::{Event, Executor, HostLaunch, STACK_BYTES, Shared};
use crate::backend::{Command, EventHandle, Queue, Span};
use crate::{Error, ErrorKind, Result};

enum Job<E: Executor> {
    Launch(Arc<E::Kernel>, HostLaunch),
    Copy { from: Span, to: Span },
    Fill { to: Span, pattern: [u8; 16] },
    Wait(Arc<Event>),
    Nothing,
}

/// A job, and the event that follows it.
type Entry<E> = (Job<E>, Option<Arc<Event>>);

/// Dropping it lets the thread finish its work and end.
pub(super) struct HostQueue<E: Executor> {
    shared: Arc<Shared<E>>,
    entries: Sender<Entry<E>>,
}

impl<E: Executor> HostQueue<E> {
    pub(super) fn start(shared: Arc<Shared<E>>) -> Result<Self> {
        let (entries, received) = channel();
        let for_thread = shared.clone();
        let builder = thread::Builder::new().name("zehat-queue".to_owned()).stack_size(STACK_BYTES);
        builder.spawn(move || work(&for_thread, received)).map_err(|error| {
            Error::new(ErrorKind::Driver, format!("cannot start a queue's thread: {error}; use fewer threads at once"))
        })?;
        Ok(Self { shared, entries })
    }

    fn job(&self, command: &Command<'_>) -> Job<E> {
        match *command {
            Command::Launch(ref dispatch) => {
                let kernel =
                    self.shared.kernels.read().get(dispatch.kernel.raw() as usize).expect("a live kernel").clone();
                Job::Launch(kernel, HostLaunch::new(dispatch))
            }
            Command::Copy { from, to } => Job::Copy { from, to },
            Command::Fill { to, pattern } => {
                Job::Fill { to, pattern: std::array::from_fn(|at| pattern[at % pattern.len()]) }
            }
        }
    }

    fn send(&self, job: Job<E>, event: Option<Arc<Event>>) -> Result<()> {
        let message = "a queue's thread has stopped; make a new accelerator";
        self.entries.send((job, event)).map_err(|_| Error::new(ErrorKind::DeviceLost, message))
    }

    fn send_with_event(&self, job: Job<E>) -> Result<EventHandle> {
        let event = Arc::new(Event::default());
        self.send(job, Some(event.clone()))?;
        Ok(event.into_handle())
    }
}

impl<E: Executor> Queue for HostQueue<E> {
    unsafe fn submit(&mut self, command: &Command<'_>) -> Result<()> {
        self.send(self.job(command), None)
    }

    unsafe fn submit_timed(&mut self, command: &Command<'_>) -> Result<EventHandle> {
        self.send_with_event(self.job(command))
    }

    fn signal(&mut self) -> Result<EventHandle> {
        self.send_with_event(Job::Nothing)
    }

    unsafe fn wait_for(&mut self, event: EventHandle) -> Result<()> {
        // SAFETY: the caller gives a live event.
        self.send(Job::Wait(unsafe { Event::get(event) }), None)
    }
}

fn work<E: Executor>(shared: &Shared<E>, entries: Receiver<Entry<E>>) {
    let now = || shared.opened.elapsed().as_nanos() as u64;
    // The error of a launch that had no fault slot waits here for the next event.
    let mut unreported = Ok(());
    for (job, event) in entries {
        let start = now();
        // SAFETY: whoever submitted the job keeps its memory valid, and to itself, until it has run.
        unreported = unreported.and(unsafe { run(&shared.executor, job) });
        if let Some(event) = event {
            event.complete(std::mem::replace(&mut unreported, Ok(())).map(|()| start..now()));
        }
    }
}

/// # Safety
///
/// As for [`Queue::submit`].
unsafe fn run<E: Executor>(executor: &E, job: Job<E>) -> Result<()> {
    match job {
        Job::Launch(_, launch) if launch.is_cancelled() => {}
        Job::Launch(kernel, launch) => {
            // SAFETY: the caller's promise covers the launch's buffers.
            let outcome = catch_unwind(AssertUnwindSafe(|| unsafe { executor.run(&kernel, &launch) }));
            let message = "running a kernel panicked; the panic's message on standard error says why";
            let outcome = outcome.unwrap_or_else(|_| Err(Error::new(ErrorKind::Driver, message)));
            match (outcome, &launch.faults) {
                (Err(error), Some(faults)) => faults.raise(error),
                (outcome, _) => return outcome,
            }
        }
        // SAFETY: both spans are valid, of one size, and apart.
        Job::Copy { from, to } => unsafe { ptr::copy_nonoverlapping(address(from), address(to), to.bytes) },
        Job::Fill { to, pattern } => {
            // SAFETY: the span is valid, initialised since its allocation, and not in use elsewhere.
            let (runs, rest) = unsafe { slice::from_raw_parts_mut(address(to), to.bytes) }.as_chunks_mut();
            runs.fill(pattern);
            rest.copy_from_slice(&pattern[..rest.len()]);
        }
        Job::Wait(event) => while event.wait(Duration::from_secs(3600)).is_none() {},
        Job::Nothing => {}
    }
    Ok(())
}
