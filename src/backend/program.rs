//! A kernel on its way into a driver, and what comes back.

use std::sync::Arc;

use zehat_compiler::Plan;

use super::KernelHandle;

/// The form in which a device takes kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A SPIR-V module for the OpenCL environment.
    SpirV,
    /// OpenCL C 1.2.
    OpenClC,
    /// The op model's text form, with its checks and faults already spelled out.
    ModelText,
    /// What only the built-in `cpu` and `check` backends read. A backend that wraps one passes it on.
    Host,
}

/// What a compiled kernel takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parameter {
    /// A pointer to global memory.
    Buffer,
    /// A scalar of this many bytes: 1, 2, 4 or 8.
    Scalar(u8),
    /// A pointer to local memory that is sized at launch.
    Local,
}

/// One kernel to compile.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    pub(crate) format: Format,
    pub(crate) code: &'a [u8],
    pub(crate) entry: &'a str,
    pub(crate) parameters: &'a [Parameter],
    pub(crate) fast_math: bool,
    pub(crate) large_registers: bool,
    /// Whether a buffer argument may be larger than 4 GiB, which older Intel GPUs must be told.
    pub(crate) large_buffers: bool,
    pub(crate) host: Option<&'a HostProgram>,
}

/// The kernel as written. Its launches give one argument for each parameter of the plan's source; a scalar that is
/// read from memory is given as a buffer of one element.
#[derive(Clone, Debug)]
pub(crate) struct HostProgram {
    pub(crate) plan: Arc<Plan>,
    /// Whether it is `gemm_packed` with one lane, for which the `cpu` backend may have code of its own.
    pub(crate) multiplies_panels: bool,
}

impl<'a> Program<'a> {
    /// The kernel named `entry` in `code`, with exact floats and default registers.
    ///
    /// # Safety
    ///
    /// `code` is valid in `format`, uses only what each device that is given it supports, and `entry` takes
    /// `parameters`. A driver's compiler runs in this process, and may crash on anything else.
    pub unsafe fn new(format: Format, code: &'a [u8], entry: &'a str, parameters: &'a [Parameter]) -> Self {
        let (fast_math, large_registers, large_buffers) = (false, false, false);
        Self { format, code, entry, parameters, fast_math, large_registers, large_buffers, host: None }
    }

    /// Sets [`Self::fast_math`].
    #[must_use]
    pub fn with_fast_math(self, fast_math: bool) -> Self {
        Self { fast_math, ..self }
    }

    /// Sets [`Self::large_registers`].
    #[must_use]
    pub fn with_large_registers(self, large_registers: bool) -> Self {
        Self { large_registers, ..self }
    }

    /// Sets [`Self::large_buffers`].
    #[must_use]
    pub fn with_large_buffers(self, large_buffers: bool) -> Self {
        Self { large_buffers, ..self }
    }

    /// The form of [`Self::code`].
    pub fn format(&self) -> Format {
        self.format
    }

    /// SPIR-V words in the host's byte order, or UTF-8 text.
    pub fn code(&self) -> &'a [u8] {
        self.code
    }

    /// The name of the kernel in the code.
    pub fn entry(&self) -> &'a str {
        self.entry
    }

    /// What each launch will give.
    pub fn parameters(&self) -> &'a [Parameter] {
        self.parameters
    }

    /// Whether floats may be approximated. If not, build with correctly rounded division and square root.
    pub fn fast_math(&self) -> bool {
        self.fast_math
    }

    /// Whether the kernel asks for a large register file.
    pub fn large_registers(&self) -> bool {
        self.large_registers
    }

    /// Whether a buffer argument may be larger than 4 GiB.
    pub fn large_buffers(&self) -> bool {
        self.large_buffers
    }
}

/// A kernel that a driver has compiled.
#[derive(Clone, Copy, Debug)]
pub struct CompiledKernel {
    pub(crate) handle: KernelHandle,
    pub(crate) max_group_size: u32,
    pub(crate) statistics: KernelStatistics,
}

/// What a device's compiler made of a kernel, as far as its driver tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelStatistics {
    /// The work-items that one hardware thread runs.
    pub simd_width: Option<u32>,
    /// The bytes of registers spilled to memory.
    pub spill_bytes: Option<u64>,
    /// The bytes of local memory, apart from what is sized at launch.
    pub local_bytes: Option<u64>,
    /// The bytes of private arrays that are kept in memory.
    pub private_bytes: Option<u64>,
}

impl CompiledKernel {
    /// A kernel whose groups may hold up to `max_group_size` work-items, which can be fewer than the device allows.
    pub fn new(handle: KernelHandle, max_group_size: u32) -> Self {
        Self { handle, max_group_size, statistics: KernelStatistics::default() }
    }

    /// Adds the compiler's figures.
    #[must_use]
    pub fn with_statistics(self, statistics: KernelStatistics) -> Self {
        Self { statistics, ..self }
    }

    /// The driver's name for it.
    pub fn handle(&self) -> KernelHandle {
        self.handle
    }

    /// The most work-items in a group.
    pub fn max_group_size(&self) -> u32 {
        self.max_group_size
    }

    /// The compiler's figures.
    pub fn statistics(&self) -> KernelStatistics {
        self.statistics
    }
}
