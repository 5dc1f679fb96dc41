//! A loaded library, its table and its errors.

use std::ffi::CStr;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::abi::*;
use crate::{Error, ErrorKind, Result};

const ENTRY: &str = "zehat_plugin_entry";

/// Calls an entry that is known to be there, and turns its status into a result.
macro_rules! call {
    ($library:expr, $entry:ident($($argument:expr),*)) => {
        match $library.table.$entry.expect("checked when the library was loaded")($($argument),*) {
            ZEHAT_OK => Ok(()),
            status => Err($library.failure(stringify!($entry), status)),
        }
    };
}
pub(super) use call;

/// It stays loaded for good, as drivers leave threads and exit handlers behind.
#[derive(Debug)]
pub(super) struct Library {
    pub path: PathBuf,
    pub name: String,
    /// A copy, with no entry where the plugin's is shorter.
    pub table: zehat_plugin_t,
}

// SAFETY: the table's one pointer is to constant text, and the interface says which threads may call what.
unsafe impl Send for Library {}
// SAFETY: as for `Send`.
unsafe impl Sync for Library {}

pub(super) fn refusal(path: &Path, cause: impl Display) -> Error {
    Error::new(ErrorKind::Plugin, format!("cannot load the plugin {}: {cause}", path.display()))
}

impl Library {
    /// # Safety
    /// As for [`Plugin::load`](super::Plugin::load).
    pub(super) unsafe fn load(path: &Path) -> Result<Self> {
        // With an absolute path, the system searches no folder of its own.
        let path = std::path::absolute(path).map_err(|error| refusal(path, error))?;
        let refuse = |cause: String| refusal(&path, cause);
        std::fs::metadata(&path).map_err(|error| refuse(format!("{error}; check the path")))?;
        if let Some(bytes) = crate::load_failure::cut_short_at(&path) {
            return Err(refuse(format!("it is cut short, at {bytes} bytes; copy or build it again")));
        }
        // SAFETY: the caller vouches for the library, and so for the type of the symbol and for the table.
        let table = unsafe {
            let library = libloading::Library::new(&path).map_err(|error| {
                let cause = crate::load_failure::describe(&path, &error);
                refuse(format!("{cause}; it must be a shared library for this system"))
            })?;
            let library = std::mem::ManuallyDrop::new(library);
            let Some(entry) = library.get::<zehat_plugin_entry_t>(ENTRY.as_bytes()).ok().and_then(|entry| *entry)
            else {
                return Err(refuse(format!("it has no symbol `{ENTRY}`; export one, as zehat_plugin.h says")));
            };
            read_table(entry(ZEHAT_ABI_MAJOR, ZEHAT_ABI_MINOR)).map_err(refuse)?
        };
        // SAFETY: the name is not null, and the interface makes it a C string.
        let name = unsafe { CStr::from_ptr(table.name) }.to_string_lossy().into_owned();
        Ok(Self { path, name, table })
    }

    /// The error of the call that has just failed on this thread.
    #[cold]
    pub(super) fn failure(&self, entry: &str, status: zehat_status_t) -> Error {
        // SAFETY: the text is a C string that lasts until the next call.
        let text = self.table.error_text.and_then(|error_text| unsafe {
            let text = error_text();
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        });
        let text = text.filter(|text| !text.is_empty()).unwrap_or_else(|| "it gave no reason".to_owned());
        let kind = match status {
            ZEHAT_ERROR_INVALID_ARGUMENT => ErrorKind::InvalidArgument,
            ZEHAT_ERROR_NO_DEVICE => ErrorKind::NoDevice,
            ZEHAT_ERROR_UNSUPPORTED => ErrorKind::Unsupported,
            ZEHAT_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            ZEHAT_ERROR_COMPILE => ErrorKind::Compile,
            ZEHAT_ERROR_DEVICE_LOST => ErrorKind::DeviceLost,
            ZEHAT_ERROR_INVALID_HANDLE | ZEHAT_ERROR_FAULT | ZEHAT_ERROR_INTERNAL | 0.. => ErrorKind::Plugin,
            _ => ErrorKind::Driver,
        };
        Error::new(kind, format!("the plugin {} returned {status} from `{entry}`: {text}", self.path.display()))
    }

    /// `what` completes "the plugin ...".
    pub(super) fn breach(&self, what: impl Display) -> Error {
        Error::new(ErrorKind::Plugin, format!("the plugin {} {what}; tell its author", self.path.display()))
    }
}

/// # Safety
/// `table` is null, or readable for as many bytes as it states and at least its size and version.
unsafe fn read_table(table: *const zehat_plugin_t) -> Result<zehat_plugin_t, String> {
    if table.is_null() {
        return Err(format!("`{ENTRY}` returned null; it must return a table"));
    }
    // SAFETY: passed on to the caller.
    let (major, minor) = unsafe { ((&raw const (*table).major).read(), (&raw const (*table).minor).read()) };
    if major != ZEHAT_ABI_MAJOR {
        return Err(format!(
            "it has version {major}.{minor} of the interface, and this zehat has {ZEHAT_ABI_MAJOR}.{ZEHAT_ABI_MINOR}; \
             use a plugin of major version {ZEHAT_ABI_MAJOR}"
        ));
    }
    // SAFETY: passed on to the caller.
    let table = unsafe { zehat_plugin_t::read(table) }.map_err(|size| {
        let least = zehat_plugin_t::FIRST_SIZE;
        format!("its table has the size {size}, and the least is {least}; set `size` to sizeof(zehat_plugin_t)")
    })?;

    macro_rules! null_among {
        ($($entry:ident)*) => {
            [$((stringify!($entry), table.$entry.is_none())),*].into_iter().filter_map(|(name, null)| null.then_some(name))
        };
    }
    let mut null: Vec<&str> = table.name.is_null().then_some("name").into_iter().collect();
    null.extend(null_among!(
        error_text device_count device_info open_device close_device allocate_memory free_memory compile create_queue
        destroy_queue launch copy fill signal_event queue_wait host_wait release_event
    ));
    if table.submit_timed.is_some() {
        null.extend(null_among!(elapsed));
    }
    if table.record.is_some() {
        null.extend(null_among!(replay release_list));
    }
    if !null.is_empty() {
        return Err(format!("its table has null in `{}`; fill in every entry that it needs", null.join("`, `")));
    }
    Ok(table)
}
