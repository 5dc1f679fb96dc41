//! An open driver and its streams: what has been queued, what has finished, and what must wait for what.

mod engine;
mod stream;
mod uses;
mod waker;

pub(crate) use engine::{Abandoned, Engine, EnteredStream};
pub(crate) use stream::{Activity, OpenStream, StreamId, Ticket};
pub(crate) use uses::Uses;
pub(crate) use waker::{WakeRequest, Wakers};

/// The most streams that run kernels.
pub(crate) const MAX_COMPUTE_STREAMS: usize = 8;
/// Those, and one for each direction of transfer.
const STREAMS: usize = MAX_COMPUTE_STREAMS + 2;
