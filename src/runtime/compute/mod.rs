//! Queues the work of a compute on a stream, or into a recording.

mod context;
mod faults;
mod lane;
mod pending;
mod prints;
mod recorder;
mod recording;
mod scratch;
mod work;

pub use context::ComputeContext;
pub(super) use faults::check_running_computes;
pub(super) use lane::{Lanes, start};
pub use pending::Pending;
pub use recording::Recording;
pub(super) use work::{copy_at_once, require_same_length};
