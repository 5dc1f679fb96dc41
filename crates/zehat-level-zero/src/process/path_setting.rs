//! Paths in environment variables. Stray spaces never matter, and an empty value means unset.

use std::path::PathBuf;

pub fn read(variable: &str) -> Option<PathBuf> {
    trimmed(std::env::var_os(variable)?.into())
}

pub fn trimmed(path: PathBuf) -> Option<PathBuf> {
    let path = path.to_str().map(|text| PathBuf::from(text.trim())).unwrap_or(path);
    (!path.as_os_str().is_empty()).then_some(path)
}
