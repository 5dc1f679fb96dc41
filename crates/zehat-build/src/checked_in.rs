//! Model text that is kept with the sources, so that a published crate does not depend on its users' rustc.

use std::path::Path;

use crate::Texts;
use crate::nested::Package;
use crate::source::Source;

const WRITE: &str = "ZEHAT_IMPORT_WRITE";
/// Starts the line before each function's text.
const SEPARATOR: &str = "\n// fn ";

/// Those in the file if it is up to date, and else those that `translate` gives.
pub fn texts(
    path: &Path,
    package: &Package,
    source: &Source,
    translate: impl FnOnce() -> Result<Texts, String>,
) -> Result<Texts, String> {
    println!("cargo::rerun-if-env-changed={WRITE}");
    let header = format!("// Written by zehat-build, from sources whose hash is {:016x}.\n", hash(package, source)?);
    if std::env::var_os(WRITE).is_some_and(|value| value == "1") {
        let texts = translate()?;
        let file = texts.iter().fold(header, |file, (name, text)| file + SEPARATOR + name + "\n" + text);
        return crate::write(path, &file).map(|()| texts);
    }
    crate::rerun_if_changed(path);
    let file = crate::read(path).unwrap_or_default().replace("\r\n", "\n");
    let Some(functions) = file.strip_prefix(&header) else {
        println!("cargo::warning={} is missing or out of date; build once with {WRITE}=1", path.display());
        return translate();
    };
    let function = |part: &str| {
        let (name, text) = part.split_once('\n').unwrap_or((part, ""));
        let verified = zehat_ir::text::parse(text).map(|_| (name.to_owned(), text.to_owned()));
        verified
            .map_err(|error| format!("in {}, `{name}` is damaged ({error}); build once with {WRITE}=1", path.display()))
    };
    functions.split(SEPARATOR).skip(1).map(function).collect()
}

/// FNV-1a of the files, whatever their line endings, and of the enabled features that they name.
fn hash(package: &Package, source: &Source) -> Result<u64, String> {
    source.files.iter().for_each(|file| crate::rerun_if_changed(file));
    let mut all = source.files.iter().map(|file| crate::read(file)).collect::<Result<String, _>>()?;
    let named = Vec::from_iter(package.features.iter().filter(|name| all.contains(&format!("{name:?}"))).cloned());
    all.extend(named);
    let bytes = all.bytes().filter(|byte| *byte != b'\r');
    Ok(bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
}
