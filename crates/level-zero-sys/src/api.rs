//! The function table, and opening the loader.

use crate::types::*;
use libloading::Library;
use std::ffi::OsStr;
use std::fmt;

/// The loader's file name. The unversioned `.so` comes only with development packages.
pub const LOADER_NAME: &str = if cfg!(windows) { "ze_loader.dll" } else { "libze_loader.so.1" };

/// Why the loader could not be used.
#[derive(Debug)]
#[non_exhaustive]
pub enum LoadError {
    /// The library could not be opened.
    Open(libloading::Error),
    /// The library lacks this function of API 1.3.
    MissingFunction(&'static str),
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open(error) => write!(f, "cannot open the Level Zero loader: {error}"),
            Self::MissingFunction(name) => write!(f, "the Level Zero loader lacks {name}, so it is older than API 1.3"),
        }
    }
}

impl std::error::Error for LoadError {}

macro_rules! function_table {
    (
        required { $($required:ident($($r_name:ident: $r_type:ty),*);)* }
        optional { $($optional:ident($($o_name:ident: $o_type:ty),*);)* }
    ) => {
        /// Every function of the core API.
        ///
        /// Extensions and functions newer than API 1.3 are `Option`s. That the loader has one does not mean that a
        /// driver does: check the driver's API version or extension list too.
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub struct Api {
            $(pub $required: unsafe extern "C" fn($($r_name: $r_type),*) -> ze_result_t,)*
            $(pub $optional: Option<unsafe extern "C" fn($($o_name: $o_type),*) -> ze_result_t>,)*
        }

        impl Api {
            /// # Safety
            /// Symbols with Level Zero's names must have Level Zero's signatures.
            unsafe fn resolve(library: &Library) -> Result<Self, LoadError> {
                use std::mem::transmute;
                // SAFETY: each address is cast to the signature that the headers give its name.
                #[allow(clippy::missing_transmute_annotations)]
                unsafe {
                    Ok(Self {
                        $($required: transmute(require(library, stringify!($required))?),)*
                        $($optional: transmute(find(library, stringify!($optional))),)*
                    })
                }
            }
        }
    };
}

include!("generated/functions.rs");

type AnyFunction = unsafe extern "C" fn();

fn find(library: &Library, name: &str) -> Option<AnyFunction> {
    // SAFETY: the address is only read here, and a nullable function pointer can hold any address.
    unsafe { library.get::<Option<AnyFunction>>(name.as_bytes()) }.ok().and_then(|symbol| *symbol)
}

fn require(library: &Library, name: &'static str) -> Result<AnyFunction, LoadError> {
    find(library, name).ok_or(LoadError::MissingFunction(name))
}

impl Api {
    /// Opens the system's loader, [`LOADER_NAME`].
    ///
    /// # Safety
    /// As for [`Api::load_from`].
    pub unsafe fn load() -> Result<Self, LoadError> {
        // SAFETY: passed on to the caller.
        unsafe { Self::load_from(LOADER_NAME) }
    }

    /// Opens a loader by name or path. It is never unloaded, since drivers keep threads and exit handlers.
    ///
    /// # Safety
    /// The library's initialisers run, and any symbol of it with a Level Zero name must be that function.
    pub unsafe fn load_from(path: impl AsRef<OsStr>) -> Result<Self, LoadError> {
        // SAFETY: the caller vouches for the library's initialisers.
        let library = unsafe { Library::new(path) }.map_err(LoadError::Open)?;
        // SAFETY: the caller vouches for its symbols, and they stay valid because it stays loaded.
        unsafe { Self::resolve(&std::mem::ManuallyDrop::new(library)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_library_is_an_error() {
        // SAFETY: there is no such library, so nothing runs.
        let result = unsafe { Api::load_from("libze_no_such_loader.so.1") };
        assert!(matches!(result, Err(LoadError::Open(_))));
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn a_missing_required_function_is_an_error() {
        // SAFETY: the C library is already loaded and has no Level Zero symbols.
        let result = unsafe { Api::load_from("libc.so.6") };
        assert!(matches!(result, Err(LoadError::MissingFunction("zeInit"))));
    }

    #[test]
    fn result_codes_are_open() {
        assert_eq!(ze_result_t::ZE_RESULT_ERROR_DEVICE_LOST.name(), Some("ZE_RESULT_ERROR_DEVICE_LOST"));
        assert_eq!(ze_result_t(0x7123_4567).name(), None);
    }
}
