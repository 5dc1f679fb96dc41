//! The files of one dumped kernel, whose names differ only in their endings.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use zehat::model::{Verified, text};

use super::Form;
use crate::failure::{Failure, Result};

/// The longer of two endings that match comes first.
const ENDINGS: [(Form, &str); 6] = [
    (Form::Lowered, ".lowered.zehat"),
    (Form::Model, ".zehat"),
    (Form::Spirv, ".spv"),
    (Form::OpenclC, ".cl"),
    (Form::Checks, ".checks.txt"),
    (Form::Summary, ".bin"),
];

pub struct Dump {
    stem: PathBuf,
    /// The file that was named, whose ending may be in capitals.
    named: (Form, PathBuf),
    files: Vec<(Form, Vec<u8>)>,
}

impl Dump {
    /// The files beside `path`, and the form of that one.
    pub fn read(path: &Path) -> Result<(Self, Form)> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let Some(&(own_form, ending)) = ENDINGS.iter().find(|(_, ending)| name.ends_with(ending)) else {
            let (path, endings) = (path.display(), ENDINGS.map(|(_, ending)| ending).join(" "));
            return Err(Failure::usage(format_args!(
                "{path} is not a kernel; name a file that ends in one of {endings}"
            )));
        };
        let stem = ending.matches('.').fold(path.to_owned(), |path, _| path.with_extension(""));
        let mut dump = Self { stem, named: (own_form, path.to_owned()), files: Vec::new() };
        for (form, _) in ENDINGS {
            let path = dump.path(form);
            match read(&path) {
                Ok(contents) => dump.files.push((form, contents)),
                Err(error) if error.kind() == io::ErrorKind::NotFound && form != own_form => {}
                Err(error) => return Err(Failure::usage(format_args!("cannot read {}: {error}", path.display()))),
            }
        }
        // A mistake in the file that was named matters even where only its text is shown.
        if matches!(own_form, Form::Model | Form::Lowered) {
            dump.model(own_form)?;
        }
        Ok((dump, own_form))
    }

    pub fn path(&self, form: Form) -> PathBuf {
        if form == self.named.0 {
            return self.named.1.clone();
        }
        let mut path = OsString::from(&self.stem);
        path.extend(ENDINGS.iter().filter(|(own, _)| *own == form).map(|(_, ending)| ending.as_ref()));
        path.into()
    }

    pub fn file(&self, form: Form) -> Option<&[u8]> {
        self.files.iter().find(|(own, _)| *own == form).map(|(_, contents)| &contents[..])
    }

    /// The kernel as written or as lowered, if there is such a file.
    pub fn model(&self, form: Form) -> Result<Option<Verified>> {
        let path = self.path(form);
        let parse = |contents| -> std::result::Result<_, Box<dyn std::error::Error>> {
            Ok(Verified::new(text::parse_named(str::from_utf8(contents)?, &path.to_string_lossy())?)?)
        };
        let parsed = self.file(form).map(parse).transpose();
        parsed.map_err(|error| Failure::usage(format_args!("{}: {error}", path.display())))
    }

    pub fn lacks_model(&self) -> Failure {
        let path = self.path(Form::Model);
        Failure::usage(format_args!("this needs the model text, {}, which ZEHAT_DUMP writes", path.display()))
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut contents = Vec::new();
    if File::open(path)?.take(text::MAX_BYTES as u64 + 1).read_to_end(&mut contents)? > text::MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", text::MAX_BYTES >> 20)));
    }
    Ok(contents)
}
