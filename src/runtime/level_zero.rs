//! Sharing a context and memory with other users of Level Zero.

use std::any::Any;

use bytemuck::Pod;

use super::compute::check_running_computes;
use super::memory::{BLOCK_ALIGN, Storage};
use super::queue::Engine;
use super::{Accelerator, Buffer, Builder, invalid};
use crate::backend::MemoryKind;
use crate::backend::level_zero::{LevelZeroBackend, LevelZeroDriver};
use crate::level_zero::{self as ze, Context, Memory};
use crate::{Error, ErrorKind, Result};

fn driver(engine: &Engine) -> Result<&LevelZeroDriver> {
    engine.check()?;
    (engine.driver() as &dyn Any).downcast_ref().ok_or_else(|| {
        let message = format!("{} has no Level Zero handles; use a device of the `level-zero` backend", engine.device);
        Error::new(ErrorKind::Unsupported, message)
    })
}

impl Builder<'_> {
    /// Works in an existing Level Zero context, whatever `ZEHAT_DEVICE` says. [`Context::from_raw`] gives that of another
    /// library.
    pub fn level_zero_context(self, context: &Context) -> Self {
        self.backend(LevelZeroBackend::adopt(context.clone()))
    }
}

impl Accelerator {
    /// Its Level Zero context, which leads to the raw handles of the context, the device and the driver.
    ///
    /// # Errors
    ///
    /// If it is not of the `level-zero` backend, or the device is lost.
    pub fn level_zero_context(&self) -> Result<&Context> {
        driver(self.engine()).map(LevelZeroDriver::context)
    }

    /// A buffer over `len` elements that another library has allocated in this accelerator's
    /// [context](Self::level_zero_context), as device, host or shared memory.
    ///
    /// It never frees them, and dropping it waits for the work that uses them. What the host writes to device memory
    /// reaches it only when a kernel needs it, or by [`Buffer::device_pointer`].
    ///
    /// # Errors
    ///
    /// If `pointer` is not aligned to 64 bytes, if the elements are none or do not lie in one allocation of the
    /// context, or as for [`Self::level_zero_context`].
    ///
    /// # Safety
    ///
    /// The elements are initialised. The allocation outlives the buffer, the recordings that use it and the work
    /// queued on them. Until then nothing else uses any part of it, except as [`Buffer::device_pointer`] allows.
    pub unsafe fn adopt<T: Pod>(&self, pointer: *mut T, len: usize) -> Result<Buffer<T>> {
        let (driver, align) = (driver(self.engine())?, align_of::<T>().max(BLOCK_ALIGN));
        if !pointer.addr().is_multiple_of(align) {
            return Err(invalid(format!("cannot adopt memory at {pointer:p}; allocate it aligned to {align} bytes")));
        }
        let bytes = len.saturating_mul(size_of::<T>());
        // SAFETY: the caller keeps the allocation alive.
        let memory = unsafe { Memory::from_raw(driver.context(), pointer.cast(), bytes) };
        let memory = self.engine().watch(memory.map_err(Error::from))?;
        let kind = match memory.kind() {
            ze::MemoryKind::Host => MemoryKind::Host,
            ze::MemoryKind::Shared => MemoryKind::Shared,
            _ => MemoryKind::Device,
        };
        let block = self.pool().adopt(driver.adopt(memory), bytes, kind);
        Ok(Buffer::from_storage(Storage::adopt(block, bytes, align), len))
    }
}

impl<T: Pod> Buffer<T> {
    /// The address of its elements in its accelerator's [context](Accelerator::level_zero_context), for libraries such
    /// as oneMKL and SYCL.
    ///
    /// It waits for the work that uses the buffer, moves the latest contents there, and counts them as changed. The other
    /// library may then read and write them, and must have finished before the buffer is next used, replayed or dropped.
    /// Call this again for each such turn; the address stays the same.
    ///
    /// # Errors
    ///
    /// As for [`Self::read`] and [`Accelerator::level_zero_context`].
    pub fn device_pointer(&mut self) -> Result<*mut T> {
        let storage = self.storage();
        let driver = driver(storage.engine())?;
        check_running_computes()?;
        // SAFETY: the buffer is borrowed mutably.
        unsafe { storage.settle() }?;
        let span = storage.span(0, storage.bytes());
        // SAFETY: the storage keeps its allocation alive.
        Ok(unsafe { driver.memory(span.memory()) }.as_raw().wrapping_byte_add(span.offset()).cast())
    }
}
