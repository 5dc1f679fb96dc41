//! Sharing a context, memory and kernels with other users of Level Zero.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use super::compute::check_running_computes;
use super::launch::ForeignProgram;
use super::memory::{BLOCK_ALIGN, Storage};
use super::queue::Engine;
use super::{Accelerator, Buffer, Builder, LaunchBuilder, invalid};
use crate::backend::level_zero::{LevelZeroBackend, LevelZeroDriver};
use crate::backend::{Format, MemoryKind, Parameter};
use crate::level_zero::{self as ze, Context, Interface, Memory};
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
            ze::MemoryKind::Device => MemoryKind::Device,
            ze::MemoryKind::Host => MemoryKind::Host,
            ze::MemoryKind::Shared => MemoryKind::Shared,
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

/// A kernel in someone else's SPIR-V, such as what `ocloc` or Clang make of OpenCL C, to launch on buffers through
/// Level Zero.
///
/// Each accelerator compiles it at its first dispatch and keeps it, so make it once. Clones share that.
///
/// ```no_run
/// # use zehat::prelude::*;
/// # let (acc, spirv) = (Accelerator::new()?, Vec::<u8>::new());
/// // SAFETY: this is `kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }`.
/// let scale = unsafe { zehat::SpirvKernel::new(&spirv, "scale")? };
/// let mut x = acc.buffer_from(&[1.0f32; 1024])?;
/// // SAFETY: there is an element for each work-item.
/// let launch = unsafe { scale.launch() }.buffer_mut(&mut x).scalar(2.0f32);
/// acc.compute(|cc| cc.dispatch(NdRange::d1(1024), launch))?;
/// # Ok::<(), zehat::Error>(())
/// ```
#[derive(Clone)]
pub struct SpirvKernel(Arc<ForeignProgram>);

impl SpirvKernel {
    /// The entry point `name` of a module, as the bytes of its file.
    ///
    /// # Errors
    ///
    /// If the bytes are not SPIR-V for OpenCL, if there is no such entry point, or if it takes anything but pointers
    /// and values of 1, 2, 4 or 8 bytes.
    ///
    /// # Safety
    ///
    /// As for [`Module::from_spirv`](ze::Module::from_spirv).
    pub unsafe fn new(spirv: &[u8], name: &str) -> Result<Self> {
        let (words, []) = spirv.as_chunks() else {
            return Err(invalid("the module is not SPIR-V: it is not made of 32-bit words. Check it with spirv-val"));
        };
        let interface = Interface::read(&words.iter().copied().map(u32::from_ne_bytes).collect::<Vec<_>>())?;
        let Some(parameters) = interface.kernels.get(name) else {
            let mut names: Vec<_> = interface.kernels.keys().collect();
            names.sort();
            return Err(invalid(format!("the module has no kernel {name:?}; choose one of {names:?}")));
        };
        let parameter = |(number, parameter): (u32, &ze::Parameter)| match *parameter {
            ze::Parameter::Memory => Ok(Parameter::Buffer),
            ze::Parameter::Local => Ok(Parameter::Local),
            ze::Parameter::Value(bytes @ (1 | 2 | 4 | 8)) => Ok(Parameter::Scalar(bytes as u8)),
            _ => {
                let message = format!(
                    "parameter {number} of kernel `{name}` is a struct, an image or a long vector; pass it in a buffer, \
                     or launch the kernel with `zehat::level_zero`"
                );
                Err(Error::new(ErrorKind::Unsupported, message))
            }
        };
        let parameters = (1..).zip(parameters).map(parameter).collect::<Result<_>>()?;
        let local = interface.group_sizes.get(name).copied();
        // SAFETY: the caller vouches for the code, and the parameters are those that it declares.
        Ok(Self(Arc::new(unsafe { ForeignProgram::new(Format::SpirV, spirv.into(), name.into(), parameters, local) })))
    }

    /// Starts a launch. Add one argument for each parameter, in order; the dispatch checks their kinds and sizes.
    ///
    /// Nothing masks extra work-items, so the range must be a whole number of groups.
    ///
    /// # Safety
    ///
    /// Over the range and the arguments that it will be given, the kernel stays within its buffers, writes only those
    /// given to [`LaunchBuilder::buffer_mut`], and does nothing that SPIR-V leaves undefined. Unlike a Rust kernel, it
    /// runs even after an earlier kernel of its compute has faulted and left buffers with unspecified values.
    pub unsafe fn launch<'a>(&self) -> LaunchBuilder<'a> {
        // SAFETY: the caller's promise is the same.
        unsafe { LaunchBuilder::foreign(self.0.clone()) }
    }
}

impl fmt::Debug for SpirvKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpirvKernel").field(&self.0.entry).finish()
    }
}
