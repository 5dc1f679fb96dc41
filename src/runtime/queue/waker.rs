//! Threads that wait for the device on behalf of futures, so that any executor will do.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::task::Waker;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use super::{Engine, MAX_COMPUTE_STREAMS, Ticket};
use crate::fork::Process;
use crate::{Error, ErrorKind, Result};

/// One future's wait. Dropping it withdraws it.
pub(crate) struct WakeRequest(Mutex<Progress>);

enum Progress {
    Waiting(Waker),
    Ended(Result<()>),
}

impl WakeRequest {
    /// How the wait ended. If it has not, `waker` is woken when it does.
    pub(crate) fn outcome(&self, waker: &Waker) -> Option<Result<()>> {
        match &mut *self.0.lock() {
            Progress::Waiting(known) => {
                known.clone_from(waker);
                None
            }
            Progress::Ended(outcome) => Some(outcome.clone()),
        }
    }
}

/// A thread for each stream that has been awaited.
#[derive(Default)]
pub(crate) struct Wakers {
    threads: Mutex<[Option<Waiter>; MAX_COMPUTE_STREAMS]>,
    closing: Arc<AtomicBool>,
}

struct Waiter {
    requests: mpsc::Sender<(Ticket, Weak<WakeRequest>)>,
    thread: JoinHandle<()>,
    process: Process,
}

impl Wakers {
    pub(crate) fn request(&self, engine: &Arc<Engine>, ticket: Ticket, waker: &Waker) -> Result<Arc<WakeRequest>> {
        let request = Arc::new(WakeRequest(Mutex::new(Progress::Waiting(waker.clone()))));
        let mut threads = self.threads.lock();
        let slot = &mut threads[ticket.stream().index()];
        // A waker that panics ends the thread, and then the send fails.
        if slot.as_ref().is_none_or(|waiter| waiter.requests.send((ticket, Arc::downgrade(&request))).is_err()) {
            let (requests, received) = mpsc::channel();
            let first = (ticket, Arc::downgrade(&request));
            let (engine, closing) = (engine.clone(), self.closing.clone());
            let serve = move || std::iter::once(first).chain(received).for_each(|next| serve(&engine, &closing, next));
            let thread = thread::Builder::new().name("zehat-waker".to_owned()).spawn(serve).map_err(|error| {
                let message = format!("cannot start a thread to await the device ({error}); use `Pending::wait`");
                Error::new(ErrorKind::OutOfMemory, message)
            })?;
            *slot = Some(Waiter { requests, thread, process: Process::current() });
        }
        Ok(request)
    }
}

fn serve(engine: &Engine, closing: &AtomicBool, (ticket, request): (Ticket, Weak<WakeRequest>)) {
    let outcome = engine.wait_while(ticket, || request.strong_count() > 0 && !closing.load(Ordering::Relaxed));
    let Some(request) = request.upgrade() else { return };
    let previous = std::mem::replace(&mut *request.0.lock(), Progress::Ended(outcome));
    if let Progress::Waiting(waker) = previous {
        waker.wake();
    }
}

impl Drop for Wakers {
    /// Joins the threads, so that none is left to call the driver while the process exits.
    fn drop(&mut self) {
        self.closing.store(true, Ordering::Relaxed);
        for Waiter { requests, thread, process } in self.threads.get_mut().iter_mut().filter_map(Option::take) {
            if !process.is_current() {
                std::mem::forget((requests, thread));
                continue;
            }
            drop(requests);
            // A task that is run or dropped by its waker may hold the last accelerator.
            if thread.thread().id() != thread::current().id() {
                let _ = thread.join();
            }
        }
    }
}
