//! What the closure of a compute queues its work with.

use std::marker::PhantomData;
use std::{fmt, ptr, slice};

use zehat_compiler::IndirectSizes;

use super::faults::{Faults, Kept};
use super::recorder::Recorder;
use super::work::{Fill, MAX_PATTERN, Run, Transfer, Work, require_same_length};
use crate::Result;
use crate::runtime::buffer::{Extent, bytes_of, require_valid_zeros};
use crate::runtime::kernels::{FaultArguments, Resolved, Workspace};
use crate::runtime::launch::Origin;
use crate::runtime::memory::{self, Access, Claim, Initially, Right};
use crate::runtime::queue::{Engine, StreamId, Ticket};
use crate::runtime::{
    Accelerator, AsView, AsViewMut, Buffer, Device, Launch, NdRange, Placement, RangeSize, Storable, invalid,
};

/// Queues the work of one [`compute`](Accelerator::compute), [`submit`](Accelerator::submit) or
/// [`record`](Accelerator::record).
///
/// The work runs in the order in which it is queued. No method waits for it, and each borrow ends when the method
/// returns.
pub struct ComputeContext<'a> {
    workspace: &'a mut Workspace,
    output: Output<'a>,
    /// Reads on this thread look at the fault record without a lock.
    stays_on_its_thread: PhantomData<*const ()>,
}

struct Output<'a> {
    accelerator: &'a Accelerator,
    /// The accelerator's, at hand for the warm path.
    engine: &'a Engine,
    faults: &'a Faults,
    may_have_faulted: bool,
    destination: Destination<'a>,
    last: Ticket,
}

pub(super) enum Destination<'a> {
    Stream(StreamId),
    Recorder(&'a mut Recorder),
}

impl<'a> ComputeContext<'a> {
    pub(super) fn new(
        accelerator: &'a Accelerator,
        workspace: &'a mut Workspace,
        faults: &'a Faults,
        destination: Destination<'a>,
    ) -> Self {
        workspace.arguments.variables = matches!(destination, Destination::Recorder(_)).then(Vec::new);
        let (engine, last) = (accelerator.engine(), Ticket::default());
        let output = Output { accelerator, engine, faults, may_have_faulted: false, destination, last };
        Self { workspace, output, stays_on_its_thread: PhantomData }
    }

    /// The point after all its work.
    pub(super) fn last_ticket(&self) -> Ticket {
        self.output.last
    }

    pub(super) fn may_have_faulted(&self) -> bool {
        self.output.may_have_faulted
    }

