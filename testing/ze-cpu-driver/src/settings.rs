//! What the driver poses as, read once from `ZE_CPU_*` variables.

use crate::release::{RELEASES, Release};
use std::sync::LazyLock;

pub struct Settings {
    pub integrated: bool,
    pub release: Release,
    pub devices: u32,
    pub memory: u64,
    pub max_allocation: u64,
    pub kernel_group_limit: u32,
    /// Whether pages are closed between their uses.
    pub protects: bool,
}

pub const MAX_GROUP_SIZE: u32 = 1024;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let either =
        |no: &'static str, yes: &'static str| move |text: &str| (text == no || text == yes).then(|| text == yes);
    let size = |name| read(name, "a size such as 4096, 64K, 16M or 8G", parse_size);
    let count =
        |name, most| read(name, &format!("1 to {most}"), |text| text.parse().ok().filter(|n| (1..=most).contains(n)));
    let memory = size("MEMORY").unwrap_or(16 << 30);
    let (releases, [.., newest]) = (RELEASES.map(|release| release.name).join(" or "), RELEASES);
    Settings {
        integrated: read("POSE", "discrete or integrated", either("discrete", "integrated")).unwrap_or(false),
        release: read("RELEASE", &releases, |text| RELEASES.into_iter().find(|it| it.name == text)).unwrap_or(newest),
        devices: count("DEVICES", 8).unwrap_or(1),
        memory,
        max_allocation: size("MAX_ALLOCATION").unwrap_or(memory.min((4 << 30) - 8192)),
        kernel_group_limit: count("KERNEL_GROUP_LIMIT", MAX_GROUP_SIZE).unwrap_or(MAX_GROUP_SIZE),
        protects: read("PROTECT", "0 or 1", either("0", "1")).unwrap_or(true),
    }
});

/// Parses `ZE_CPU_<name>`. A bad value ends the process, since a test would otherwise run without its setting.
pub fn read<T>(name: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let value = std::env::var_os(format!("ZE_CPU_{name}"))?;
    let value = value.to_string_lossy();
    let text = value.trim();
    let refuse = || crate::violation::fatal(&format!("ZE_CPU_{name} is {text:?}; expected {expected}"));
    (!text.is_empty()).then(|| parse(text).unwrap_or_else(refuse))
}

fn parse_size(text: &str) -> Option<u64> {
    let unit =
        [('K', 10), ('M', 20), ('G', 30)].into_iter().find_map(|(c, shift)| Some((text.strip_suffix(c)?, shift)));
    let (digits, shift) = unit.unwrap_or((text, 0));
    digits.parse::<u64>().ok()?.checked_mul(1 << shift)
}
