//! Says why the loader offers no platform. It skips a broken driver in silence, so this looks where it looks.

use std::path::{Path, PathBuf};

/// One line for each registered driver that cannot work.
pub(super) fn broken_drivers() -> Vec<String> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let folder = std::env::var_os("OCL_ICD_VENDORS").map_or_else(|| "/etc/OpenCL/vendors".into(), PathBuf::from);
    let mut files: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "icd"));
    files.sort();
    let describe = |file: &PathBuf| {
        Some(format!("{} {}; reinstall that driver or remove the file", file.display(), defect(file)?))
    };
    files.iter().filter_map(describe).collect()
}

fn defect(file: &Path) -> Option<String> {
    let text = match std::fs::read_to_string(file) {
        Ok(text) => text,
        Err(error) => return Some(format!("cannot be read ({error})")),
    };
    let Some(name) = text.lines().next().filter(|name| !name.is_empty()) else {
        return Some("names no library".into());
    };
    // SAFETY: the OpenCL loader has already opened this library, or tried to. It is never closed, and nothing in it is called.
    unsafe {
        match libloading::Library::new(name).map(std::mem::ManuallyDrop::new) {
            Err(error) => Some(format!("names a library that does not load ({error})")),
            Ok(library) if library.get::<*const ()>(b"clGetExtensionFunctionAddress").is_err() => {
                Some(format!("names {name}, which is no OpenCL driver"))
            }
            Ok(_) => None,
        }
    }
}
