//! The memory of one buffer, and where its current contents are.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicUsize};

use parking_lot::{Mutex, MutexGuard};

use super::{Access, BLOCK_ALIGN, Block, FirstUse, Pool};
use crate::backend::{MemoryKind, Span};
use crate::runtime::queue::Engine;
use crate::{Error, ErrorKind, Result};

const BLOCKS_READS: u8 = 1;
const BLOCKS_WRITES: u8 = 2;

/// A run of a block that starts where the host needs it to.
pub(super) struct Region {
    pub(super) block: Block,
    pub(super) offset: usize,
}

impl Region {
    pub(super) fn new(pool: &Arc<Pool>, bytes: usize, align: usize, kind: MemoryKind, first: FirstUse) -> Result<Self> {
        let padding = if kind == MemoryKind::Device { 0 } else { align.saturating_sub(BLOCK_ALIGN) };
        let block = pool.take(bytes.saturating_add(padding), kind, first)?;
        let offset = if padding == 0 { 0 } else { block.host(0).addr().get().wrapping_neg() % align };
        Ok(Self { block, offset })
    }

    pub(super) fn host(&self) -> NonNull<u8> {
        self.block.host(self.offset)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Initially {
    Zeros,
    /// The host is about to write all of it.
    FromHost,
    /// The device writes it before anything reads it.
    Unspecified,
}

/// Borrows of the buffer keep writers apart from other users, so a dispatch that finds the device up to date takes
/// no lock. Recordings and split views get round those borrows, and so make the storage [`Contents::contended`].
pub(crate) struct Storage {
    /// What kernels are given. It never moves.
    pub(super) home: Region,
    pub(super) bytes: usize,
    pub(super) align: usize,
    /// Which of the device's accesses need the lock. A summary of `contents`, written when the lock is released.
    attention: AtomicU8,
    /// The guards that are alive or forgotten. It grows only under the lock.
    pub(super) guards: AtomicUsize,
    contents: Mutex<Contents>,
}

/// At least one of `home_current`, `zeros` and `mirror` holds the contents.
#[derive(Default)]
pub(super) struct Contents {
    /// The home has the contents once its queued writes have run.
    pub(super) home_current: bool,
    /// They are known to be all zeros, which neither side needs to be sent.
    pub(super) zeros: bool,
    /// A current copy in pinned host memory.
    pub(super) mirror: Option<Region>,
    /// A copy for kernels to read while a guard points into the home.
    pub(super) stand_in: Option<Block>,
    pub(super) contended: bool,
    /// Whether anything has written them under the lock.
    pub(super) written: bool,
    /// The recordings still being made that use it, and those of them that write it.
    pub(super) open_users: u32,
    pub(super) open_writers: u32,
}

impl Storage {
    pub(crate) fn new(
        pool: &Arc<Pool>,
        bytes: usize,
        align: usize,
        kind: MemoryKind,
        initially: Initially,
    ) -> Result<Arc<Self>> {
        let host_first = initially == Initially::FromHost && kind != MemoryKind::Device;
        let home = Region::new(pool, bytes, align, kind, if host_first { FirstUse::Host } else { FirstUse::Device })?;
        let zeros = initially != Initially::Unspecified && bytes > 0;
        Ok(Self::with_home(home, bytes, align, zeros))
    }

    /// Over a block that already has the contents.
    pub(crate) fn adopt(block: Block, bytes: usize, align: usize) -> Arc<Self> {
        Self::with_home(Region { block, offset: 0 }, bytes, align, false)
    }

    fn with_home(home: Region, bytes: usize, align: usize, zeros: bool) -> Arc<Self> {
        let contents = Mutex::new(Contents { home_current: !zeros, zeros, ..Contents::default() });
        let attention = AtomicU8::new(if zeros { BLOCKS_READS | BLOCKS_WRITES } else { 0 });
        Arc::new(Self { home, bytes, align, attention, guards: AtomicUsize::new(0), contents })
    }

    #[inline]
    pub(crate) fn pool(&self) -> &Arc<Pool> {
        self.home.block.pool()
    }

    #[inline]
    pub(crate) fn require_owner(&self, pool: &Arc<Pool>) -> Result<()> {
        #[cold]
        fn refuse(owner: &Pool, user: &Pool) -> Error {
            let (owner, user) = (&owner.engine.device, &user.engine.device);
            let message = format!(
                "a buffer belongs to another accelerator, on {owner}, than the one that is to use it, on {user}; make \
                 a buffer with this accelerator, and fill it with `copy_from`"
            );
            Error::new(ErrorKind::InvalidArgument, message)
        }
        if Arc::ptr_eq(self.pool(), pool) { Ok(()) } else { Err(refuse(self.pool(), pool)) }
    }

    pub(crate) fn engine(&self) -> &Engine {
        self.home.block.engine()
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// What its first byte is aligned to, for kernels.
    pub(crate) fn align(&self) -> usize {
        self.align.max(BLOCK_ALIGN)
    }

    pub(crate) fn kind(&self) -> MemoryKind {
        self.home.block.kind()
    }

    /// Whether 32-bit offsets fall short of its end.
    #[inline]
    pub(crate) fn is_large(&self) -> bool {
        self.home.block.bytes() > u32::MAX as usize
    }

    #[inline]
    pub(crate) fn span(&self, offset: usize, bytes: usize) -> Span {
        // An address one past the end would not be known to the driver.
        self.home.block.span(self.home.offset + if bytes == 0 { 0 } else { offset }, bytes)
    }

    /// Whether the device can make this access with no preparation and no lock.
    #[inline]
    pub(super) fn is_ready_for(&self, access: Access) -> bool {
        self.attention.load(Acquire) & if access.writes() { BLOCKS_WRITES } else { BLOCKS_READS } == 0
    }

    /// From now on, borrows no longer keep its users apart.
    pub(crate) fn mark_contended(&self) {
        self.lock().contended = true;
    }

    /// Whether any other such storage of its kind and size could take its place: it starts where its block does, and
    /// nothing has written it. It must have been contended from the start.
    pub(crate) fn is_interchangeable(&self) -> bool {
        self.align <= BLOCK_ALIGN && !self.lock().written
    }

    /// Notes that a recording which is still being made has begun to use it, or to write it.
    pub(crate) fn enter_recording(&self, first_use: bool, first_write: bool) {
        let mut contents = self.lock();
        contents.contended = true;
        contents.open_users += u32::from(first_use);
        contents.open_writers += u32::from(first_write);
    }

    pub(crate) fn leave_recording(&self, wrote: bool) {
        let mut contents = self.lock();
        contents.open_users -= 1;
        contents.open_writers -= u32::from(wrote);
    }

    pub(super) fn lock(&self) -> Locked<'_> {
        Locked { storage: self, contents: self.contents.lock() }
    }

    /// # Safety
    ///
    /// This thread has forgotten a [`Self::lock`], and has no other `Locked` for it.
    pub(super) unsafe fn assume_locked(&self) -> ManuallyDrop<Locked<'_>> {
        // SAFETY: the caller's promise.
        ManuallyDrop::new(Locked { storage: self, contents: unsafe { self.contents.make_guard_unchecked() } })
    }
}

pub(super) struct Locked<'a> {
    pub(super) storage: &'a Storage,
    contents: MutexGuard<'a, Contents>,
}

impl Locked<'_> {
    /// Whether a guard may be pointing at memory that the device must therefore leave alone.
    pub(super) fn is_guarded(&self) -> bool {
        self.storage.guards.load(Acquire) > 0 && !self.storage.engine().device.has_concurrent_access()
    }

    pub(super) fn home_is_guarded(&self) -> bool {
        self.mirror.is_none() && self.is_guarded()
    }

    /// Forgets every copy but the home, which is about to change.
    pub(super) fn keep_only_home(&mut self) {
        (self.home_current, self.zeros) = (true, false);
        (self.mirror, self.stand_in) = (None, None);
    }

    pub(super) fn publish(&self) {
        let reads = !self.home_current || self.contended || self.home_is_guarded() || self.stand_in.is_some();
        let writes = reads || self.zeros || self.mirror.is_some() || self.storage.guards.load(Acquire) > 0;
        self.storage.attention.store(u8::from(reads) * BLOCKS_READS + u8::from(writes) * BLOCKS_WRITES, Release);
    }
}

impl Deref for Locked<'_> {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.contents
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut Contents {
        &mut self.contents
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        self.publish();
    }
}
