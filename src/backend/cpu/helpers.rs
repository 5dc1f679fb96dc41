//! The threads that join a queue's own for a launch.
//!
//! They are not rayon's global ones, all of which may be waiting for that launch. Nor does a launch wait for one that
//! has not started on it, since that may be busy with another stream's kernel, or stuck in one that never ends.

use std::any::Any;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock};
use std::{mem, thread};

use parking_lot::{Mutex, RwLock};
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::backend::host::STACK_BYTES;
use crate::fork::Process;

type Work<'a> = &'a (dyn Fn() + Sync);

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

fn pool() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<(Process, Option<ThreadPool>)> = OnceLock::new();
    let start = || {
        let count = NonZero::new(cores() - 1)?.get();
        let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
        let builder = builder.thread_name(|index| format!("zehat-cpu-{index}"));
        builder.build().inspect_err(|error| log::warn!("kernels will run on one thread: {error}")).ok()
    };
    let (process, pool) = POOL.get_or_init(|| (Process::current(), start()));
    pool.as_ref().filter(|_| process.is_current())
}

pub(super) fn count() -> usize {
    pool().map_or(0, ThreadPool::current_num_threads)
}

struct Offer {
    /// Whoever works holds it for reading. It is `None` once the offer is withdrawn.
    work: RwLock<Option<Work<'static>>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Offer {
    fn take_up(&self) {
        if let Some(work) = *self.work.read()
            && let Err(panic) = catch_unwind(AssertUnwindSafe(work))
        {
            *self.panic.lock() = Some(panic);
        }
    }
}

/// Runs `work` on this thread, and on those of up to `helpers` others that get to it before this one is done.
pub(super) fn share(helpers: usize, work: Work<'_>) {
    let Some(pool) = pool().filter(|_| helpers > 0) else { return work() };
    // SAFETY: the offer is withdrawn below, which waits for all who use it, and nothing before that unwinds.
    let work = unsafe { mem::transmute::<Work<'_>, Work<'static>>(work) };
    let offer = Arc::new(Offer { work: RwLock::new(Some(work)), panic: Mutex::new(None) });
    for _ in 0..helpers {
        let offer = offer.clone();
        pool.spawn(move || offer.take_up());
    }
    offer.take_up();
    *offer.work.write() = None;
    if let Some(panic) = offer.panic.lock().take() {
        resume_unwind(panic);
    }
}
