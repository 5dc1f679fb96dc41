//! Intel's GPU compiler may interleave the lanes' private arrays in pieces of four bytes, and still reserve only their
//! own size. The last lanes then write to the next array, or to the next thread's.

use zehat_ir::*;

pub(super) fn pad(mut kernel: Kernel) -> Kernel {
    for memory in Vec::from_iter(kernel.memories.iter().map(|(memory, _)| memory)) {
        if let Storage::Private { ty, len } = &mut kernel.memories[memory].storage {
            *len = (*len).max(1).next_multiple_of((4 / ty.bytes()).max(1));
        }
    }
    kernel
}
