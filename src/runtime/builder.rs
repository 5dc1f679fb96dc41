//! The settings of an accelerator.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::kernels::{Dump, Kernels};
use super::memory::Pool;
use super::profile::Profiler;
use super::queue::{Engine, MAX_COMPUTE_STREAMS};
use super::{Accelerator, Device, Placement, device};
use crate::backend::{Backend, registry};
use crate::tuning::Tuning;
use crate::{Error, ErrorKind, Result, settings};

const DEFAULT_STREAMS: usize = 4;
const MAX_DEFAULT_CACHE: u64 = 4 << 30;

const PLACEMENTS: &[(&str, Placement)] = &[
    ("automatic", Placement::Automatic),
    ("shared", Placement::Shared),
    ("device", Placement::Device),
    ("host", Placement::Host),
];
const SWITCH: &[(&str, bool)] =
    &[("1", true), ("on", true), ("true", true), ("0", false), ("off", false), ("false", false)];

type Predicate<'a> = Box<dyn FnMut(&Device) -> bool + 'a>;

/// Makes an [`Accelerator`]. What is not set here comes from the `ZEHAT_*` variable that each method names.
///
/// In variables, letter case and stray spaces do not matter, and an empty value means unset.
///
/// ```no_run
/// use std::time::Duration;
///
/// let acc = zehat::Accelerator::builder().device("level-zero").time_limit(Duration::from_secs(30)).build()?;
/// # Ok::<(), zehat::Error>(())
/// ```
#[derive(Default)]
#[must_use = "a builder does nothing until `build`"]
pub struct Builder<'a> {
    device: Option<String>,
    predicate: Option<Predicate<'a>>,
    backend: Option<Arc<dyn Backend>>,
    streams: Option<usize>,
    time_limit: Option<Duration>,
    cache_limit: Option<u64>,
    placement: Option<Placement>,
    dump: Option<PathBuf>,
    profile: Option<bool>,
    trace: Option<PathBuf>,
    tuning: Option<PathBuf>,
}

impl<'a> Builder<'a> {
    /// Uses the best device of a backend, as `opencl`, or one by its [id](Device::id), as `opencl:1`. `ZEHAT_DEVICE`.
    pub fn device(self, id: &str) -> Self {
        Self { device: Some(id.trim().to_lowercase()), ..self }
    }

    /// Uses the device of `ZEHAT_DEVICE` if `predicate` accepts it, and otherwise the best one that it accepts.
    pub fn select(self, predicate: impl FnMut(&Device) -> bool + 'a) -> Self {
        Self { predicate: Some(Box::new(predicate)), ..self }
    }

    /// Chooses among this backend's devices only, whatever `ZEHAT_DEVICE` says. It need not be registered.
    pub fn backend(self, backend: impl Backend) -> Self {
        Self { backend: Some(Arc::new(backend)), ..self }
    }

    /// How many computes can run side by side: 1 to 8, and 4 by default. `ZEHAT_STREAMS`.
    pub fn streams(self, count: usize) -> Self {
        Self { streams: Some(count), ..self }
    }

    /// Ends a longer wait for the device with [`ErrorKind::Timeout`]. There is none by default. `ZEHAT_TIME_LIMIT`.
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// The most bytes of freed memory to keep for reuse: by default a quarter of the device's, up to 4 GiB.
    /// `ZEHAT_CACHE_LIMIT`.
    pub fn cache_limit(self, bytes: u64) -> Self {
        Self { cache_limit: Some(bytes), ..self }
    }

    /// What [`Placement::Automatic`] stands for. `ZEHAT_PLACEMENT`.
    pub fn placement(self, placement: Placement) -> Self {
        Self { placement: Some(placement), ..self }
    }

    /// Writes each compiled kernel into a folder, which is made if need be. `ZEHAT_DUMP`.
    pub fn dump(self, folder: impl Into<PathBuf>) -> Self {
        Self { dump: Some(folder.into()), ..self }
    }

    /// Times each kernel and transfer on the device, for [`Accelerator::take_profile`]. `ZEHAT_PROFILE`, which also
    /// prints a table on standard error once the accelerator and its buffers are dropped.
    pub fn profile(self, enabled: bool) -> Self {
        Self { profile: Some(enabled), ..self }
    }

