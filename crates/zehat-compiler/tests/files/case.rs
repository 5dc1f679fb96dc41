//! Reads the files of a folder. Each is a kernel in model text, and then what was made of it, in sections.
//!
//! Comments before the kernel say what it is compiled for:
//!
//! ```text
//! // targets: plain intel
//! // launch: global=8x4 local=4 x=64 n=3
//! ```
//!
//! A launch gives each buffer's length and each scalar's bits. Without one, the passes know nothing of the dispatch.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use zehat_compiler::{Compilers, FloatAtomics, MatrixEngine, Shuffles, Target};
use zehat_ir::{Verified, text};

/// What starts the line that names a section.
pub const SECTION: &str = "==== ";

pub struct Case {
    pub path: PathBuf,
    /// The text before the first section.
    pub input: String,
}

pub struct Launch {
    pub global: [u64; 3],
    pub local: [u32; 3],
    /// For each parameter, its length or its bits.
    pub arguments: Vec<u64>,
}

pub fn cases(folder: &Path) -> Vec<Case> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths.sort();
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let lines: Vec<_> = text.lines().take_while(|line| !line.starts_with(SECTION)).collect();
        Case { input: lines.join("\n").trim_end().to_owned(), path }
    };
    paths.into_iter().map(read).collect()
}

impl Case {
    pub fn kernel(&self) -> Verified {
        let name = self.path.file_name().unwrap().to_str().unwrap();
        Verified::new(text::parse_named(&self.input, name).unwrap_or_else(|error| panic!("{name}, {error}"))).unwrap()
    }

    fn setting(&self, name: &str) -> Option<&str> {
        self.input.lines().find_map(|line| line.strip_prefix("// ")?.strip_prefix(name)?.strip_prefix(':'))
    }

    pub fn targets(&self) -> Vec<(&str, Target)> {
        self.setting("targets").unwrap_or("plain").split_whitespace().map(|name| (name, target(name))).collect()
    }

    pub fn launch(&self) -> Option<Launch> {
        let given: HashMap<_, _> =
            self.setting("launch")?.split_whitespace().flat_map(|it| it.split_once('=')).collect();
        let numbers = |name: &str| {
            let text = given.get(name).unwrap_or_else(|| panic!("{} gives no `{name}`", self.path.display()));
            text.split('x').map(|number| number.parse::<u64>().unwrap()).collect::<Vec<_>>()
        };
        let sides = |name| [0, 1, 2].map(|axis| numbers(name).get(axis).copied().unwrap_or(1));
        Some(Launch {
            global: sides("global"),
            local: sides("local").map(|side| side as u32),
            arguments: self.kernel().params.iter().map(|(_, param)| numbers(&param.name)[0]).collect(),
        })
    }
}

fn target(name: &str) -> Target {
    let plain = Target { f64: true, atomics64: true, spirv_version: (1, 2), ..Target::default() };
    match name {
        "plain" => plain,
        "offsets" => Target { explicit_offsets: true, ..plain },
        "intel" => Target {
            f16: true,
            f32_atomics: FloatAtomics::ALL,
            shuffles: Shuffles::Intel,
            sub_group_sizes: vec![16, 32, 8, 4],
            walks_rows: true,
            matrix_engine: Some(MatrixEngine { width: 16, block_io: true }),
            dot4: true,
            spirv_version: (1, 4),
            ..plain
        },
        "intel-gpu" => Target { compilers: Compilers { intel_gpu: true, ..Compilers::default() }, ..target("intel") },
        "nvidia" => Target { shuffles: Shuffles::Ptx, sub_group_sizes: vec![32, 16, 8], dot4: true, ..plain },
        _ => panic!("there is no target `{name}`"),
    }
}
