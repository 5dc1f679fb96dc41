//! The `opencl` backend: other vendors' GPUs, and Intel's that are too old for Level Zero.

mod api;
mod device;
mod diagnosis;
mod driver;
mod hazards;
mod kernel;
mod memory;
mod queue;
mod quirks;
mod stack;
mod status;
#[cfg(test)]
mod tests;
mod watcher;

use super::{Backend, DeviceInfo, Driver, Format};
use crate::{Error, ErrorKind, Result};

/// Every device of every platform that the system's OpenCL loader knows.
pub(crate) struct OpenClBackend;

impl OpenClBackend {
    pub(crate) fn new() -> Self {
        Self
    }
}

/// The format that `ZEHAT_OPENCL_ROUTE` forces, if any.
fn forced_format() -> Result<Option<Format>> {
    let routes = [("auto", None), ("spirv", Some(Format::SpirV)), ("c", Some(Format::OpenClC))];
    Ok(crate::settings::choice("ZEHAT_OPENCL_ROUTE", &routes)?.flatten())
}

// SAFETY: a device is described from what its driver reports, and the devices are listed once.
unsafe impl Backend for OpenClBackend {
    fn name(&self) -> &str {
        "opencl"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let forced = forced_format()?;
        Ok(device::all()?.iter().map(|device| device.info(forced)).collect())
    }

    fn open(&self, index: usize) -> Result<Box<dyn Driver>> {
        let all = device::all()?;
        let device = all.get(index).ok_or_else(|| {
            Error::new(ErrorKind::NoDevice, format!("there is no OpenCL device {index}; the last is {}", all.len() - 1))
        })?;
        if forced_format()? == Some(Format::SpirV) && !device.takes_our_spirv() {
            let message = format!(
                "{} takes no SPIR-V 1.2 or later that zehat can rely on; set ZEHAT_OPENCL_ROUTE to `c` or `auto`",
                device.name()
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        hazards::warn_once(device);
        Ok(Box::new(driver::OpenClDriver::open(device)?))
    }
}
