//! Why a shared library did not open.

use std::error::Error;
use std::path::Path;

/// Names the file and the cause. On Windows, the error's own text has neither.
pub fn describe(library: &Path, error: &libloading::Error) -> String {
    match error.source() {
        Some(cause) => format!("{}: {cause}", library.display()),
        None => error.to_string(),
    }
}
