//! Finding devices, and choosing one.

use std::fmt::{self, Write};
use std::ops::Deref;
use std::sync::Arc;

use crate::backend::registry::Role;
use crate::backend::{Backend, DeviceInfo, DeviceKind, Driver, Format, registry};
use crate::{Error, ErrorKind, Result};

/// One device of one backend. Its name, limits and features are those of the [`DeviceInfo`] that it derefs to.
#[derive(Clone)]
pub struct Device {
    backend: Arc<dyn Backend>,
    index: usize,
    info: DeviceInfo,
}

impl Device {
    /// The name of its backend, such as `level-zero`.
    pub fn backend(&self) -> &str {
        self.backend.name()
    }

    /// Its place among that backend's devices.
    pub fn index(&self) -> usize {
        self.index
    }

    /// What selects it in `ZEHAT_DEVICE`, such as `opencl:1`.
    pub fn id(&self) -> String {
        format!("{}:{}", self.backend(), self.index)
    }

    pub(super) fn role(&self) -> Role {
        Role::of(&*self.backend)
    }

    pub(super) fn open(&self) -> Result<Box<dyn Driver>> {
        self.backend.open(self.index)
    }

    /// Whether the host may read memory while a kernel does.
    pub(super) fn has_concurrent_access(&self) -> bool {
        self.format == Format::Host
    }

    /// Whether its memory is the host's, so that copies would gain nothing.
    pub(super) fn prefers_shared_memory(&self) -> bool {
        self.shared_memory && matches!(self.kind, DeviceKind::IntegratedGpu | DeviceKind::Cpu)
    }

    /// The lowest is the best. Level Zero comes first, so a GPU that OpenCL also sees is not used through OpenCL.
    fn rank(&self) -> u8 {
        match (self.role(), self.kind) {
            (Role::Preferred, DeviceKind::DiscreteGpu) => 0,
            (Role::Preferred, _) => 1,
            (Role::Checker, _) => 6,
            (Role::Fallback, _) => 4,
            (_, DeviceKind::DiscreteGpu) => 2,
            (_, DeviceKind::IntegratedGpu) => 3,
            _ => 5,
        }
    }
}

impl Deref for Device {
    type Target = DeviceInfo;

    #[inline]
    fn deref(&self) -> &DeviceInfo {
        &self.info
    }
}

/// The name, then the id in brackets.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.id())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device").field("id", &self.id()).field("info", &self.info).finish()
    }
}

/// What one backend finds on this machine.
#[derive(Clone, Debug)]
pub struct BackendStatus {
    name: String,
    devices: Result<Vec<Device>>,
}

impl BackendStatus {
    fn of(backend: &Arc<dyn Backend>) -> Self {
        let name = backend.name().to_owned();
        let devices = backend.devices().and_then(|infos| {
            if infos.is_empty() {
                return Err(Error::new(ErrorKind::NoDevice, "it lists no device; check that a driver is installed"));
            }
            let device = |(index, info)| Device { backend: backend.clone(), index, info };
            Ok(infos.into_iter().enumerate().map(device).collect())
        });
        if let Err(error) = &devices {
            let level = if error.kind() == ErrorKind::NoDevice { log::Level::Debug } else { log::Level::Warn };
            log::log!(level, "backend `{name}` has no device: {error}");
        }
        Self { name, devices }
    }

    /// The backend's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its devices, or why it has none and what to do about it.
    pub fn devices(&self) -> Result<&[Device], &Error> {
        self.devices.as_deref()
    }

    fn found(&self) -> &[Device] {
        self.devices().unwrap_or_default()
    }
}

/// Every backend, with its devices or its reason for having none.
///
/// # Errors
///
/// If a library of `ZEHAT_PLUGINS` cannot be loaded.
pub fn backends() -> Result<Vec<BackendStatus>> {
    Ok(registry::backends()?.iter().map(BackendStatus::of).collect())
}

/// The devices of every backend, the one that [`Accelerator::new`](crate::Accelerator::new) prefers first.
///
/// # Errors
///
/// If a library of `ZEHAT_PLUGINS` cannot be loaded. A backend that fails only has no devices; see [`backends`].
pub fn devices() -> Result<Vec<Device>> {
    let mut devices: Vec<_> = backends()?.into_iter().flat_map(|status| status.devices).flatten().collect();
    devices.sort_by_key(Device::rank);
    Ok(devices)
}

/// The best device of `backends` that `accepts`.
pub(super) fn best(backends: &[Arc<dyn Backend>], accepts: &mut dyn FnMut(&Device) -> bool) -> Result<Device> {
    let (mut seen, mut accepted) = (Vec::new(), Vec::new());
    for backend in backends {
        let status = BackendStatus::of(backend);
        accepted.extend(status.found().iter().filter(|device| accepts(device)).cloned());
        seen.push(status);
        // Nothing ranks higher, and starting the other backends' drivers takes time.
        if Role::of(&**backend) == Role::Preferred && !accepted.is_empty() {
            break;
        }
    }
    accepted.into_iter().min_by_key(Device::rank).ok_or_else(|| match &seen[..] {
        [BackendStatus { devices: Err(error), .. }] => error.clone(),
        _ => Error::new(ErrorKind::NoDevice, format!("no device is suitable; {}", inventory(&seen))),
    })
}

/// The device of `backends` that a lower-case `backend` or `backend:index` names. `origin` is where that came from.
pub(super) fn named(backends: &[Arc<dyn Backend>], id: &str, origin: &str) -> Result<Device> {
    let refuse = |kind, why: &str| {
        let all: Vec<_> = backends.iter().map(BackendStatus::of).collect();
        Error::new(kind, format!("{origin} is {id:?}, but {why}; {}", inventory(&all)))
    };
    let (name, index) = id.split_once(':').map_or((id, None), |(name, index)| (name.trim(), Some(index.trim())));
    let Some(backend) = backends.iter().find(|backend| backend.name() == name) else {
        return Err(refuse(ErrorKind::Config, "no backend has that name"));
    };
    let Ok(index) = index.map(str::parse::<usize>).transpose() else {
        return Err(refuse(ErrorKind::Config, "what follows the colon is not the number of a device"));
    };
    let devices = match BackendStatus::of(backend).devices {
        Ok(devices) => devices,
        Err(error) => return Err(refuse(error.kind(), &format!("that backend has no device: {error}"))),
    };
    let wanted = devices.into_iter().filter(|device| index.is_none_or(|index| index == device.index));
    wanted.min_by_key(Device::rank).ok_or_else(|| refuse(ErrorKind::NoDevice, "that backend has no such device"))
}

fn inventory(backends: &[BackendStatus]) -> String {
    let mut text = "choose a backend, or one of its devices:".to_owned();
    for status in backends {
        let devices = status.found().iter().map(|device| format!("`{}` is {}", device.id(), device.name()));
        let devices = devices.reduce(|list, next| list + ", " + &next);
        let _ = write!(text, "\n  `{}`: {}", status.name, devices.as_deref().unwrap_or("no device here"));
    }
    text
}