    /// Profiles, and writes a trace that Perfetto opens to a file as the work finishes. `ZEHAT_TRACE`.
    pub fn trace(self, file: impl Into<PathBuf>) -> Self {
        Self { trace: Some(file.into()), ..self }
    }

    /// The folder of the [tuner](crate::ops::Tuner)'s files: by default `zehat` in the user's cache. `ZEHAT_TUNING`.
    pub fn tuning(self, folder: impl Into<PathBuf>) -> Self {
        Self { tuning: Some(folder.into()), ..self }
    }

    /// Chooses the device and opens it.
    ///
    /// # Errors
    ///
    /// If a setting is bad, if no device fits, or if the driver fails. A device that was asked for is never replaced
    /// by another.
    pub fn build(mut self) -> Result<Accelerator> {
        let streams = self.stream_count()?;
        let time_limit = or_variable(self.time_limit, || settings::duration("ZEHAT_TIME_LIMIT"))?;
        let cache_limit = or_variable(self.cache_limit, || settings::bytes("ZEHAT_CACHE_LIMIT"))?;
        let placement = or_variable(self.placement, || settings::choice("ZEHAT_PLACEMENT", PLACEMENTS))?;
        let profile = or_variable(self.profile, || settings::choice("ZEHAT_PROFILE", SWITCH))?.unwrap_or(false);
        let trace = self.trace.take().or_else(|| settings::path("ZEHAT_TRACE"));
        let dump = self.dump.take().or_else(|| settings::path("ZEHAT_DUMP")).map(Dump::new).transpose()?;

        let device = self.choose_device()?;
        log::info!("using {device}");
        let memory = placement.unwrap_or_default().memory_on(&device)?;
        let cache_limit = cache_limit.unwrap_or((device.memory_bytes() / 4).min(MAX_DEFAULT_CACHE));
        let prints = profile && self.profile.is_none();
        let profiler = (profile || trace.is_some()).then(|| Profiler::new(&device, prints, trace.as_deref()));
        let tuning = Tuning::new(self.tuning.or_else(|| settings::path("ZEHAT_TUNING")), device.backend(), &device);
        let engine = Engine::new(device, streams, time_limit, profiler.transpose()?)?;
        Ok(Accelerator::from_parts(Pool::new(Arc::new(engine), cache_limit), Kernels::new(dump), memory, tuning))
    }

    fn stream_count(&self) -> Result<usize> {
        let good = format!("a number from 1 to {MAX_COMPUTE_STREAMS}");
        let in_range = |count: &usize| (1..=MAX_COMPUTE_STREAMS).contains(count);
        match (self.streams, settings::text("ZEHAT_STREAMS")) {
            (Some(count), _) if in_range(&count) => Ok(count),
            (Some(count), _) => {
                Err(Error::new(ErrorKind::Config, format!("{count} streams were asked for; give {good}")))
            }
            (None, Some(text)) => {
                text.parse().ok().filter(in_range).ok_or_else(|| settings::bad_value("ZEHAT_STREAMS", &text, &good))
            }
            (None, None) => Ok(DEFAULT_STREAMS),
        }
    }

    fn choose_device(&mut self) -> Result<Device> {
        let (backends, variable) = match self.backend.take() {
            Some(backend) => (vec![backend], None),
            None => (registry::backends()?, settings::text("ZEHAT_DEVICE")),
        };
        let mut accepts = self.predicate.take().unwrap_or_else(|| Box::new(|_| true));
        if let Some(id) = &self.device {
            let device = device::named(&backends, id, "the device asked for")?;
            if accepts(&device) {
                return Ok(device);
            }
            let message = format!("the predicate of `select` refuses {device}; name another device, or none");
            return Err(Error::new(ErrorKind::NoDevice, message));
        }
        let preferred = variable.map(|id| device::named(&backends, &id, "ZEHAT_DEVICE")).transpose()?;
        preferred.filter(|device| accepts(device)).map_or_else(|| device::best(&backends, &mut accepts), Ok)
    }
}

fn or_variable<T>(set: Option<T>, variable: impl FnOnce() -> Result<Option<T>>) -> Result<Option<T>> {
    if set.is_some() { Ok(set) } else { variable() }
}

impl fmt::Debug for Builder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("device", &self.device).finish_non_exhaustive()
    }
}
