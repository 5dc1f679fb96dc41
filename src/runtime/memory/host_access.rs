//! The host's reads and writes of a buffer.

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::storage::{Locked, Region};
use super::{Access, FirstUse, Storage};
use crate::backend::MemoryKind;
use crate::runtime::queue::{Activity, StreamId};
use crate::{Error, ErrorKind, Result};

/// Ranged transfers go in pieces of this size, so that the host's copy of one overlaps the device's of the next.
pub(crate) const STAGING_BYTES: usize = 8 << 20;

impl Storage {
    /// The contents, which stay there unchanged until [`Self::release_guard`] or the next mutable borrow.
    pub(crate) fn guard_for_reading(&self) -> Result<NonNull<u8>> {
        self.lock_for_host(false)?.guard()
    }

    /// The contents, marked as changed.
    ///
    /// # Safety
    ///
    /// The buffer is borrowed mutably for as long as the address is used.
    pub(crate) unsafe fn guard_for_writing(&self) -> Result<NonNull<u8>> {
        let mut contents = self.lock_for_host(true)?;
        let address = contents.bring_to_host(true)?;
        contents.home_current = contents.mirror.is_none();
        (contents.zeros, contents.stand_in) = (false, None);
        self.guards.store(1, Relaxed);
        Ok(address)
    }

    pub(crate) fn release_guard(&self) {
        self.guards.fetch_sub(1, Release);
    }

    /// Copies out a run of bytes that lies within the storage, and keeps no mirror.
    pub(crate) fn download(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        assert!(offset <= self.bytes && out.len() <= self.bytes - offset);
        let mut contents = self.lock_for_host(false)?;
        if contents.zeros || out.is_empty() {
            out.fill(0);
        } else if contents.mirror.is_some() || self.kind() != MemoryKind::Device {
            let address = contents.guard()?;
            // SAFETY: the run is in range, and the guard and the lock keep writers out.
            unsafe { address.add(offset).as_ptr().copy_to_nonoverlapping(out.as_mut_ptr(), out.len()) };
            self.release_guard();
        } else {
            contents.stage_download(offset, out)?;
        }
        Ok(())
    }

    /// Replaces a run of bytes that lies within the storage. It makes no mirror, and does not wait for kernels.
    ///
    /// # Safety
    ///
    /// The run is borrowed mutably.
    pub(crate) unsafe fn upload(&self, offset: usize, data: &[u8]) -> Result<()> {
        assert!(offset <= self.bytes && data.len() <= self.bytes - offset);
        let mut contents = self.lock_for_host(true)?;
        if data.is_empty() {
            return Ok(());
        }
        let (source, whole) = (NonNull::from(data).cast::<u8>(), data.len() == self.bytes);
        let changed_on_host = contents.mirror.is_some() && !contents.home_current && !contents.zeros;
        if changed_on_host && !whole {
            // SAFETY: the mirror is idle and as large as the storage, and the caller has the run to itself.
            unsafe { contents.bring_to_host(true)?.add(offset).copy_from_nonoverlapping(source, data.len()) };
        } else if self.home_is_within_reach() {
            if !contents.home_current && !whole {
                // SAFETY: the home is idle. It is not current, so nobody else uses it without this lock.
                unsafe { self.home.host().write_bytes(0, self.bytes) };
            }
            // SAFETY: the home is idle, the run is in range, and the caller has it to itself.
            unsafe { self.home.host().add(offset).copy_from_nonoverlapping(source, data.len()) };
            contents.keep_only_home();
        } else {
            contents.on_any_stream(if whole { Access::Overwrite } else { Access::Write })?;
            // SAFETY: the caller has the run to itself, and `data` is that long.
            unsafe { contents.stage_upload(offset, source, data.len(), StreamId::UPLOAD) }?;
            contents.keep_only_home();
        }
        Ok(())
    }

    /// Replaces all the contents without waiting for kernels. The device gets them when it needs them.
    ///
    /// # Safety
    ///
    /// The buffer is borrowed mutably.
    pub(crate) unsafe fn replace(&self, data: &[u8]) -> Result<()> {
        assert_eq!(data.len(), self.bytes);
        let mut contents = self.lock_for_host(true)?;
        if data.is_empty() {
            return Ok(());
        }
        let mirror = if self.home_is_within_reach() { None } else { Some(self.new_mirror()?) };
        // SAFETY: the region is idle and as large as the storage, and the caller has it to itself.
        unsafe {
            mirror.as_ref().unwrap_or(&self.home).host().as_ptr().copy_from_nonoverlapping(data.as_ptr(), data.len())
        };
        contents.keep_only_home();
        (contents.home_current, contents.mirror) = (mirror.is_none(), mirror);
        Ok(())
    }

    /// Leaves the contents in the home and nowhere else, with no work on it unfinished.
    ///
    /// # Safety
    ///
    /// The buffer is borrowed mutably.
    pub(crate) unsafe fn settle(&self) -> Result<()> {
        self.lock_for_host(true)?.on_any_stream(Access::Write)?;
        self.home.block.wait_idle()
    }

    pub(crate) fn require_outside_recordings(&self, writes: bool) -> Result<()> {
        self.lock_outside_recordings(writes).map(drop)
    }

