//! Has cargo compile the imported file, with the package's own dependencies, into one closed module of LLVM IR.

mod manifest;
mod package;
mod resolved;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use package::Package;

use crate::source::Source;
use crate::{Import, wrappers};

const FLAGS: [&str; 3] = ["--cap-lints=allow", "-Cno-vectorize-loops", "-Cno-vectorize-slp"];

/// They keep loops, indices and their tests as they were written, which is the form that the prover understands. A
/// device's own compiler does these things later. Only speed depends on them, so one that LLVM lacks is left out.
const LLVM_OPTIONS: [(&str, &str); 5] = [
    ("disable-lftr", "true"),
    ("replexitval", "never"),
    ("indvars-predicate-loops", "false"),
    ("unroll-runtime", "false"),
    ("enable-pre", "false"),
];

pub struct Compiled {
    pub ir: String,
    /// The file that holds the module and the wrappers.
    root: PathBuf,
}

pub fn compile(package: &Package, source: &Source, import: &Import) -> Result<Compiled, String> {
    let folder = package.out.join(&source.name);
    let (root, ir, target) = (folder.join("lib.rs"), folder.join("module.ll"), package.out.join("nested-target"));
    crate::write(&root, &wrappers::crate_root(source))?;
    crate::write(&folder.join("Cargo.toml"), &manifest::text(package, source, &import.features)?)?;
    match source.settings.nested_script() {
        Some(script) => crate::write(&folder.join("build.rs"), &script)?,
        None => _ = std::fs::remove_file(folder.join("build.rs")),
    }
    package.manifests.iter().chain(&package.lock).for_each(|file| crate::rerun_if_changed(file));
    if let Some(lock) = &package.lock {
        crate::write(&folder.join("Cargo.lock"), &crate::read(lock)?)?;
    }

    let mut command = cargo(package, "rustc", &folder);
    command.args(["--quiet", "--offline", "--profile=import", "--target-dir"]).arg(&target);
    // Without `link`, rustc would skip the optimisation that brings in the other crates.
    command.args(["--", "-Crelocation-model=static"]).arg(format!("--emit=link,llvm-ir={}", ir.display()));
    let cfgs = inherited_cfgs().into_iter().chain(import.cfgs.iter().cloned());
    let flags = FLAGS.map(str::to_owned).into_iter().chain(llvm_flags()).chain(cfgs.map(|cfg| format!("--cfg={cfg}")));
    let output = command.env("CARGO_ENCODED_RUSTFLAGS", Vec::from_iter(flags).join("\x1f")).output();
    let output = output.map_err(|error| format!("cargo cannot be started: {error}"))?;
    if !output.status.success() {
        let mut errors = String::from_utf8_lossy(&output.stderr).into_owned();
        if source.has_inner_attributes {
            errors = errors.replace("--> lib.rs:", &format!("--> {}:", source.path.display()));
        }
        return Err(format!(
            "it does not compile by itself. It may use the package's dependencies, but not zehat or the rest of the crate.\n\n{errors}"
        ));
    }

    let listing = target.join(&package.target).join("import").join(format!("libimported_{}.d", source.name));
    let listing = crate::read(&listing)
        .or_else(|_| crate::read(&listing.with_file_name(format!("imported_{}.d", source.name))))?;
    local_sources(&listing)
        .filter(|file| !file.starts_with(&package.out))
        .for_each(|file| crate::rerun_if_changed(&file));
    Ok(Compiled { ir: crate::read(&ir)?, root })
}

/// A command that has the outer cargo's settings, and nothing of what that told the build script.
fn cargo(package: &Package, subcommand: &str, folder: &Path) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand).arg("--manifest-path").arg(folder.join("Cargo.toml")).args(["--target", &package.target]);
    const TOLD: [&str; 5] =
        ["CARGO_FEATURE_", "CARGO_CFG_", "CARGO_PROFILE_", "CARGO_BUILD_BUILD_DIR", "RUSTC_WORKSPACE_WRAPPER"];
    for (name, _) in env::vars_os().filter(|(name, _)| TOLD.iter().any(|told| name.to_string_lossy().starts_with(told)))
    {
        command.env_remove(name);
    }
    // A folder for intermediate files that is shared with the outer cargo would be locked.
    command.env("CARGO_BUILD_BUILD_DIR", package.out.join("nested-target")).current_dir(&package.folder);
    command
}

/// The `--cfg`s of the outer build. Its other flags, such as `target-cpu`, are for the host.
fn inherited_cfgs() -> Vec<String> {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().replace("--cfg\x1f", "--cfg=");
    flags.split('\x1f').filter_map(|flag| flag.strip_prefix("--cfg=")).map(str::to_owned).collect()
}

/// The files that a rule for `make` depends on.
fn local_sources(listing: &str) -> impl Iterator<Item = PathBuf> {
    let files = listing.split_once(": ").map_or("", |(_, files)| files).trim().replace("\\ ", "\0");
    Vec::from_iter(files.split(' ').map(|file| PathBuf::from(file.replace('\0', " ")))).into_iter()
}

/// What rustc prints for these arguments.
fn ask_rustc(arguments: &[&str]) -> String {
    let output = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into())).args(arguments).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()).unwrap_or_default()
}

fn llvm_flags() -> Vec<String> {
    let help = ask_rustc(&["-Cllvm-args=--help-list-hidden", "--print=target-cpus"]);
    let is_known = |(name, _): &&(&str, &str)| [' ', '='].iter().any(|end| help.contains(&format!("--{name}{end}")));
    LLVM_OPTIONS.iter().filter(is_known).map(|(name, value)| format!("-Cllvm-args=-{name}={value}")).collect()
}

pub fn rust_version() -> String {
    ask_rustc(&["-V"])
}

impl Compiled {
    /// A source file's path without what depends on the machine.
    pub fn shorten(&self, file: &str, package: &Package, source: &Source) -> String {
        let path = if Path::new(file) == self.root || file == "lib.rs" { &source.path } else { Path::new(file) };
        let file = path.to_string_lossy().replace('\\', "/");
        let beyond = |root: &str| Some(file.split_once(root)?.1.split_once('/')?.1.to_owned());
        let own = || Some(path.strip_prefix(&package.workspace).ok()?.to_string_lossy().replace('\\', "/"));
        ["/registry/src/", "/rustc/", "/rustlib/src/"].into_iter().find_map(beyond).or_else(own).unwrap_or(file)
    }
}
