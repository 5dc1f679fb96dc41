//! Raw bindings to the [Level Zero](https://oneapi-src.github.io/level-zero-spec/) core API, version 1.12.
//!
//! Nothing is linked: [`Api::load`] opens the loader at run time. Items keep their C names, so the specification is
//! their documentation. Enumerations are open newtypes, because a newer driver may return a value that is not listed
//! here. `Default` zeroes a struct; set its `stype` before passing it to a driver.
//!
//! ```no_run
//! use level_zero_sys::{Api, ze_result_t};
//!
//! // SAFETY: the library with the loader's name is the Level Zero loader, and `zeInit` takes any flags.
//! let result = unsafe { (Api::load()?.zeInit)(0) };
//! assert_eq!(result, ze_result_t::ZE_RESULT_SUCCESS);
//! # Ok::<(), level_zero_sys::LoadError>(())
//! ```

#![allow(non_camel_case_types, non_snake_case)]

mod api;
#[allow(missing_docs, clippy::undocumented_unsafe_blocks, clippy::derivable_impls)]
mod types {
    macro_rules! result_names {
        ($($name:ident)*) => {
            impl ze_result_t {
                /// The C name of this code, if API 1.12 has it.
                pub fn name(self) -> Option<&'static str> {
                    match self {
                        $(Self::$name => Some(stringify!($name)),)*
                        _ => None,
                    }
                }
            }
        };
    }
    include!("generated/types.rs");
}

/// The tables of `ze_ddi.h`, which a driver fills in when the loader calls its `zeGet*ProcAddrTable` functions.
#[cfg(feature = "ddi")]
#[allow(missing_docs, clippy::undocumented_unsafe_blocks, clippy::derivable_impls)]
pub mod ddi {
    use crate::types::*;
    include!("generated/ddi.rs");
}

pub use api::{Api, LOADER_NAME, LoadError};
pub use types::*;

/// `ZE_MAKE_VERSION`: packs an API or SPIR-V version as Level Zero reports it.
pub const fn make_version(major: u16, minor: u16) -> u32 {
    (major as u32) << 16 | minor as u32
}

/// `ZE_MAJOR_VERSION` and `ZE_MINOR_VERSION`.
pub const fn split_version(version: u32) -> (u16, u16) {
    ((version >> 16) as u16, version as u16)
}
