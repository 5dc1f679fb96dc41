//! Writes each compiled kernel into a folder, as files whose names differ only in their extensions.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use zehat_compiler::Lowered;
use zehat_ir::{Verified, text};

use crate::backend::{DeviceInfo, Format, Program};
use crate::{Error, ErrorKind, Result};

const MAX_NAME: usize = 48;

pub(crate) struct Dump(PathBuf);

/// The path of one variant's files, without an extension.
pub(super) struct Dumped(PathBuf);

impl Dump {
    pub(crate) fn new(folder: PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder).map_err(|error| {
            let message =
                format!("cannot make the folder {folder:?} to dump kernels in: {error}; set ZEHAT_DUMP to another");
            Error::new(ErrorKind::Config, message)
        })?;
        Ok(Self(folder))
    }

    pub(super) fn write(
        &self,
        device: &DeviceInfo,
        program: &Program<'_>,
        source: Option<&Verified>,
        lowered: Option<&Lowered>,
    ) -> Dumped {
        let model = source.map(|kernel| text::print(kernel));
        let mut hasher = DefaultHasher::new();
        (&device.name, program.code, program.large_buffers, program.large_registers, &model).hash(&mut hasher);
        let name = source.map_or(program.entry, |kernel| &kernel.name).chars().take(MAX_NAME);
        let name: String = name.map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
        let dumped = Dumped(self.0.join(format!("{name}-{:08x}", hasher.finish() as u32)));

        match program.format {
            Format::SpirV => dumped.add("spv", program.code),
            Format::OpenClC => dumped.add("cl", program.code),
            Format::ModelText | Format::Host => {}
        }
        if let Some(model) = model {
            dumped.add("zehat", model.as_bytes());
        }
        if let Some(lowered) = lowered {
            dumped.add("lowered.zehat", text::print(&lowered.kernel).as_bytes());
            dumped.add("checks.txt", lowered.remaining_checks().as_bytes());
        }
        dumped
    }
}

impl Dumped {
    pub(super) fn add(&self, extension: &str, contents: &[u8]) {
        let path = self.0.with_extension(extension);
        if let Err(error) = fs::write(&path, contents) {
            log::warn!("cannot dump to {path:?}: {error}");
        }
    }
}
