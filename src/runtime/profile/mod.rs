//! The device's time for each kernel and transfer.

mod summary;
mod trace;

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
pub use summary::{Profile, ProfileEntry};
use trace::TraceFile;

use super::Device;
use super::queue::StreamId;
use crate::Result;

/// One command that has run.
#[derive(Clone, Debug)]
struct Event {
    name: Arc<str>,
    stream: StreamId,
    bytes: u64,
    /// In nanoseconds from about when the accelerator was made.
    time: Range<u64>,
}

pub(super) struct Profiler {
    /// Whether to print what nobody has taken when it is dropped.
    prints: bool,
    started: Instant,
    state: Mutex<State>,
}

struct State {
    profile: Profile,
    /// The device's clock at `started`, or a little before.
    origin: Option<u64>,
    trace: Option<TraceFile>,
}

impl Profiler {
    pub(super) fn new(device: &Device, prints: bool, trace: Option<&Path>) -> Result<Self> {
        let profile = Profile::new(device.to_string());
        let trace = trace.map(|path| TraceFile::join(path, &device.to_string())).transpose()?;
        Ok(Self { prints, started: Instant::now(), state: Mutex::new(State { profile, origin: None, trace }) })
    }

    /// Takes the name, the bytes and the times, if the driver has them, of commands that have finished.
    pub(super) fn add(&self, stream: StreamId, commands: impl Iterator<Item = (Arc<str>, u64, Option<Range<u64>>)>) {
        let State { profile, origin, trace } = &mut *self.state.lock();
        let commands: Vec<_> = commands.collect();
        let latest = commands.iter().filter_map(|(_, _, time)| Some(time.as_ref()?.end)).max();
        *origin = origin.or_else(|| Some(latest?.saturating_sub(self.started.elapsed().as_nanos() as u64)));
        let since_origin = |time: u64| time.saturating_sub(origin.unwrap_or(0));
        let event = |(name, bytes, time): (_, _, Option<Range<u64>>)| {
            let time = time.map_or(0..0, |time| since_origin(time.start)..since_origin(time.end.max(time.start)));
            Event { name, stream, bytes, time }
        };
        let events: Vec<_> = commands.into_iter().map(event).collect();
        if let Some(Err(error)) = trace.as_mut().filter(|_| !events.is_empty()).map(|trace| trace.append(&events)) {
            log::warn!("the trace stops here: {error}");
            *trace = None;
        }
        events.into_iter().for_each(|event| profile.add(event));
    }

    pub(super) fn take(&self) -> Profile {
        self.state.lock().profile.take()
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        let profile = self.take();
        if self.prints && !profile.entries().is_empty() {
            let _ = write!(std::io::stderr(), "{profile}");
        }
    }
}
