//! Where an instruction is in the source, through all the calls that LLVM has inlined.

use super::Module;
use super::lexer::{name, unescape};

/// A longer chain of metadata is taken to be a cycle.
const LONGEST: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Site {
    pub file: String,
    pub line: u32,
    /// Not yet demangled.
    pub function: String,
}

impl Site {
    pub fn is_in_std(&self) -> bool {
        ["/rustc/", "/rust/deps/", "library/"].iter().any(|root| self.file.starts_with(root))
            || self.file.replace('\\', "/").contains("/rustlib/src/")
    }
}

/// It also drops the number that LLVM gives a part or a copy.
pub fn demangle(symbol: &str) -> String {
    let whole =
        symbol.rsplit_once('.').filter(|(_, part)| part.parse::<u64>().is_ok()).map_or(symbol, |(whole, _)| whole);
    format!("{:#}", rustc_demangle::demangle(whole.trim_end_matches(".llvm")))
}

impl<'m> Module<'m> {
    /// From the innermost function outwards.
    pub fn sites(&self, location: u32) -> impl Iterator<Item = Site> {
        let locations = std::iter::successors(Some(location), |&at| self.link(at, "inlinedAt: !"));
        locations.take(LONGEST).map(|at| {
            let scopes = || std::iter::successors(Some(at), |&at| self.link(at, "scope: !")).take(LONGEST);
            let text = |node, key| self.field(node, key).map(|it| String::from_utf8_lossy(&unescape(it)).into_owned());
            let file = scopes().find_map(|scope| self.link(scope, "file: !"));
            let function = scopes().find_map(|scope| text(scope, "linkageName: ").or_else(|| text(scope, "(name: ")));
            let mut path = std::path::PathBuf::from_iter(file.and_then(|file| text(file, "directory: ")));
            path.extend(file.and_then(|file| text(file, "filename: ")));
            let (file, line) = (path.display().to_string(), self.link(at, "line: ").unwrap_or(0));
            Site { file, line, function: function.unwrap_or_default() }
        })
    }

    fn field(&self, node: u32, key: &str) -> Option<&'m str> {
        let (_, text) = self.metadata[self.metadata.binary_search_by_key(&node, |(number, _)| *number).ok()?];
        Some(name(text.split_once(key)?.1).0)
    }

    fn link(&self, node: u32, key: &str) -> Option<u32> {
        self.field(node, key)?.parse().ok()
    }
}
