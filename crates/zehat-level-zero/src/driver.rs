//! Opening the loader and finding its drivers.

use super::call::{Handle, enumerate, text};
use super::diagnosis::System;
use super::{Error, ErrorKind, Result};
use crate::process::exit_gate::{self, Inside};
use level_zero_sys::*;
use parking_lot::Mutex;
use std::ffi::CStr;
use std::fmt;
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

/// A Level Zero driver. [`Device::driver`](super::Device::driver) gives one.
#[derive(Clone)]
pub struct Driver(Arc<Inner>);

struct Inner {
    loader: Loader,
    handle: Handle<_ze_driver_handle_t>,
    api_version: (u16, u16),
    version: u32,
    extensions: Vec<String>,
}

/// The function table, before there is a driver to ask for details of an error.
#[derive(Clone, Copy)]
struct Loader(&'static Api);

impl Loader {
    fn open() -> Result<Self> {
        static API: OnceLock<Result<Api>> = OnceLock::new();
        let api = API.get_or_init(|| {
            let path = crate::process::path_setting::read("ZEHAT_LEVEL_ZERO_LOADER").unwrap_or(LOADER_NAME.into());
            if let Some(bytes) = crate::process::load_failure::cut_short_at(&path) {
                let message = format!(
                    "the Level Zero loader {} is cut short, at {bytes} bytes; install it again",
                    path.display()
                );
                return Err(Error::new(ErrorKind::NoLoader, message));
            }
            // SAFETY: whoever set up this machine or its environment vouches that the library is the loader.
            unsafe { Api::load_from(&path) }.map_err(|error| {
                let cause = match error {
                    LoadError::Open(error) => {
                        format!(
                            "cannot open the Level Zero loader: {}",
                            crate::process::load_failure::describe(&path, &error)
                        )
                    }
                    other => other.to_string(),
                };
                Error::new(ErrorKind::NoLoader, format!("{cause}. {}", System::inspect().remedy_for_no_loader()))
            })
        });
        api.as_ref().map(Self).map_err(Error::clone)
    }

    fn api(self) -> &'static Api {
        self.0
    }

    fn enter(self) -> Result<Inside> {
        super::call::enter()
    }

    fn check(self, call: &'static str, code: ze_result_t) -> Result<()> {
        if code == ze_result_t::ZE_RESULT_SUCCESS { Ok(()) } else { Err(Error::from_code(call, code)) }
    }

    /// The two ways to initialise must not be mixed, so the older is tried only when the newer gave nothing.
    fn initialise(self) -> Result<Vec<ze_driver_handle_t>> {
        let _inside = self.enter()?;
        // Loader 1.20 follows a null pointer if it is asked again after it has found no driver.
        static FOUND_NO_DRIVER: AtomicBool = AtomicBool::new(false);
        if let Some(init_drivers) = self.0.zeInitDrivers.filter(|_| !FOUND_NO_DRIVER.load(Relaxed)) {
            let mut gpus = tagged!(ze_init_driver_type_desc_t, ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC,
                flags: ze_init_driver_type_flag_t::ZE_INIT_DRIVER_TYPE_FLAG_GPU.0);
            // SAFETY: `enumerate` gives room for `count` handles.
            let query = |count, out| self.check("zeInitDrivers", unsafe { init_drivers(count, out, &mut gpus) });
            match enumerate(null_mut(), query) {
                Ok(handles) if !handles.is_empty() => return Ok(handles),
                Ok(_) => log::debug!("zeInitDrivers found no GPU driver"),
                Err(error) => {
                    FOUND_NO_DRIVER.store(error.kind() == ErrorKind::NoDevice, Relaxed);
                    log::debug!("{error}");
                }
            }
        }
        // SAFETY: `enumerate` gives room for `count` handles. No filter is given to `zeInit`, because an old loader
        // would hold every other library in the process to it.
        unsafe {
            call!(self, zeInit(0))?;
            enumerate(null_mut(), |count, out| call!(self, zeDriverGet(count, out)))
        }
    }
}

