//! Backends in shared libraries, behind the C interface of `zehat_plugin.h`.

#[cfg(feature = "unstable-model")]
pub mod abi;
#[cfg(not(feature = "unstable-model"))]
#[allow(dead_code, reason = "parts serve only plugins and other hosts")]
mod abi;
mod device_info;
mod driver;
mod library;
mod queue;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use self::abi::*;
use self::library::{Library, call, refusal};
use super::{Backend, DeviceInfo, Driver, registry};
use crate::{Error, ErrorKind, Result, settings};

/// A backend from a shared library, for [`Accelerator::with_backend`](crate::Accelerator::with_backend) or
/// [`Self::register`]. The libraries in `ZEHAT_PLUGINS` are loaded and registered with no call.
#[derive(Clone, Debug)]
pub struct Plugin(Arc<Library>);

impl Plugin {
    /// Loads the library at `path`, for the rest of the process. A relative path starts at the current folder; no
    /// other is searched.
    ///
    /// # Errors
    ///
    /// An [`ErrorKind::Plugin`] that names the library and the cause.
    ///
    /// # Safety
    ///
    /// Loading the library runs its code. If it has `zehat_plugin_entry`, it keeps the rules of `zehat_plugin.h`.
    pub unsafe fn load(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let library = unsafe { Library::load(path.as_ref()) }?;
        registry::require_valid_name(&library.name).map_err(|error| refusal(&library.path, error))?;
        let zehat_plugin_t { major, minor, .. } = library.table;
        log::debug!("loaded the backend `{}` of version {major}.{minor} from {}", library.name, library.path.display());
        Ok(Self(Arc::new(library)))
    }

    /// As [`register`](super::register), with the library in the message.
    ///
    /// # Errors
    ///
    /// If the name of its backend is taken.
    pub fn register(self) -> Result<()> {
        registry::register(self.clone()).map_err(|error| refusal(self.path(), error))
    }

    /// The absolute path of the library.
    pub fn path(&self) -> &Path {
        &self.0.path
    }
}

/// Loads and registers the libraries of `ZEHAT_PLUGINS`, each once.
pub(super) fn load_from_environment() -> Result<()> {
    let mut seen = HashSet::new();
    let mut paths = settings::paths("ZEHAT_PLUGINS");
    paths.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    // SAFETY: whoever sets the variable vouches for the libraries, as with `LD_PRELOAD`.
    let loaded = paths.iter().try_for_each(|path| unsafe { Plugin::load(path) }?.register());
    loaded.map_err(|error| Error::new(error.kind(), format!("{error} (it is named in ZEHAT_PLUGINS)")))
}

// SAFETY: whoever loaded the library vouched for what it tells of its devices.
unsafe impl Backend for Plugin {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let (library, mut count) = (&self.0, 0);
        // SAFETY: a valid place.
        unsafe { call!(library, device_count(&mut count)) }?;
        if count == 0 {
            let message = format!("the plugin {} has no devices; choose another backend", self.path().display());
            return Err(Error::new(ErrorKind::NoDevice, message));
        }
        let describe = |index| {
            let mut info = zehat_device_info_t::blank();
            // SAFETY: a valid place that states its size.
            unsafe { call!(library, device_info(index, &mut info)) }?;
            device_info::describe(&info).map_err(|flaw| library.breach(format!("describes device {index} with {flaw}")))
        };
        (0..count).map(describe).collect()
    }

    fn open(&self, index: usize) -> Result<Box<dyn Driver>> {
        let count = self.devices()?.len();
        if index >= count {
            let path = self.path().display();
            let message = format!("the plugin {path} has no device {index}; choose one below {count}");
            return Err(Error::new(ErrorKind::NoDevice, message));
        }
        Ok(Box::new(driver::PluginDriver::open(self.0.clone(), index as u32)?))
    }
}
