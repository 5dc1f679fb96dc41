//! The commands behind a dispatch, a copy and a fill.

use std::sync::Arc;

use super::faults::Faults;
use crate::Result;
use crate::backend::{Argument, Command, Dispatch, KernelHandle, MemoryHandle, Span};
use crate::runtime::buffer::Extent;
use crate::runtime::invalid;
use crate::runtime::kernels::Groups;
use crate::runtime::memory::{self, Access, Claim, Job, Right};
use crate::runtime::queue::{Activity, OpenStream};

/// The longest pattern that a queue fills with.
pub(super) const MAX_PATTERN: usize = 16;

/// Commands that can be queued now or recorded for later.
pub(super) trait Work {
    /// See [`Job::redirect`].
    fn read_instead(&mut self, _from: MemoryHandle, _to: MemoryHandle) {}

    fn commands(&self, visit: &mut impl FnMut(&Command<'_>, Activity<'_>) -> Result<()>) -> Result<()>;
}

impl<W: Work> Job for W {
    fn redirect(&mut self, from: MemoryHandle, to: MemoryHandle) {
        self.read_instead(from, to);
    }

    #[inline]
    unsafe fn submit(&mut self, stream: &mut OpenStream<'_>) -> Result<()> {
        // SAFETY: the caller has claimed what the commands touch.
        self.commands(&mut |command, activity| unsafe { stream.submit(command, activity) })
    }
}

pub(super) struct Run<'a> {
    pub(super) name: &'a Arc<str>,
    pub(super) kernel: KernelHandle,
    pub(super) arguments: &'a mut [Argument],
    pub(super) groups: &'a Groups,
    pub(super) faults: &'a Faults,
}

impl Work for Run<'_> {
    fn read_instead(&mut self, from: MemoryHandle, to: MemoryHandle) {
        redirect(self.arguments, from, to);
    }

    #[inline]
    fn commands(&self, visit: &mut impl FnMut(&Command<'_>, Activity<'_>) -> Result<()>) -> Result<()> {
        let dispatch = dispatch(self.kernel, self.arguments, self.groups, self.faults);
        visit(&Command::Launch(dispatch), Activity::Kernel(self.name))
    }
}

pub(super) fn redirect(arguments: &mut [Argument], from: MemoryHandle, to: MemoryHandle) {
    for argument in arguments {
        match argument {
            Argument::Buffer(span) if span.memory == from => span.memory = to,
            _ => {}
        }
    }
}

#[inline]
pub(super) fn dispatch<'a>(
    kernel: KernelHandle,
    arguments: &'a [Argument],
    groups: &Groups,
    faults: &'a Faults,
) -> Dispatch<'a> {
    let Groups { size: group_size, count: group_count, global: global_size, .. } = *groups;
    Dispatch { kernel, arguments, group_size, group_count, global_size, faults: Some(&faults.slot) }
}

/// Between two spans of one size that are not empty.
pub(super) struct Transfer {
    from: Span,
    to: Span,
}

impl Transfer {
    pub(super) fn new<'a>(from: Extent<'a>, to: Extent<'a>) -> (Self, [Claim<'a>; 2]) {
        (
            Self { from: from.span(), to: to.span() },
            [Claim { storage: from.storage, access: Access::Read }, to.overwrite()],
        )
    }
}

impl Work for Transfer {
    fn read_instead(&mut self, from: MemoryHandle, to: MemoryHandle) {
        if self.from.memory == from {
            self.from.memory = to;
        }
    }

    fn commands(&self, visit: &mut impl FnMut(&Command<'_>, Activity<'_>) -> Result<()>) -> Result<()> {
        visit(&Command::Copy { from: self.from, to: self.to }, Activity::Copy)
    }
}

pub(in crate::runtime) fn require_same_length(from: usize, to: usize) -> Result<()> {
    if from == to {
        return Ok(());
    }
    Err(invalid(format!("cannot copy {from} elements over {to}; take views of one length")))
}

/// Starts a copy that belongs to no compute.
///
/// # Safety
///
/// The extents are of one size and one accelerator, and the caller has borrowed them, `to` mutably.
pub(in crate::runtime) unsafe fn copy_at_once(from: Extent<'_>, to: Extent<'_>) -> Result<()> {
    let engine = to.storage.engine();
    // Replays would not repeat it, and it could not wait for them.
    from.storage.require_outside_recordings(false)?;
    to.storage.require_outside_recordings(true)?;
    if to.bytes == 0 {
        return Ok(());
    }
    let ((mut work, mut claims), stream) = (Transfer::new(from, to), engine.enter_stream());
    // SAFETY: the caller's promise.
    engine.flush(unsafe { memory::run(engine, stream.id(), &mut claims, Right::Borrowed, &mut work) }?)
}

/// Repeats an element of any size over a span that holds at least one, and no part of one.
pub(super) struct Fill<'a> {
    pub(super) to: Span,
    pub(super) element: &'a [u8],
}

impl Work for Fill<'_> {
    fn commands(&self, visit: &mut impl FnMut(&Command<'_>, Activity<'_>) -> Result<()>) -> Result<()> {
        let Self { to, element } = *self;
        let part = |offset, bytes| Span { offset: to.offset + offset, bytes, ..to };
        // The longest pattern that both the start and the elements are multiples of.
        let unit = 1 << (to.offset | element.len() | MAX_PATTERN).trailing_zeros();
        if element.chunks(unit).all(|chunk| chunk == &element[..unit]) {
            return visit(&Command::Fill { to, pattern: &element[..unit] }, Activity::Fill);
        }
        // Write one element in pieces, then double it until the span is full.
        for (index, pattern) in element.chunks(unit).enumerate() {
            visit(&Command::Fill { to: part(index * unit, unit), pattern }, Activity::Fill)?;
        }
        let mut done = element.len();
        while done < to.bytes {
            let bytes = done.min(to.bytes - done);
            visit(&Command::Copy { from: part(0, bytes), to: part(done, bytes) }, Activity::Fill)?;
            done += bytes;
        }
        Ok(())
    }
}