    /// The accelerator that it queues work on.
    pub fn accelerator(&self) -> &'a Accelerator {
        self.output.accelerator
    }

    /// That accelerator's device.
    pub fn device(&self) -> &'a Device {
        self.output.accelerator.device()
    }

    /// Whether the work is being recorded, so that the host cannot see its results yet.
    pub fn is_recording(&self) -> bool {
        matches!(self.output.destination, Destination::Recorder(_))
    }

    /// Queues a kernel over a range, compiling it first if this is its first use.
    ///
    /// Once a kernel of this compute has faulted, later ones do nothing.
    ///
    /// # Errors
    ///
    /// If a buffer belongs to another accelerator, the range or its groups do not suit the kernel or the device, the
    /// kernel cannot be compiled, or the device fails. Nothing has then been queued. A fault comes from the compute.
    #[inline]
    pub fn dispatch(&mut self, range: NdRange, launch: impl Launch) -> Result<()> {
        // SAFETY: the claims are used only within this function.
        let origin = unsafe { self.workspace.arguments.bind(launch) }?;
        self.dispatch_bound(&range, &origin)
    }

    /// [`Self::dispatch`] over a range whose sizes are read when the kernel runs, so that an earlier kernel or a
    /// [`Variable`](crate::Variable) can give them with no read by the host.
    ///
    /// `sizes` has one for x, and perhaps for y and z. They replace those of `bound`, and must not exceed them. Groups
    /// are made for `bound`, and those past the sizes end at once. If the kernel's work-items cooperate, the last group
    /// runs whole: test the id against `kc.global_size()`.
    ///
    /// # Errors
    ///
    /// As for [`Self::dispatch`], if there are no sizes or more than `bound` has dimensions, or if the kernel came as
    /// SPIR-V. A size over its bound is a fault, unless `bound` is empty.
    pub fn dispatch_indirect(&mut self, bound: NdRange, sizes: impl RangeSize, launch: impl Launch) -> Result<()> {
        let arguments = &mut self.workspace.arguments;
        // SAFETY: the claims are used only within this function.
        let (origin, sizes) = unsafe { (arguments.bind(launch)?, arguments.bind_sizes(sizes)) };
        let most = bound.dimensions();
        match sizes {
            IndirectSizes::Buffer { axes, .. } if !(1..=most).contains(&axes) => Err(invalid(format!(
                "{axes} sizes are given for a range of {most} dimensions; give a view with one for each"
            ))),
            _ => self.dispatch_bound(&bound, &origin),
        }
    }

    fn dispatch_bound(&mut self, range: &NdRange, origin: &Origin) -> Result<()> {
        let Self { workspace, output, .. } = self;
        let Output { accelerator, engine, faults, may_have_faulted, .. } = *output;
        engine.check()?;
        workspace.require_own_buffers(accelerator)?;
        if range.is_empty() {
            return Ok(());
        }
        if let Destination::Recorder(recorder) = &mut output.destination {
            recorder.bind_variables(accelerator, &mut workspace.arguments)?;
        }
        let Resolved { name, compiled, groups, given, lowered_arguments } =
            workspace.resolve(accelerator, origin, range, may_have_faulted)?;
        let is_ready = compiled.lower_in_place(&mut given.values) || compiled.lowered.is_none();
        let is_recorded = matches!(output.destination, Destination::Recorder(_));
        let log = compiled.prints().map(|prints| faults.print_log(prints, is_recorded)).transpose()?;
        let arguments = match (!is_ready).then(|| faults.record()).flatten() {
            Some(record) => {
                let prints = log.as_ref().map(|(storage, number)| {
                    // SAFETY: the claim is used only within this function, which `log` lasts to the end of.
                    given.claims.push(Claim { storage: unsafe { &*ptr::from_ref(storage) }, access: Access::Write });
                    (storage.span(0, storage.bytes()), *number)
                });
                let faults = FaultArguments { record, may_have_faulted, prints };
                compiled.lower_arguments((&given.values, &given.facts), groups, faults, lowered_arguments);
                lowered_arguments
            }
            None => &mut given.values,
        };
        let mut work = Run { name, kernel: compiled.kernel.handle, arguments, groups, faults };
        // SAFETY: the launch borrows its buffers, its arguments fit the kernel, and the kernel keeps within them.
        unsafe { output.queue(&mut given.claims, &mut work) }?;
        output.may_have_faulted |= compiled.may_fault;
        let kept = if let Destination::Stream(_) = output.destination {
            faults.note_launch(output.last, compiled.may_fault || log.is_some());
            (compiled.may_fault && compiled.lowered.is_some()).then_some(Kept::UntilSeen)
        } else {
            Some(Kept::Always)
        };
        if let Some(kept) = kept
            && let Some(owner) = origin.owner()
        {
            faults.keep(owner, kept);
        }
        Ok(())
    }

    /// Queues the setting of every element of a buffer or a view to `value`.
    ///
    /// # Errors
    ///
    /// If it belongs to another accelerator, or the device fails.
    pub fn fill<T: Storable>(&mut self, destination: &mut impl AsViewMut<T>, value: T) -> Result<()> {
        // SAFETY: the extent is borrowed mutably, and holds whole elements.
        unsafe { self.repeat(&bytes_of(slice::from_ref(&value))?, destination.as_view_mut().0.extent) }
    }

    /// # Safety
    ///
    /// The extent is borrowed mutably, and is a whole number of elements.
    unsafe fn repeat(&mut self, element: &[u8], to: Extent<'_>) -> Result<()> {
        to.storage.require_owner(self.accelerator().pool())?;
        if to.bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { self.output.queue(&mut [to.overwrite()], &mut Fill { to: to.span(), element }) }
    }

    /// Queues a copy of one buffer or view over another.
    ///
    /// # Errors
    ///
    /// If their lengths differ, one belongs to another accelerator (see [`Buffer::copy_from`]), or the device fails.
    pub fn copy<T: Storable>(&mut self, source: impl AsView<T>, destination: &mut impl AsViewMut<T>) -> Result<()> {
        let (from, to) = (source.as_view(), destination.as_view_mut().0);
        require_same_length(from.len(), to.len())?;
        [from, to].iter().try_for_each(|view| view.extent.storage.require_owner(self.accelerator().pool()))?;
        if to.extent.bytes == 0 {
            return Ok(());
        }
        let (mut work, mut claims) = Transfer::new(from.extent, to.extent);
        // SAFETY: both extents are borrowed, the second one mutably, so they are apart.
        unsafe { self.output.queue(&mut claims, &mut work) }
    }

    /// A buffer for intermediate results, whose contents are unspecified. It may be dropped right after its last
    /// dispatch, and a recording then reuses its memory. So in a recording, too, it starts unspecified at each replay,
    /// unless the host or another compute has written it.
    ///
    /// # Errors
    ///
    /// As for [`Accelerator::buffer_from`].
    pub fn scratch<T: Storable>(&mut self, len: usize) -> Result<Buffer<T>> {
        let (accelerator, device) = (self.accelerator(), self.device());
        let make =
            || Buffer::new(accelerator.pool(), len, Placement::Automatic.memory_on(device)?, Initially::Unspecified);
        let Destination::Recorder(recorder) = &mut self.output.destination else { return make() };
        recorder.share_dropped_scratch();
        make().inspect(|buffer| recorder.scratches.add(buffer.storage()))
    }

    /// [`Self::scratch`] that starts as zeros, at each replay too.
    ///
    /// # Errors
    ///
    /// As for [`Accelerator::buffer`].
    pub fn scratch_zeroed<T: Storable>(&mut self, len: usize) -> Result<Buffer<T>> {
        require_valid_zeros::<T>()?;
        let buffer = self.scratch::<T>(len)?;
        let zeros = &[0; MAX_PATTERN][..1 << (size_of::<T>() | MAX_PATTERN).trailing_zeros()];
        // SAFETY: nobody else has the buffer yet, and each of its elements is a whole number of the zeros.
        unsafe { self.repeat(zeros, buffer.as_view().extent) }?;
        Ok(buffer)
    }
}

impl Output<'_> {
    /// # Safety
    ///
    /// The claims are on borrowed buffers of this accelerator, and cover all that the work touches but the fault record.
    #[inline]
    unsafe fn queue(&mut self, claims: &mut [Claim<'_>], work: &mut impl Work) -> Result<()> {
        match &mut self.destination {
            Destination::Stream(stream) => {
                // SAFETY: the caller's promise.
                self.last = unsafe { memory::run(self.engine, *stream, claims, Right::Borrowed, work) }?;
                Ok(())
            }
            Destination::Recorder(recorder) => recorder.add(claims, work),
        }
    }
}

impl fmt::Debug for ComputeContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ComputeContext").field("accelerator", self.accelerator()).finish_non_exhaustive()
    }
}