impl Driver {
    /// Each driver, or why it cannot be used.
    pub(super) fn all() -> Result<Vec<Result<Self>>> {
        static HANDLES: Mutex<Vec<Handle<_ze_driver_handle_t>>> = Mutex::new(Vec::new());
        let loader = Loader::open()?;
        let mut handles = HANDLES.lock();
        if handles.is_empty() {
            *handles = loader.initialise()?.into_iter().map(Handle).collect();
            static STEP: exit_gate::Step = exit_gate::Step::new();
            STEP.done();
        }
        Ok(handles.iter().map(|handle| Self::describe(loader, handle.0)).collect())
    }

    fn describe(loader: Loader, handle: ze_driver_handle_t) -> Result<Self> {
        let mut api_version = ze_api_version_t(0);
        let mut properties = tagged!(ze_driver_properties_t, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
        // SAFETY: the loader gave the handle, and each output has room.
        let extensions = unsafe {
            call!(loader, zeDriverGetApiVersion(handle, &mut api_version))?;
            call!(loader, zeDriverGetProperties(handle, &mut properties))?;
            enumerate(Default::default(), |count, out| {
                call!(loader, zeDriverGetExtensionProperties(handle, count, out))
            })?
        };
        Ok(Self(Arc::new(Inner {
            loader,
            handle: Handle(handle),
            api_version: split_version(api_version.0),
            version: properties.driverVersion,
            extensions: extensions.iter().map(|extension| text(&extension.name)).collect(),
        })))
    }

    /// The major and minor version of the API that the driver implements.
    pub fn api_version(&self) -> (u16, u16) {
        self.0.api_version
    }

    /// The vendor's own version number, which only grows.
    pub fn version(&self) -> u32 {
        self.0.version
    }

    /// The names of the driver's extensions, such as `ZE_extension_float_atomics`.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.0.extensions.iter().map(String::as_str)
    }

    /// Whether [`extensions`](Self::extensions) has this name.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions().any(|extension| extension == name)
    }

    /// The loader's functions, for what these wrappers do not cover.
    #[inline]
    pub fn api(&self) -> &'static Api {
        self.0.loader.0
    }

    /// The handle, valid until the process exits.
    pub fn as_raw(&self) -> ze_driver_handle_t {
        self.0.handle.0
    }

    #[doc(hidden)]
    pub fn has_relaxed_allocation_limits(&self) -> bool {
        self.has_extension("ZE_experimental_relaxed_allocation_limits")
    }

    /// A function that arrived in API 1.`minor`, if both loader and driver have it.
    pub(super) fn since<F>(&self, minor: u16, function: Option<F>) -> Option<F> {
        function.filter(|_| self.api_version() >= (1, minor))
    }

    #[inline]
    pub(super) fn enter(&self) -> Result<Inside> {
        super::call::enter()
    }

    #[inline]
    pub(super) fn check(&self, call: &'static str, code: ze_result_t) -> Result<()> {
        if code == ze_result_t::ZE_RESULT_SUCCESS { Ok(()) } else { Err(self.failure(call, code)) }
    }

    #[cold]
    pub(super) fn failure(&self, call: &'static str, code: ze_result_t) -> Error {
        let error = Error::from_code(call, code);
        let (Some(describe), Some(_inside)) =
            (self.since(6, self.api().zeDriverGetLastErrorDescription), exit_gate::try_enter())
        else {
            return error;
        };
        let mut description = null();
        // SAFETY: the driver owns the string and keeps it until this thread's next failure.
        let description = unsafe {
            if describe(self.as_raw(), &mut description) != ze_result_t::ZE_RESULT_SUCCESS || description.is_null() {
                return error;
            }
            CStr::from_ptr(description).to_string_lossy()
        };
        match description.trim() {
            "" => error,
            description => error.with_note(&format!("the driver's last message: {description}")),
        }
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver").field("api_version", &self.api_version()).field("version", &self.version()).finish()
    }
}
