//! Turning commands into appends.

use zehat_level_zero::__private::Encoder;

use super::from_handle;
use super::program::Compiled;
use super::wide::{Source, WideTransfers};
use crate::Result;
use crate::backend::{Argument, Command, Dispatch, KernelHandle, Span};
use crate::level_zero::{Event, Kernel, Memory};

/// An immediate or recorded list, with its own handle for each kernel that it has launched.
pub(super) struct List {
    pub encoder: Encoder,
    /// By the kernel's index, then narrow or wide.
    kernels: Vec<[Option<Box<Kernel>>; 2]>,
    wide: WideTransfers,
}

impl List {
    pub(super) fn new(encoder: Encoder) -> Self {
        Self { encoder, kernels: Vec::new(), wide: WideTransfers::default() }
    }

    /// # Safety
    /// As for [`Queue::forget_kernel`](crate::backend::Queue::forget_kernel).
    pub(super) unsafe fn forget(&mut self, kernel: KernelHandle) {
        // SAFETY: the caller's kernel is live.
        let index = unsafe { &*from_handle::<Compiled>(kernel.raw()) }.index;
        self.kernels.get_mut(index).map(std::mem::take);
    }

    /// # Safety
    /// As for [`Queue::submit`](crate::backend::Queue::submit).
    #[inline(never)]
    pub(super) unsafe fn append(&mut self, command: &Command<'_>, event: Option<&mut Event>) -> Result<()> {
        // SAFETY: the caller keeps the handles alive, and the host off the memory, until the command has run.
        unsafe {
            let address = |span: &Span| memory(span).address(span.offset(), span.bytes());
            let place = |span: &Span| (memory(span), span.offset());
            let is_cut_short = |span: &Span| self.encoder.cuts_transfers_short(memory(span));
            match command {
                Command::Launch(dispatch) => self.launch(dispatch, event),
                Command::Copy { from, to } if is_cut_short(from) || is_cut_short(to) => self.wide.append(
                    &mut self.encoder,
                    place(to),
                    to.bytes() as u64,
                    Source::Memory(place(from)),
                    event,
                ),
                Command::Fill { to, pattern } if is_cut_short(to) => {
                    self.wide.append(&mut self.encoder, place(to), to.bytes() as u64, Source::Pattern(pattern), event)
                }
                Command::Copy { from, to } => Ok(self.encoder.copy(address(to)?, address(from)?, to.bytes(), event)?),
                Command::Fill { to, pattern } => {
                    Ok(self.encoder.fill(address(to)?, to.bytes(), shortest(pattern), event)?)
                }
            }
        }
    }

    /// # Safety
    /// As for [`Self::append`].
    #[inline(always)]
    pub(super) unsafe fn launch(&mut self, dispatch: &Dispatch<'_>, event: Option<&mut Event>) -> Result<()> {
        // SAFETY: the caller's handles are live.
        let compiled = unsafe { &*from_handle::<Compiled>(dispatch.kernel().raw()) };
        let wide = Memory::any_is_wide()
            && dispatch.arguments().iter().any(|argument| {
                // SAFETY: as above.
                matches!(argument, Argument::Buffer(span) if unsafe { memory(span) }.is_wide())
            });
        if self.kernels.len() <= compiled.index {
            self.kernels.resize_with(compiled.index + 1, Default::default);
        }
        let kernel = match &mut self.kernels[compiled.index][usize::from(wide)] {
            Some(kernel) => kernel,
            empty => empty.insert(Box::new(compiled.instantiate(wide)?)),
        };

        kernel.set_group_size(dispatch.group_size())?;
        let inside = self.encoder.context().enter()?;
        for (index, (argument, &size)) in dispatch.arguments().iter().zip(&compiled.scalar_sizes).enumerate() {
            // SAFETY: as above, and the arguments are those of the kernel's parameters.
            unsafe {
                match argument {
                    Argument::Buffer(span) => {
                        // An empty span may lie at the very end, where the driver would not know the address.
                        let offset = if span.bytes() == 0 { 0 } else { span.offset() };
                        kernel.bind_memory(&inside, index, memory(span), offset)?;
                    }
                    Argument::Scalar(bits) => kernel.bind_scalar(&inside, index, *bits, size.into())?,
                    Argument::Local(bytes) => kernel.bind_local(&inside, index, *bytes)?,
                }
            }
        }
        // SAFETY: the kernel is set up, and is leaked if the list does not finish. The caller vouches for the rest.
        Ok(unsafe { self.encoder.launch(&inside, kernel, dispatch.group_count(), event) }?)
    }
}

/// A pattern of one repeated byte as that byte, which drivers fill with fastest and keep no copy of.
pub(super) fn shortest(pattern: &[u8]) -> &[u8] {
    if pattern.windows(2).all(|pair| pair[0] == pair[1]) { pattern.get(..1).unwrap_or(pattern) } else { pattern }
}

/// # Safety
/// The span's handle is live.
#[inline]
unsafe fn memory<'a>(span: &Span) -> &'a Memory {
    // SAFETY: passed on to the caller.
    unsafe { &*from_handle(span.memory().raw()) }
}

impl Drop for List {
    fn drop(&mut self) {
        if !self.encoder.finish() {
            std::mem::forget((std::mem::take(&mut self.kernels), std::mem::take(&mut self.wide)));
        }
    }
}
