//! Why a shared library did not open.

use std::error::Error;
use std::fs::File;
use std::path::Path;

use elf::endian::AnyEndian;
use elf::{ElfStream, ParseError};

/// Names the file and the cause. On Windows, the error's own text has neither.
pub fn describe(library: &Path, error: &libloading::Error) -> String {
    match error.source() {
        Some(cause) => format!("{}: {cause}", library.display()),
        None => error.to_string(),
    }
}

/// The size of an ELF file that lacks a part which its header names. The system would map that part, and end the process
/// on the first access.
pub fn cut_short_at(path: &Path) -> Option<u64> {
    let file = File::open(path).ok()?;
    let bytes = file.metadata().ok()?.len();
    let is_short = match ElfStream::<AnyEndian, _>::open_stream(file) {
        Ok(elf) => elf.segments().iter().any(|part| part.p_offset.saturating_add(part.p_filesz) > bytes),
        Err(error) => matches!(error, ParseError::BadOffset(_)),
    };
    is_short.then_some(bytes)
}
