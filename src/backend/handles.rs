//! The names that a driver gives to its objects.

use std::ptr::NonNull;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(u64);

        impl $name {
            /// Wraps a number that means something to the driver alone: an address, an index or a native handle.
            pub const fn from_raw(raw: u64) -> Self {
                Self(raw)
            }

            /// The number given to [`Self::from_raw`].
            pub const fn raw(self) -> u64 {
                self.0
            }
        }
    )*};
}

handles! {
    /// An allocation.
    MemoryHandle;
    /// A compiled kernel.
    KernelHandle;
    /// A point in a queue.
    EventHandle;
    /// A recorded list of commands.
    ListHandle;
}

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryKind {
    /// On the device. The host reaches it by copies.
    Device,
    /// At one address for the host and for kernels. Asked for only if [`DeviceInfo::supports_shared_memory`](super::DeviceInfo::supports_shared_memory).
    Shared,
    /// On the host, pinned for copies. Kernels are given it only if the device supports shared memory.
    Host,
}

/// Memory that a driver has allocated.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    handle: MemoryHandle,
    host: Option<NonNull<u8>>,
}

// SAFETY: it only carries the address; whoever dereferences it answers for the access.
unsafe impl Send for Allocation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// `host` is the address at which the host reaches it, which shared and host memory must have.
    pub fn new(handle: MemoryHandle, host: Option<NonNull<u8>>) -> Self {
        Self { handle, host }
    }

    /// The driver's name for it.
    pub fn handle(&self) -> MemoryHandle {
        self.handle
    }

    /// The address at which the host reaches it.
    pub fn host(&self) -> Option<NonNull<u8>> {
        self.host
    }
}
