//! Reads the `ZEHAT_*` variables.
//!
//! Stray spaces never matter, letter case matters only in paths, an empty value means unset, and a bad value is an
//! error that lists the good ones.

use std::path::PathBuf;
use std::time::Duration;

use zehat_level_zero::__private::path_setting;
pub(crate) use zehat_level_zero::__private::path_setting::read as path;

use crate::{Error, ErrorKind, Result};

/// The value in lower case.
pub(crate) fn text(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_lowercase();
    (!value.is_empty()).then_some(value)
}

/// The meaning of one of several words, which are given in lower case.
pub(crate) fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let good = || choices.iter().map(|(word, _)| format!("`{word}`")).collect::<Vec<_>>().join(", ");
    let meaning = |value: String| {
        let found = choices.iter().find(|(word, _)| *word == value);
        found.map(|&(_, meaning)| meaning).ok_or_else(|| bad_value(name, &value, &format!("one of {}", good())))
    };
    text(name).map(meaning).transpose()
}

/// The entries of a list with commas, in lower case.
pub(crate) fn list(name: &str) -> Vec<String> {
    let value = text(name).unwrap_or_default();
    value.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned).collect()
}

/// The entries of a list that is separated as `PATH` is.
pub(crate) fn paths(name: &str) -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os(name).unwrap_or_default()).filter_map(path_setting::trimmed).collect()
}

pub(crate) fn duration(name: &str) -> Result<Option<Duration>> {
    const GOOD: &str = "a time such as `500ms`, `30s` or `2min`";
    text(name).map(|value| parse_duration(&value).ok_or_else(|| bad_value(name, &value, GOOD))).transpose()
}

pub(crate) fn bytes(name: &str) -> Result<Option<u64>> {
    const GOOD: &str = "a size such as `4096`, `64KiB`, `512MiB` or `2GiB`";
    text(name).map(|value| parse_bytes(&value).ok_or_else(|| bad_value(name, &value, GOOD))).transpose()
}

/// `good` completes "set it to ...".
pub(crate) fn bad_value(name: &str, value: &str, good: &str) -> Error {
    Error::new(ErrorKind::Config, format!("{name} is {value:?}; set it to {good}, or unset it"))
}

/// The number times the factor of the unit that follows it.
fn quantity(value: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) = value.split_at(value.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(value.len()));
    let (_, factor) = units.iter().find(|(name, _)| *name == unit.trim())?;
    Some(number.parse::<f64>().ok()? * factor)
}

fn parse_duration(value: &str) -> Option<Duration> {
    let seconds = quantity(value, &[("", 1.0), ("ms", 1e-3), ("s", 1.0), ("min", 60.0), ("h", 3600.0)])?;
    Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero())
}

fn parse_bytes(value: &str) -> Option<u64> {
    const K: f64 = 1024.0;
    let units = [("", 1.0), ("b", 1.0), ("kib", K), ("mib", K * K), ("gib", K * K * K), ("tib", K * K * K * K)];
    quantity(value, &units).map(|bytes| bytes as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_take_units_and_spaces() {
        assert_eq!(parse_duration("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(parse_duration("250 ms"), Some(Duration::from_millis(250)));
        assert_eq!(parse_duration("2min"), Some(Duration::from_secs(120)));
        assert_eq!(parse_bytes("0"), Some(0));
        assert_eq!(parse_bytes("1.5 gib"), Some(3 << 29));
    }

    #[test]
    fn bad_quantities_are_refused() {
        for value in ["0", "-1", "soon", "1 fortnight", "1..2", "99999999999999999999999h", "ms"] {
            assert_eq!(parse_duration(value), None, "{value}");
        }
        for value in ["-1", "lots", "1 gb", "é"] {
            assert_eq!(parse_bytes(value), None, "{value}");
        }
    }
}