    fn lock_for_host(&self, writes: bool) -> Result<Locked<'_>> {
        let mut contents = self.lock_outside_recordings(writes)?;
        if writes {
            contents.written = true;
            // The caller's mutable borrow shows that any guards were forgotten.
            self.guards.store(0, Relaxed);
        }
        Ok(contents)
    }

    fn lock_outside_recordings(&self, writes: bool) -> Result<Locked<'_>> {
        self.engine().check()?;
        let contents = self.lock();
        let refusal = match (writes, contents.open_users, contents.open_writers) {
            (true, 1.., _) => {
                "written while a recording that uses it is being made, since replays would not repeat that"
            }
            (false, _, 1..) => "read while a recording that writes it is being made, since none of that work has run",
            _ => return Ok(contents),
        };
        Err(Error::new(ErrorKind::InvalidArgument, format!("a buffer cannot be {refusal}; do it between replays")))
    }

    fn home_is_within_reach(&self) -> bool {
        self.kind() != MemoryKind::Device && self.engine().is_idle(self.home.block.uses())
    }

    fn new_mirror(&self) -> Result<Region> {
        Region::new(self.pool(), self.bytes, self.align, MemoryKind::Host, FirstUse::Host)
    }
}

impl Locked<'_> {
    /// Counts one more read guard, and returns the contents.
    fn guard(&mut self) -> Result<NonNull<u8>> {
        let storage = self.storage;
        storage.guards.fetch_add(1, Relaxed);
        if storage.kind() != MemoryKind::Device && self.home_is_guarded() {
            // From here on, other threads' kernels read a stand-in.
            self.publish();
            storage.engine().pass_submitters();
        }
        self.bring_to_host(false).inspect_err(|_| storage.release_guard())
    }

    /// Where the host may read the contents, or with `writes` also change them.
    fn bring_to_host(&mut self, writes: bool) -> Result<NonNull<u8>> {
        let storage = self.storage;
        let (engine, home, bytes) = (storage.engine(), &storage.home, storage.bytes);
        let exclusive = writes || !engine.device.has_concurrent_access();
        if let Some(mirror) = &self.mirror {
            engine.wait_for_uses(mirror.block.uses(), exclusive)?;
            return Ok(mirror.host());
        }
        if storage.kind() != MemoryKind::Device {
            engine.wait_for_uses(home.block.uses(), exclusive || !self.home_current)?;
            if !self.home_current {
                // SAFETY: the home is idle. It is not current, so nobody else uses it without this lock.
                unsafe { home.host().write_bytes(0, bytes) };
                self.home_current = true;
            }
            return Ok(home.host());
        }
        let mirror = storage.new_mirror()?;
        if self.zeros {
            // SAFETY: the mirror is fresh, idle and that large.
            unsafe { mirror.host().write_bytes(0, bytes) };
        } else {
            // Waiting here keeps the download stream free for other buffers.
            engine.wait_for_uses(home.block.uses(), false)?;
            let source = (&home.block, home.offset);
            // SAFETY: the mirror is fresh, and the borrow or the lock keeps writers off the home.
            engine.wait(unsafe {
                mirror.block.copy_from(mirror.offset, source, bytes, StreamId::DOWNLOAD, Activity::Download)
            }?)?;
        }
        Ok(self.mirror.insert(mirror).host())
    }

    /// Prepares for an access by the device that belongs to no compute.
    fn on_any_stream(&mut self, access: Access) -> Result<()> {
        let storage = self.storage;
        self.prepare_for_device(storage.engine().enter_stream().id(), access)
    }

    /// Queues the upload of a copy of `source`, and starts it.
    ///
    /// # Safety
    ///
    /// `source` can be read for `bytes`, and the caller has the home to itself, in which the run lies.
    pub(super) unsafe fn stage_upload(
        &self,
        offset: usize,
        source: NonNull<u8>,
        bytes: usize,
        stream: StreamId,
    ) -> Result<()> {
        let (storage, home) = (self.storage, &self.storage.home);
        for done in (0..bytes).step_by(STAGING_BYTES) {
            let piece = STAGING_BYTES.min(bytes - done);
            let staging = storage.pool().take(piece, MemoryKind::Host, FirstUse::Host)?;
            // SAFETY: the staging block is idle and that large; the rest is the caller's promise.
            let ticket = unsafe {
                staging.host(0).copy_from_nonoverlapping(source.add(done), piece);
                home.block.copy_from(home.offset + offset + done, (&staging, 0), piece, stream, Activity::Upload)?
            };
            storage.engine().flush(ticket)?;
        }
        Ok(())
    }

    fn stage_download(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        const IN_FLIGHT: usize = 2;
        let (storage, home, engine) = (self.storage, &self.storage.home, self.storage.engine());
        engine.wait_for_uses(home.block.uses(), false)?;
        let mut pieces = out.chunks_mut(STAGING_BYTES).zip((home.offset + offset..).step_by(STAGING_BYTES));
        let mut queued = VecDeque::with_capacity(IN_FLIGHT);
        loop {
            for (piece, start) in pieces.by_ref().take(IN_FLIGHT - queued.len()) {
                let staging = storage.pool().take(piece.len(), MemoryKind::Host, FirstUse::Host)?;
                // SAFETY: the staging block is fresh, and the borrow or the lock keeps writers off the home.
                engine.flush(unsafe {
                    staging.copy_from(0, (&home.block, start), piece.len(), StreamId::DOWNLOAD, Activity::Download)
                }?)?;
                queued.push_back((piece, staging));
            }
            let Some((piece, staging)) = queued.pop_front() else { return Ok(()) };
            staging.wait_idle()?;
            // SAFETY: the download has filled that many bytes.
            unsafe { staging.host(0).as_ptr().copy_to_nonoverlapping(piece.as_mut_ptr(), piece.len()) };
        }
    }
}
