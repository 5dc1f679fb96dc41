//! Copies and fills as kernels of our own, for drivers whose own cut them short in an allocation over 4 GiB.

use zehat_compiler::codegen;
use zehat_ir::{Verified, text};
use zehat_level_zero::__private::Encoder;

use super::describe::describe;
use crate::level_zero::{Arg, BuildOptions, Context, Event, Kernel, Memory, Module};
use crate::{Error, ErrorKind, Result};

/// With groups of 256, as many work-items as the step of the loops.
const GROUPS: [u32; 3] = [256, 1, 1];

const COPY: &str = "zehat 1
kernel copy_bytes(to: &mut [u8], bytes: u64, from: &[u8]) local(256) {
    for i in global_id.x..bytes step 65536 { to[i, unchecked] = from[i, unchecked]; }
}";

const FILL: &str = "zehat 1
kernel fill_bytes(to: &mut [u8], bytes: u64, low: u64, high: u64) local(256) {
    for i in global_id.x..bytes step 65536 {
        to[i, unchecked] = (select((i & 8) == 0, low, high) >> (i & 7) * 8) as u8;
    }
}";

/// One list's handles, each made at its first use.
#[derive(Default)]
pub(super) struct WideTransfers {
    copy: Option<Box<Kernel>>,
    fill: Option<Box<Kernel>>,
}

/// A place in an allocation.
pub(super) type Place<'a> = (&'a Memory, usize);

/// What the destination gets.
pub(super) enum Source<'a> {
    Memory(Place<'a>),
    /// As in [`Command::Fill`](crate::backend::Command::Fill).
    Pattern(&'a [u8]),
}

impl WideTransfers {
    /// # Safety
    /// As for [`Encoder::copy`] and [`Encoder::fill`]. `self` lives until the list has finished.
    #[cold]
    pub(super) unsafe fn append(
        &mut self,
        encoder: &mut Encoder,
        (to, offset): Place<'_>,
        bytes: u64,
        source: Source<'_>,
        event: Option<&mut Event>,
    ) -> Result<()> {
        let (slot, code) = match source {
            Source::Memory(_) => (&mut self.copy, COPY),
            Source::Pattern(_) => (&mut self.fill, FILL),
        };
        let kernel = match slot {
            Some(kernel) => kernel,
            empty => empty.insert(Box::new(build(encoder.context(), code)?)),
        };
        let (to, bytes) = (Arg::memory_at(to, offset), Arg::value(&bytes));
        match source {
            Source::Memory((from, offset)) => kernel.prepare(GROUPS, &[to, bytes, Arg::memory_at(from, offset)])?,
            Source::Pattern(pattern) => {
                let word = |start| std::array::from_fn(|at| pattern[(start + at) % pattern.len()]);
                let [low, high] = [0, 8].map(word).map(u64::from_le_bytes);
                kernel.prepare(GROUPS, &[to, bytes, Arg::value(&low), Arg::value(&high)])?;
            }
        }
        let inside = encoder.context().enter()?;
        // SAFETY: the kernel is prepared, and touches only the bytes that the caller vouches for.
        Ok(unsafe { encoder.launch(&inside, kernel, GROUPS, event) }?)
    }
}

/// The text has no checks, so it needs no lowering.
fn build(context: &Context, code: &str) -> Result<Kernel> {
    let model = text::parse(code).map_err(|error| Error::wrap(ErrorKind::Compile, error))?;
    let model = Verified::new(model).map_err(|error| Error::wrap(ErrorKind::Compile, error))?;
    let output = codegen::spirv::generate(&model, &describe(context.device()).target)
        .map_err(|error| Error::wrap(ErrorKind::Compile, error))?;
    let spirv: Vec<u32> = output.code.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    // SAFETY: it comes from our generator.
    let module = unsafe { Module::from_spirv(context, &spirv, &BuildOptions::new().large_buffers())? };
    Ok(module.kernel(&output.entry)?)
}
