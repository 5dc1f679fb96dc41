//! The backends that device choice sees.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::Backend;
use crate::{Error, ErrorKind, Result};

static REGISTERED: Mutex<Vec<Arc<dyn Backend>>> = Mutex::new(Vec::new());

/// Of two devices that are otherwise as good, that of the earlier backend is chosen.
fn built_in() -> &'static [Arc<dyn Backend>] {
    static BACKENDS: OnceLock<Vec<Arc<dyn Backend>>> = OnceLock::new();
    BACKENDS.get_or_init(|| {
        vec![
            Arc::new(super::level_zero::LevelZeroBackend::new()),
            Arc::new(super::opencl::OpenClBackend::new()),
            Arc::new(super::cpu::CpuBackend),
            Arc::new(super::CheckBackend::new()),
        ]
    })
}

/// Makes a backend known to [`devices`](crate::devices), [`Accelerator::select`](crate::Accelerator::select) and
/// `ZEHAT_DEVICE`, for the rest of the process.
///
/// # Errors
///
/// If its name is taken, or is not made of lower-case letters, digits and hyphens.
pub fn register(backend: impl Backend) -> Result<()> {
    let name = backend.name();
    require_valid_name(name)?;
    let mut registered = REGISTERED.lock();
    if built_in().iter().chain(&*registered).any(|known| known.name() == name) {
        let message = format!("the backend name `{name}` is already taken; give this backend another name");
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    registered.push(Arc::new(backend));
    Ok(())
}

pub(super) fn require_valid_name(name: &str) -> Result<()> {
    if name.is_empty() || !name.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-') {
        let message = format!("a backend is named {name:?}; name it with lower-case letters, digits and hyphens");
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    Ok(())
}

/// The backend of this name, built in or registered, for another backend to wrap.
///
/// # Errors
///
/// If there is none. The message lists the names that there are.
pub fn named(name: &str) -> Result<Arc<dyn Backend>> {
    // A plugin that wraps a built-in backend asks while plugins are being loaded.
    let known = if built_in().iter().any(|backend| backend.name() == name) { built_in() } else { &backends()? };
    known.iter().find(|backend| backend.name() == name).cloned().ok_or_else(|| {
        let names: Vec<&str> = known.iter().map(|backend| backend.name()).collect();
        Error::new(ErrorKind::NoDevice, format!("no backend is named {name:?}; choose one of {}", names.join(", ")))
    })
}

/// The built-in backends, then the others in the order of their registration.
pub(crate) fn backends() -> Result<Vec<Arc<dyn Backend>>> {
    static PLUGINS: OnceLock<Result<()>> = OnceLock::new();
    PLUGINS.get_or_init(super::plugin::load_from_environment).clone()?;
    Ok(built_in().iter().chain(&*REGISTERED.lock()).cloned().collect())
}

/// What the runtime uses a backend for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Its devices are chosen before any other's.
    Preferred,
    Ordinary,
    /// It is always there, and is chosen if there is no GPU.
    Fallback,
    /// It is chosen last, and runs even a kernel whose barriers are not proved uniform.
    Checker,
}

impl Role {
    /// No other backend can be registered under a built-in one's name.
    pub(crate) fn of(backend: &dyn Backend) -> Self {
        match backend.name() {
            "level-zero" => Self::Preferred,
            "cpu" => Self::Fallback,
            "check" => Self::Checker,
            _ => Self::Ordinary,
        }
    }
}
