//! Kernels that come as model text.

use std::fmt;
use std::sync::Arc;

use zehat_compiler::Plan;
use zehat_ir::{Builder, Kernel, Storage, Type, Verified, text, walk};

use super::LaunchBuilder;
use crate::{Error, ErrorKind, Result};

pub(in crate::runtime) struct TextModel {
    pub(in crate::runtime) id: u64,
    pub(in crate::runtime) plan: Arc<Plan>,
}

/// A kernel in the op model's text form, for programs that generate kernels while they run.
///
/// It gets the same bounds checks, faults and optimisations as one written in Rust. Each accelerator compiles it at its
/// first dispatch, so parse a text once. Clones share that. Once they and the recordings that use it have been dropped,
/// an accelerator frees it when it meets another new kernel or is [trimmed](crate::Accelerator::trim).
#[derive(Clone)]
pub struct TextKernel(pub(in crate::runtime) Arc<TextModel>);

impl TextKernel {
    /// Reads and verifies a kernel.
    ///
    /// # Errors
    ///
    /// With the line of the first mistake, or of the first promise that nothing checks: an unchecked access, an
    /// alignment, an assumption or a block load.
    pub fn parse(text: &str) -> Result<Self> {
        let kernel = read(text)?;
        let mut promise = None;
        walk(&kernel.body, &mut |statement| {
            if statement.op.is_promise() {
                promise.get_or_insert(statement.location);
            }
        });
        if let Some(location) = promise {
            let message = format!(
                "the kernel makes a promise that nothing checks at {}; remove it, or vouch for it with \
                 `TextKernel::parse_unchecked`",
                kernel.describe(location)
            );
            return Err(Error::new(ErrorKind::Compile, message));
        }
        Ok(Self::new(kernel))
    }

    /// [`Self::parse`] for a kernel that may make such promises.
    ///
    /// # Errors
    ///
    /// With the line and the column of the first mistake.
    ///
    /// # Safety
    ///
    /// In every dispatch, its unchecked accesses are in range, and its alignments and assumptions hold.
    pub unsafe fn parse_unchecked(text: &str) -> Result<Self> {
        read(text).map(Self::new)
    }

    fn new(kernel: Verified) -> Self {
        Self(Arc::new(TextModel { id: super::next_kernel_id(), plan: Arc::new(Plan::new(kernel)) }))
    }

    /// The name that the text gives it.
    pub fn name(&self) -> &str {
        &self.0.plan.source().name
    }

    /// Starts a launch. Add one argument for each parameter, in order.
    pub fn launch<'a>(&self) -> LaunchBuilder<'a> {
        LaunchBuilder::text(self.0.clone())
    }
}

fn read(text: &str) -> Result<Verified> {
    let kernel = text::parse(text).map_err(|error| Error::wrap(ErrorKind::Compile, error))?;
    Verified::new(zero_private_arrays(kernel)).map_err(|error| Error::wrap(ErrorKind::Compile, error))
}

/// Rust initialises every array, but text need not. A driver's compiler may give an uninitialised index one value in
/// its check and another in its access.
fn zero_private_arrays(mut kernel: Kernel) -> Kernel {
    let (body, memories) = (std::mem::take(&mut kernel.body), kernel.memories.clone());
    let mut builder = Builder::extend(kernel);
    for (memory, info) in memories.iter() {
        let Storage::Private { ty, len } = info.storage else { continue };
        let [start, end, step] = [0, len, 1].map(|count| builder.int(Type::U64, count.into()));
        let zero = builder.int(ty, 0);
        builder.for_range(start, end, step, |builder, index| builder.store(memory, index, zero));
    }
    let mut kernel = builder.finish();
    kernel.body.extend(body);
    kernel
}

impl fmt::Debug for TextKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TextKernel").field(&self.name()).finish()
    }
}
