//! Lets zehat's kernels call ordinary Rust, and the crates that it uses.
//!
//! Call [`import`] in `build.rs`, and declare the module with `zehat::import!(shading);`.
//!
//! ```no_run
//! zehat_build::import("src/shading.rs");
//! ```
//!
//! Your own rustc compiles the file to LLVM IR, and each of its `pub fn`s is translated from that into model text.
//! zehat's `docs/importing.md` tells what can be imported.
#![forbid(unsafe_code)]

mod checked_in;
mod host;
mod llvm;
mod nested;
mod settings;
mod shape;
mod source;
mod translate;
mod wrappers;

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use crate::nested::Package;
use crate::source::Source;

/// Inlining recurses as deeply as calls and branches nest, and a build script is not optimised.
const STACK_BYTES: usize = 512 << 20;

/// Imports a file of this package, or fails the build with the cause. The path starts at the package's folder.
pub fn import(path: impl AsRef<Path>) {
    Import::new(path).run();
}

/// An [`import`] with options.
#[derive(Clone, Debug)]
#[must_use = "it does nothing until `run`"]
pub struct Import {
    path: PathBuf,
    features: Vec<String>,
    cfgs: Vec<String>,
    checked_in: Option<PathBuf>,
}

/// Why a file cannot be imported, and what to do about it.
#[derive(Clone, Debug)]
pub struct Error(String);

/// The model text of each function, by its name.
type Texts = Vec<(String, String)>;

impl Import {
    /// The path starts at the package's folder. The module takes the file's name, or for a `mod.rs` its folder's.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().to_owned(), features: Vec::new(), cfgs: Vec::new(), checked_in: None }
    }

    /// Turns on a dependency's feature, such as `sha2/force-soft`, for kernels and not for the host.
    pub fn feature(mut self, feature: &str) -> Self {
        self.features.push(feature.to_owned());
        self
    }

    /// Gives rustc a `--cfg`, such as `sha2_backend="soft"`, for kernels and not for the host.
    pub fn cfg(mut self, cfg: &str) -> Self {
        self.cfgs.push(cfg.to_owned());
        self
    }

    /// Takes the model text from this file, and compiles nothing, as long as the sources are what it was made from.
    /// A build with `ZEHAT_IMPORT_WRITE=1` writes it.
    pub fn checked_in(mut self, path: impl AsRef<Path>) -> Self {
        self.checked_in = Some(path.as_ref().to_owned());
        self
    }

    /// Imports the file, or fails the build with the cause.
    pub fn run(self) {
        if let Err(error) = self.try_run() {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    }

    /// Imports the file.
    ///
    /// # Errors
    ///
    /// If the file does not compile, or some `pub fn` of it does what a kernel cannot. All such are named.
    pub fn try_run(self) -> Result<(), Error> {
        let work =
            || self.generate().map_err(|cause| Error(format!("zehat cannot import {}: {cause}", self.path.display())));
        std::thread::scope(|scope| {
            match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
                Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(error) => Err(Error(format!("there is no room for a stack ({error}); free some memory"))),
            }
        })
    }

    fn generate(&self) -> Result<(), String> {
        let package = Package::being_built()?;
        let source = Source::read(&package.folder.join(&self.path))?;
        let texts = match &self.checked_in {
            Some(path) => {
                checked_in::texts(&package.folder.join(path), &package, &source, || self.translate(&package, &source))?
            }
            None => self.translate(&package, &source)?,
        };
        host::write_module(&package, &source, &texts, &self.cfgs)
    }

    fn translate(&self, package: &Package, source: &Source) -> Result<Texts, String> {
        let compiled = nested::compile(package, source, self)?;
        let module = llvm::Module::new(&compiled.ir);
        let (mut texts, mut refusals) = (Vec::new(), String::new());
        for (position, function) in source.functions.iter().enumerate() {
            // A `cfg` may have left it out.
            let Some(layout) = wrappers::layout(&module, position) else { continue };
            let translated = shape::Interface::of(function, &layout).and_then(|interface| {
                let rename = |file: &str| compiled.shorten(file, package, source);
                translate::function(&module, &wrappers::symbol(position), &function.name, &interface, &rename)
            });
            match translated {
                Ok(kernel) => texts.push((function.name.clone(), zehat_ir::text::print(&kernel))),
                Err(cause) => refusals += &format!("\n\nkernels cannot call `{}`: {cause}", function.name),
            }
        }
        if refusals.is_empty() {
            return Ok(texts);
        }
        let version = nested::rust_version();
        Err(format!("with {version},{refusals}\n\nA function that is only for the host can be `pub(crate)`."))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

fn read(path: &Path) -> Result<String, String> {
    fs::read_to_string(path).map_err(|error| format!("{} cannot be read: {error}", path.display()))
}

/// Leaves a file alone that has the text already, so that nothing is rebuilt for it.
fn write(path: &Path, text: &str) -> Result<(), String> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.map_err(|error| format!("{} cannot be written: {error}", path.display()))
}

fn rerun_if_changed(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
