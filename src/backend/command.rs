//! What a queue runs.

use std::sync::Arc;

use super::{FaultSlot, KernelHandle, MemoryHandle};

/// One piece of work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Command<'a> {
    /// Runs a kernel.
    Launch(Dispatch<'a>),
    /// Copies between two spans of one non-zero size that do not overlap.
    Copy {
        /// Where to read.
        from: Span,
        /// Where to write.
        to: Span,
    },
    /// Repeats a pattern over a span that is not empty.
    Fill {
        /// Where to write. Its offset and size are multiples of the pattern's size.
        to: Span,
        /// 1, 2, 4, 8 or 16 bytes.
        pattern: &'a [u8],
    },
}

/// A run of bytes in an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub(crate) memory: MemoryHandle,
    pub(crate) offset: usize,
    pub(crate) bytes: usize,
}

impl Span {
    /// `bytes` bytes from `offset` on.
    pub fn new(memory: MemoryHandle, offset: usize, bytes: usize) -> Self {
        Self { memory, offset, bytes }
    }

    /// The allocation.
    pub fn memory(&self) -> MemoryHandle {
        self.memory
    }

    /// The first byte.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether some byte is in both.
    pub fn overlaps(&self, other: &Self) -> bool {
        let end = |span: &Self| span.offset.saturating_add(span.bytes);
        self.memory == other.memory && self.offset.max(other.offset) < end(self).min(end(other))
    }
}

/// The value of one [`Parameter`](super::Parameter).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// Global memory. An empty span still names a live allocation.
    Buffer(Span),
    /// The bits of a scalar, zero-extended. The parameter has its size.
    Scalar(u64),
    /// Local memory of this many bytes, which may be none.
    Local(usize),
}

/// A kernel with its arguments and its groups.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch<'a> {
    pub(crate) kernel: KernelHandle,
    pub(crate) arguments: &'a [Argument],
    pub(crate) group_size: [u32; 3],
    pub(crate) group_count: [u32; 3],
    /// The size asked for. Lowered kernels mask by themselves; the host backends need it.
    pub(crate) global_size: [u64; 3],
    /// Where the host backends report a fault. Lowered kernels have a record among their arguments instead.
    pub(crate) faults: Option<&'a Arc<FaultSlot>>,
}

impl<'a> Dispatch<'a> {
    /// A launch of whole groups.
    pub fn new(kernel: KernelHandle, arguments: &'a [Argument], group_size: [u32; 3], group_count: [u32; 3]) -> Self {
        let global_size = [0, 1, 2].map(|axis| u64::from(group_size[axis]) * u64::from(group_count[axis]));
        Self { kernel, arguments, group_size, group_count, global_size, faults: None }
    }

    /// The kernel.
    pub fn kernel(&self) -> KernelHandle {
        self.kernel
    }

    /// One for each of the program's parameters.
    pub fn arguments(&self) -> &'a [Argument] {
        self.arguments
    }

    /// The work-items of a group along x, y and z. None is zero.
    pub fn group_size(&self) -> [u32; 3] {
        self.group_size
    }

    /// The groups along x, y and z. None is zero.
    pub fn group_count(&self) -> [u32; 3] {
        self.group_count
    }
}
