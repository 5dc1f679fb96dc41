//! The three traits of a backend.

use std::any::Any;
use std::ops::Range;
use std::time::Duration;

use super::*;
use crate::{Error, ErrorKind, Result};

/// A way to reach devices, such as Level Zero or OpenCL.
///
/// # Safety
///
/// The driver that [`Self::open`] gives has the format, the features and the limits that [`Self::devices`] states at the
/// same index. Kernels are generated from that description, and a driver can crash on one that it does not expect.
pub unsafe trait Backend: Send + Sync + 'static {
    /// The name that `ZEHAT_DEVICE` selects it by: lower-case letters, digits and hyphens.
    fn name(&self) -> &str;

    /// Its devices, in a stable order. If there are none, an [`ErrorKind::NoDevice`] that says why and what to do.
    fn devices(&self) -> Result<Vec<DeviceInfo>>;

    /// Opens the device at `index` of [`Self::devices`]. Each call gives an independent driver.
    fn open(&self, index: usize) -> Result<Box<dyn Driver>>;
}

/// An open device.
///
/// It is dropped after its queues, and only once they are idle; otherwise it is leaked. Dropping it releases its
/// kernels. An [`ErrorKind::DeviceLost`] from any call is final.
///
/// # Safety
///
/// The host address of an allocation must be valid for its whole size until it is freed. A queue must do what its
/// commands say, in order, and touch no other memory of the host's. A wait must not end before the work has.
pub unsafe trait Driver: Any + Send + Sync {
    /// Allocates `bytes`, which is not zero, aligned to 64. The contents are unspecified.
    ///
    /// Every driver has [`MemoryKind::Device`] and [`MemoryKind::Host`].
    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<Allocation>;

    /// Frees an allocation.
    ///
    /// # Safety
    ///
    /// It is a live allocation of this driver, and no unfinished command or live list refers to it.
    unsafe fn free(&self, memory: MemoryHandle) -> Result<()>;

    /// Compiles a kernel, given in the [`Format`] that the device asked for.
    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel>;

    /// The machine code of a kernel, if the driver shows it.
    ///
    /// # Safety
    ///
    /// `kernel` came from this driver.
    unsafe fn machine_code(&self, _kernel: KernelHandle) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Makes every launch end soon with its work undone, from now on. Tells whether the driver can.
    #[doc(hidden)]
    fn __stop_kernels(&self) -> bool {
        false
    }

    /// Frees a kernel before the driver is dropped, which frees those that are left.
    ///
    /// # Safety
    ///
    /// `kernel` came from this driver and is not used again. Its launches have finished, no live list has one, and each
    /// queue has been [told](Queue::forget_kernel).
    unsafe fn release_kernel(&self, _kernel: KernelHandle) -> Result<()> {
        Ok(())
    }

    /// Makes a queue. Queues run independently of each other.
    fn create_queue(&self, options: &QueueOptions) -> Result<Box<dyn Queue>>;

    /// Waits at most `timeout` for an event, and tells whether it has happened. A zero timeout polls. Once it has
    /// happened, the host sees all that the commands before it wrote. Several threads may wait for one event.
    ///
    /// # Safety
    ///
    /// `event` is a live event of this driver.
    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool>;

    /// When the command of a [`Queue::submit_timed`] ran, in nanoseconds on a clock of the device's.
    ///
    /// # Safety
    ///
    /// `event` is a live event from `submit_timed` on a queue of this driver, and it has happened.
    unsafe fn elapsed(&self, _event: EventHandle) -> Result<Option<Range<u64>>> {
        Ok(None)
    }

    /// Gives an event back.
    ///
    /// # Safety
    ///
    /// `event` is a live event of this driver. It has happened, and so has a later event of each queue that was told
    /// to wait for it; or else every queue [has stopped](Queue::has_stopped).
    unsafe fn release_event(&self, event: EventHandle) -> Result<()>;

    /// Encodes commands once, for [`Queue::replay`]. With `None`, they are submitted one by one at each replay.
    ///
    /// # Safety
    ///
    /// As for [`Queue::submit`], and the memory outlives the list.
    unsafe fn record(&self, _commands: &[Command<'_>]) -> Result<Option<ListHandle>> {
        Ok(None)
    }

    /// Destroys a list.
    ///
    /// # Safety
    ///
    /// `list` is a live list of this driver, and no replay of it is unfinished.
    unsafe fn release_list(&self, _list: ListHandle) -> Result<()> {
        Ok(())
    }
}

/// Runs commands in order, each seeing what the earlier ones wrote. No method waits for the device.
///
/// A call that fails has queued nothing, or else returns [`ErrorKind::DeviceLost`].
pub trait Queue: Send {
    /// Queues a command. It need not start before the next [`Self::signal`].
    ///
    /// # Safety
    ///
    /// Its handles are live ones of this queue's driver and stay so until it has run. Its spans lie within their
    /// allocations. A launch's arguments fit the kernel's parameters and keep it within them. Neither the host nor
    /// another queue uses that memory meanwhile, unless both only read.
    unsafe fn submit(&mut self, command: &Command<'_>) -> Result<()>;

    /// Like [`Self::submit`], with an event for [`Driver::elapsed`]. Only called on a queue made with timing.
    ///
    /// # Safety
    ///
    /// As for [`Self::submit`].
    unsafe fn submit_timed(&mut self, command: &Command<'_>) -> Result<EventHandle> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.submit(command) }?;
        self.signal()
    }

    /// An event that happens once everything queued so far has run.
    fn signal(&mut self) -> Result<EventHandle>;

    /// Holds back later commands until an event of another queue has happened.
    ///
    /// # Safety
    ///
    /// `event` is a live event of this queue's driver.
    unsafe fn wait_for(&mut self, event: EventHandle) -> Result<()>;

    /// Queues the commands of a list from [`Driver::record`].
    ///
    /// # Safety
    ///
    /// As for [`Self::submit`] with each of them, and no earlier replay of the list is unfinished.
    unsafe fn replay(&mut self, _list: ListHandle) -> Result<()> {
        Err(Error::new(
            ErrorKind::Driver,
            "the backend implements `record` but not `replay`; implement both or neither",
        ))
    }

    /// Drops what it keeps for a kernel that is about to be [released](Driver::release_kernel).
    ///
    /// # Safety
    ///
    /// `kernel` is a live kernel of this queue's driver, and its launches have finished.
    unsafe fn forget_kernel(&mut self, _kernel: KernelHandle) {}

    /// After the device is lost: whether none of its commands is running or will run, so that their memory can be freed
    /// rather than leaked. It may wait for some seconds to find out.
    fn has_stopped(&mut self) -> bool {
        false
    }
}

/// What a queue is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueueKind {
    /// Every command.
    Compute,
    /// Only [`Command::Copy`], on a copy engine if there is one.
    Copy,
}

/// How to make a queue.
#[derive(Clone, Copy, Debug)]
pub struct QueueOptions {
    pub(crate) kind: QueueKind,
    pub(crate) timing: bool,
    /// For the rare wait that a queue cannot avoid.
    pub(crate) time_limit: Option<Duration>,
}

impl QueueOptions {
    /// Options for a queue of `kind`, with or without timing.
    pub fn new(kind: QueueKind, timing: bool) -> Self {
        Self { kind, timing, time_limit: None }
    }

    /// What the queue is for.
    pub fn kind(&self) -> QueueKind {
        self.kind
    }

    /// Whether [`Queue::submit_timed`] will be called.
    pub fn timing(&self) -> bool {
        self.timing
    }
}
