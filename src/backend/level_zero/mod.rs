//! The `level-zero` backend.
//!
//! Each handle that it gives out is the address of a boxed wrapper, so a launch finds its objects without a look-up.

mod describe;
mod driver;
mod events;
mod hardware_queues;
mod list;
mod program;
mod queue;
mod slabs;
mod wide;

pub(crate) use driver::LevelZeroDriver;

use super::{Backend, DeviceInfo, Driver};
use crate::level_zero::{self as ze, Context, Device};
use crate::{Error, ErrorKind, Result};

pub(crate) struct LevelZeroBackend {
    adopted: Option<Context>,
}

impl LevelZeroBackend {
    pub(crate) fn new() -> Self {
        Self { adopted: None }
    }

    /// A backend whose one device is opened in `context`.
    pub(crate) fn adopt(context: Context) -> Self {
        Self { adopted: Some(context) }
    }

    fn gpus(&self) -> Result<Vec<Device>> {
        Ok(self.adopted.as_ref().map_or_else(Device::all, |context| Ok(vec![context.device().clone()]))?)
    }
}

// SAFETY: a device is described from what its driver reports, and the order of the devices is fixed.
unsafe impl Backend for LevelZeroBackend {
    fn name(&self) -> &str {
        "level-zero"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Ok(self.gpus()?.iter().map(describe::describe).collect())
    }

    fn open(&self, index: usize) -> Result<Box<dyn Driver>> {
        let gpus = self.gpus()?;
        let Some(device) = gpus.get(index) else {
            let message = format!("there is no Level Zero device {index}; choose one below {}", gpus.len());
            return Err(Error::new(ErrorKind::NoDevice, message));
        };
        let context = self.adopted.clone().map_or_else(|| Context::new(device), Ok)?;
        Ok(Box::new(LevelZeroDriver::new(context)?))
    }
}

/// [`Error::downcast_ref`] gives the original back.
impl From<ze::Error> for Error {
    #[cold]
    fn from(error: ze::Error) -> Self {
        let kind = match error.kind() {
            ze::ErrorKind::NoLoader | ze::ErrorKind::NoDevice => ErrorKind::NoDevice,
            ze::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory,
            ze::ErrorKind::DeviceLost => ErrorKind::DeviceLost,
            ze::ErrorKind::Build => ErrorKind::Compile,
            ze::ErrorKind::InvalidArgument | ze::ErrorKind::InUse => ErrorKind::InvalidArgument,
            ze::ErrorKind::Unsupported => ErrorKind::Unsupported,
            ze::ErrorKind::Timeout => ErrorKind::Timeout,
            _ => ErrorKind::Driver,
        };
        Self::wrap(kind, error)
    }
}

fn into_handle<T>(object: Box<T>) -> u64 {
    Box::into_raw(object).expose_provenance() as u64
}

#[inline]
fn from_handle<T>(handle: u64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(handle as usize)
}
