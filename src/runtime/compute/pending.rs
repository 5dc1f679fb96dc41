//! The handle of work that has been queued and not waited for.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::faults::Finish;
use crate::Result;
use crate::runtime::queue::WakeRequest;
use crate::runtime::{Accelerator, invalid};

/// Work that is running, from [`Accelerator::submit`] or [`Recording::submit`](crate::Recording::submit).
///
/// [Wait](Self::wait) for it, [poll](Self::is_finished) it, or `.await` it on any executor. Dropping it neither waits
/// nor cancels, and a fault is then only logged.
#[must_use = "only this handle tells whether a kernel faulted"]
pub struct Pending<R> {
    finish: Finish,
    value: Option<R>,
    request: Option<Arc<WakeRequest>>,
    accelerator: Accelerator,
}

impl<R> Pending<R> {
    pub(in crate::runtime) fn new(accelerator: &Accelerator, finish: Finish, value: R) -> Result<Self> {
        accelerator.engine().flush(finish.end)?;
        Ok(Self { finish, value: Some(value), request: None, accelerator: accelerator.clone() })
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn is_finished(&self) -> bool {
        let engine = self.accelerator.engine();
        engine.poll(self.finish.end).unwrap_or(true)
    }

    /// Waits for the work, and returns what its closure returned.
    ///
    /// # Errors
    ///
    /// The first fault of its kernels, a failure of the device, or the passing of the time limit.
    pub fn wait(mut self) -> Result<R> {
        self.outcome()
    }

    fn outcome(&mut self) -> Result<R> {
        self.finish.wait(self.accelerator.engine())?;
        self.value.take().ok_or_else(|| invalid("this handle has already given its result; await it only once"))
    }
}

// The value is never pinned.
impl<R> Unpin for Pending<R> {}

impl<R> Future for Pending<R> {
    type Output = Result<R>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<R>> {
        let Self { finish, request, accelerator, .. } = &mut *self;
        let waited = match request {
            Some(request) => request.outcome(context.waker()),
            None if accelerator.engine().poll(finish.end)? => Some(Ok(())),
            None => {
                *request =
                    Some(accelerator.0.wakers.request(&accelerator.pool().engine, finish.end, context.waker())?);
                None
            }
        };
        waited.map_or(Poll::Pending, |waited| Poll::Ready(waited.and_then(|()| self.outcome())))
    }
}

impl<R> fmt::Debug for Pending<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").field("accelerator", &self.accelerator).finish_non_exhaustive()
    }
}
