//! An open device.

use std::fmt;
use std::sync::Arc;

use super::buffer::require_valid_zeros;
use super::compute::{self, Lanes};
use super::kernels::{Kernels, Workspace};
use super::memory::{Initially, Pool};
use super::queue::{Engine, Wakers};
use super::tables::Tables;
use super::{Buffer, Builder, ComputeContext, Device, Launch, NdRange, Pending, Placement, Prepared, Profile};
use super::{Recording, Statistics, Storable};
use crate::backend::{Backend, MemoryKind};
use crate::tuning::Tuning;
use crate::{Error, ErrorKind, Result};

/// An open device, with its memory and its compiled kernels.
///
/// Clones share all of it, and any number of threads may use it at once. Once the device is lost, every call returns
/// that [`ErrorKind::DeviceLost`]. Intel's driver keeps a GPU lost until the process ends.
#[derive(Clone)]
pub struct Accelerator(pub(super) Arc<Parts>);

pub(super) struct Parts {
    pub(super) wakers: Wakers,
    pub(super) lanes: Lanes,
    pub(super) kernels: Arc<Kernels>,
    tables: Tables,
    pool: Arc<Pool>,
    /// Where automatic placement puts a buffer.
    memory: MemoryKind,
    tuning: Tuning,
}

impl Accelerator {
    /// Opens the device of `ZEHAT_DEVICE`, or else the best one: a Level Zero GPU (discrete first), another GPU, then
    /// the `cpu` backend.
    ///
    /// # Errors
    ///
    /// As for [`Builder::build`].
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Opens the device of `ZEHAT_DEVICE` if `predicate` accepts it, and otherwise the best one that it accepts.
    ///
    /// # Errors
    ///
    /// As for [`Builder::build`].
    pub fn select(predicate: impl FnMut(&Device) -> bool) -> Result<Self> {
        Self::builder().select(predicate).build()
    }

    /// Opens the best device of a backend, which need not be registered.
    ///
    /// # Errors
    ///
    /// As for [`Builder::build`].
    pub fn with_backend(backend: impl Backend) -> Result<Self> {
        Self::builder().backend(backend).build()
    }

    /// Starts an accelerator with settings of its own.
    pub fn builder<'a>() -> Builder<'a> {
        Builder::default()
    }

    pub(super) fn from_parts(pool: Arc<Pool>, kernels: Kernels, memory: MemoryKind, tuning: Tuning) -> Self {
        let (wakers, lanes, kernels) = (Wakers::default(), Lanes::default(), Arc::new(kernels));
        Self(Arc::new(Parts { wakers, lanes, kernels, tables: Tables::default(), pool, memory, tuning }))
    }

    pub(crate) fn tables(&self) -> &Tables {
        &self.0.tables
    }

    pub(crate) fn tuning(&self) -> &Tuning {
        &self.0.tuning
    }

    /// The device, with its name, limits and features.
    pub fn device(&self) -> &Device {
        &self.engine().device
    }

    /// A buffer of `len` zeros.
    ///
    /// # Errors
    ///
    /// If it is too large for the device, memory has run out, or zeros are no value of `T`.
    pub fn buffer<T: Storable>(&self, len: usize) -> Result<Buffer<T>> {
        self.buffer_in(len, Placement::Automatic)
    }

    /// A buffer with a copy of `data`.
    ///
    /// # Errors
    ///
    /// If it is too large for the device, or memory has run out.
    pub fn buffer_from<T: Storable>(&self, data: &[T]) -> Result<Buffer<T>> {
        self.buffer_from_in(data, Placement::Automatic)
    }

    /// [`Self::buffer`], in a kind of memory of your choice.
    ///
    /// # Errors
    ///
    /// Also if the device has no such memory.
    pub fn buffer_in<T: Storable>(&self, len: usize, placement: Placement) -> Result<Buffer<T>> {
        require_valid_zeros::<T>()?;
        Buffer::new(self.pool(), len, self.memory_for(placement)?, Initially::Zeros)
    }

    /// [`Self::buffer_from`], in a kind of memory of your choice.
    ///
    /// # Errors
    ///
    /// Also if the device has no such memory.
    pub fn buffer_from_in<T: Storable>(&self, data: &[T], placement: Placement) -> Result<Buffer<T>> {
        Buffer::from_slice(self.pool(), data, self.memory_for(placement)?)
    }

    /// Runs `body`, waits for the work that it queues, and returns what it returned.
    ///
    /// # Errors
    ///
    /// The first [fault](crate::Fault) of its kernels, a failure of the device, or else the error of `body`.
    pub fn compute<R>(&self, body: impl FnOnce(&mut ComputeContext<'_>) -> Result<R>) -> Result<R> {
        let (value, mut finish) = compute::start(self, body)?;
        finish.wait(self.engine())?;
        value
    }

    /// [`Self::compute`] without the wait. Its buffers may be used at once: they order later work after this.
    ///
    /// # Errors
    ///
    /// The error of `body`, or a failure of the device. A fault comes from the handle.
    pub fn submit<R>(&self, body: impl FnOnce(&mut ComputeContext<'_>) -> Result<R>) -> Result<Pending<R>> {
        let (value, finish) = compute::start(self, body)?;
        Pending::new(self, finish, value?)
    }

    /// Runs `body` once and keeps the work that it queues, to be [replayed](Recording::replay). None of it runs now.
    ///
    /// # Errors
    ///
    /// The error of `body`, or a failure of the device. Inside `body`, the host can neither write a buffer that the
    /// recording already uses nor read one that it writes.
    pub fn record(&self, body: impl FnOnce(&mut ComputeContext<'_>) -> Result<()>) -> Result<Recording> {
        Recording::new(self, body)
    }

    /// Compiles a kernel without running it.
    ///
    /// A dispatch compiles another variant if its range leaves other bounds checks to make, or a group to mask.
    /// [`Self::prepare_for`] compiles the very one.
    ///
    /// # Errors
    ///
    /// If the device lacks a feature that the kernel needs, or a compiler refuses it.
    pub fn prepare(&self, launch: impl Launch) -> Result<Prepared> {
        Workspace::default().prepare(self, None, launch)
    }

    /// Compiles just what dispatching `launch` over `range` would run.
    ///
    /// # Errors
    ///
    /// As for [`ComputeContext::dispatch`].
    pub fn prepare_for(&self, range: NdRange, launch: impl Launch) -> Result<Prepared> {
        Workspace::default().prepare(self, Some(range), launch)
    }

    /// Waits for all the work that any thread has queued so far.
    ///
    /// # Errors
    ///
    /// If the device fails, or the time limit passes. A fault goes to its own compute's handle.
    pub fn wait_idle(&self) -> Result<()> {
        self.engine().check()?;
        self.engine().drain()?;
        self.0.lanes.settle_prints()
    }

    /// Counts of its work and its memory.
    pub fn statistics(&self) -> Statistics {
        Statistics { compilations: self.0.kernels.compilations(), ..self.pool().statistics() }
    }

    /// Gives the memory that is kept for reuse back to the driver, and returns how many bytes that was. It also frees
    /// what was compiled for kernels that have been dropped.
    ///
    /// # Errors
    ///
    /// As for [`Self::wait_idle`]: it waits for the work that still uses that memory.
    pub fn trim(&self) -> Result<u64> {
        self.engine().check()?;
        self.0.tables.clear();
        self.0.lanes.forget_dropped_kernels();
        self.0.kernels.free_dropped(self.engine(), true)?;
        self.pool().trim()
    }

    /// Waits for all queued work, and returns the device's times since the last call.
    ///
    /// # Errors
    ///
    /// If [profiling](Builder::profile) is off, or as for [`Self::wait_idle`].
    pub fn take_profile(&self) -> Result<Profile> {
        let message = "this accelerator does not profile; make it with `Builder::profile`, or set ZEHAT_PROFILE=1";
        let profiler = self.engine().profiler.as_ref().ok_or_else(|| Error::new(ErrorKind::Config, message))?;
        self.wait_idle()?;
        Ok(profiler.take())
    }

    /// The sub-group size of the device's matrix engines, if it has any and they have passed their test.
    pub(crate) fn working_matrix_engine_width(&self) -> Result<Option<u32>> {
        let works = self.0.kernels.matrix_engine_works(self.engine())?;
        Ok(self.device().matrix_engine_width().filter(|_| works))
    }

    #[inline]
    pub(super) fn pool(&self) -> &Arc<Pool> {
        &self.0.pool
    }

    #[inline]
    pub(super) fn engine(&self) -> &Engine {
        &self.0.pool.engine
    }

    pub(super) fn memory_for(&self, placement: Placement) -> Result<MemoryKind> {
        if placement == Placement::Automatic { Ok(self.0.memory) } else { placement.memory_on(self.device()) }
    }
}

impl fmt::Debug for Accelerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Accelerator").field(&format_args!("{}", self.device())).finish()
    }
}
